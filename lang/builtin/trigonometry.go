package builtin

var trigonometry = []Function{
	partial("math.sin(double) double", "value.Sin", "The sine of an angle in radians. One beyond ±1,000,000 fails.", `math.sin(1.0) == 0.8414709848078965`),
	partial("math.cos(double) double", "value.Cos", "The cosine of an angle in radians. One beyond ±1,000,000 fails.", `math.cos(3.141592653589793) == -1.0`),
}

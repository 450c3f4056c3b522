package builtin

var draws = []Function{
	partial("rand.int(int, int) int", "$rand.Int($0, $1)", "An int from low to high, both included.", `rand.int(1, 3) in [1, 2, 3]`),
	partial("rand.double(double, double) double", "$rand.Double($0, $1)", "A double from low up to but not including high.", `int(rand.double(2.0, 3.0)) == 2`),
	partial("rand.chance(double) bool", "$rand.Chance($0)", "True with a probability from 0.0 to 1.0.", `rand.chance(1.0)`),
	partial("rand.normal(double, double) double", "$rand.Normal($0, $1)", "A normally distributed double, given the mean and the standard deviation.",
		`rand.normal(100.0, 1.0) > 50.0`),
	partial("rand.date(date, date) date", "$rand.Date($0, $1)", "A day from the first to the last, both included.",
		`rand.date(date("2025-01-01"), date("2025-12-31")).year() == 2025`),
	partial("rand.timestamp(timestamp, timestamp) timestamp", "$rand.Timestamp($0, $1)", "A whole second from the first instant to the last, both included.",
		`rand.timestamp(timestamp(0), timestamp(59)).getMinutes() == 0`),
	partial("rand.hex(int) string", "$rand.Hex($0)", "n lower-case hex digits.", `rand.hex(8).matches("^[0-9a-f]{8}$")`),
	partial("rand.pick(list<A>) A", "random.Pick($rand, $0)", "One element. An empty list fails.", `rand.pick(["a", "b"]) in ["a", "b"]`),
	partial("rand.weighted(list<A>, list<int>) A", "random.Weighted($rand, $0, $1)", "One element, with chances in proportion to the weights.",
		`rand.weighted(["a", "b"], [0, 3]) == "b"`),
	partial("rand.weighted(list<A>, list<double>) A", "random.Weighted($rand, $0, $1)", "One element, with chances in proportion to the weights.",
		`rand.weighted(["a", "b"], [0.5, 0.0]) == "a"`),
	partial("rand.sample(list<A>, int) list<A>", "random.Sample($rand, $0, $1)", "The elements at n different positions, in random order. Too short a list fails.",
		`rand.sample(range(10), 3).distinct().size() == 3`),
	total("rand.shuffle(list<A>) list<A>", "random.Shuffle($rand, $0)", "The elements in random order.", `rand.shuffle([1, 2, 3]).sort() == [1, 2, 3]`),
}

var fakes = []Function{
	total("fake.first_name() string", "fake.FirstName($rand)", "A given name. Like all fake values, it repeats and cannot be a key.", `fake.first_name().matches("^[A-Z][a-z]+$")`),
	total("fake.last_name() string", "fake.LastName($rand)", "A family name.", `fake.last_name().matches("^[A-Z][a-z]+$")`),
	total("fake.name() string", "fake.Name($rand)", "A given name and a family name.", `fake.name().split(" ").size() == 2`),
	total("fake.email(string) string", "fake.Email($rand, $0)", "An address for a name, at example.com, example.net or example.org.",
		`fake.email("Ada Okafor").startsWith("ada.okafor@example.")`),
	total("fake.city() string", "fake.City($rand)", "A real city, drawn independently of any country.", `fake.city().matches("^[A-Z]")`),
	total("fake.country() string", "fake.Country($rand)", "A real country.", `fake.country().matches("^[A-Z]")`),
	total("fake.company() string", "fake.Company($rand)", `A name such as "Juniper Freight Ltd".`, `fake.company().split(" ").size() == 3`),
	total("fake.word() string", "fake.Word($rand)", "A lower-case English noun.", `fake.word().matches("^[a-z]+$")`),
	total("fake.product() string", "fake.Product($rand)", `A name such as "Compact Steel Kettle".`, `fake.product().split(" ").size() == 3`),
	total("fake.ipv4() string", "fake.IPv4($rand)", "One of the 762 host addresses that are reserved for documentation.", `fake.ipv4().split(".").size() == 4`),
}

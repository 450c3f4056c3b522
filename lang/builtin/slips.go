package builtin

var encodingSlips = []Function{
	total("mojibake(string) string", "value.Mojibake", "What text becomes when its UTF-8 is read as Latin-1.", `mojibake("café") == "cafÃ©"`),
	total("unmojibake(string) string", "value.Unmojibake", "Undoes mojibake, and leaves other text as it is.", `unmojibake("cafÃ©") == unmojibake("café")`),
}

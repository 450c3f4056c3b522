package builtin

func encoders() []Function {
	entries := []Function{
		total("base64.encode(bytes) string", "value.EncodeBase64", "Writes standard base64, with padding.", `base64.encode(b"hi") == "aGk="`),
		partial("base64.decode(string) bytes", "value.DecodeBase64", "Reads standard base64, with or without padding. Other text fails.", `base64.decode("aGk") == b"hi"`),
		total("sha256(string) string", "value.SHA256", "The SHA-256 of the string's UTF-8, as 64 hex digits.", `sha256("abc").startsWith("ba7816bf")`),
		total("sha256(bytes) string", "value.SHA256", "The SHA-256, as 64 hex digits.", `sha256(b"abc").endsWith("f20015ad")`),
		total("crc32(string) string", "value.CRC32", "The CRC-32 of the string's UTF-8, as zlib computes it, in 8 hex digits.", `crc32("123456789") == "cbf43926"`),
		total("crc32(bytes) string", "value.CRC32", "The CRC-32, as zlib computes it, in 8 hex digits.", `crc32(b"") == "00000000"`),
	}
	for _, t := range []struct{ name, goType, sample, note string }{
		{"bool", "bool", `true`, ""},
		{"int", "int64", `1`, " An int of 2^53 or more in size becomes a string."},
		{"double", "float64", `1.5`, " NaN and infinities fail."},
		{"string", "string", `"a"`, ""},
	} {
		for _, f := range []Function{
			partial("json.encode({T}) string", "value.EncodeJSON[{go}]($0)", "Writes the value as JSON.{note}", `json.encode({v}) == '{v}'`),
			partial("json.encode(list<{T}>) string", "value.EncodeJSONList", "Writes a JSON array, without spaces.{note}", `json.encode([{v}, {v}]) == '[{v},{v}]'`),
			partial("json.encode(map<string, {T}>) string", "value.EncodeJSONMap", "Writes a JSON object in key order, without spaces.{note}",
				`json.encode({"k": {v}}) == '{"k":{v}}'`),
		} {
			entries = append(entries, f.fill("{T}", t.name, "{go}", t.goType, "{v}", t.sample, "{note}", t.note))
		}
	}
	return entries
}

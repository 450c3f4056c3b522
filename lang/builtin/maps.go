package builtin

var mapFunctions = []Function{
	total("size(map<K, V>) int", "int64(len($0))", "The number of keys.", `size({"a": 1}) == 1`),
	total("map<K, V>:size() int", "int64(len($0))", "The number of keys.", `{"a": 1}.size() == 1`),
	total("map<K, V>:keys() list<K>", "value.Keys", "The keys, in order.", `{"b": 1, "a": 2}.keys() == ["a", "b"]`),
	total("map<K, V>:values() list<V>", "value.Values", "The values, in the order of their keys.", `{"b": 1, "a": 2}.values() == [2, 1]`),
}

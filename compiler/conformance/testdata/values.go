// This program stands in for a family's main.go. It builds each value in turn,
// and prints its name with its literal or its error.
package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tev/tev/stdlib/random"
	"github.com/tev/tev/stdlib/value"
)

func main() {
	definition := family.Define("unit")
	values := definition.World
	for _, stage := range definition.Stages {
		values = append(values, stage.Values...)
	}
	for _, v := range values {
		if err := value.Try(func() { v.Build(random.New(1).With(v.Name).Source()) }); err != nil {
			fmt.Printf("%s error: %q\n", v.Name, err.Message)
		} else if v.At != nil {
			fmt.Println(v.Name, literal(reflect.ValueOf(v.At).Elem()))
		}
	}
}

func literal(v reflect.Value) string {
	switch x := v.Interface().(type) {
	case bool, int64:
		return fmt.Sprint(x)
	case float64:
		return fmt.Sprintf(`double("%v")`, x)
	case string:
		return fmt.Sprintf("%+q", x)
	case value.Bytes:
		return fmt.Sprintf(`base64.decode("%s")`, value.EncodeBase64(x))
	case value.Timestamp:
		return fmt.Sprintf("timestamp(%q)", time.Unix(x.Seconds, x.Nanos).UTC().Format(time.RFC3339Nano))
	case value.Duration:
		return fmt.Sprintf(`duration("%dns")`, int64(x))
	}
	var parts []string
	switch {
	case v.Kind() == reflect.Slice:
		for _, element := range v.Seq2() {
			parts = append(parts, literal(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case v.Kind() == reflect.Map:
		for key, element := range v.Seq2() {
			parts = append(parts, literal(key)+": "+literal(element))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ", ") + "}"
	case !strings.HasPrefix(v.Type().Name(), "Optional["):
		return v.Type().String()
	case v.FieldByName("Present").Bool():
		return "optional.of(" + literal(v.FieldByName("Value")) + ")"
	}
	return "optional.none()"
}

package conformance

import (
	"encoding/base64"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/ext"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// peer is cel-go with the extensions that the language shares.
func peer(t testing.TB, more ...cel.EnvOption) *cel.Env {
	env, err := cel.NewEnv(append([]cel.EnvOption{
		cel.OptionalTypes(), cel.EnableIdentifierEscapeSyntax(),
		ext.Strings(), ext.Math(), ext.Lists(), ext.Sets(), ext.Bindings(), ext.Regex(), ext.TwoVarComprehensions(),
		ext.Encoders(ext.EncodersVersion(0)),
		cel.Function("json.encode", cel.Overload("json_encode", []*cel.Type{cel.DynType}, cel.StringType, cel.UnaryBinding(encodeInKeyOrder))),
	}, more...)...)
	if err != nil {
		t.Fatal(err)
	}
	return env
}

// encodeInKeyOrder is cel-go's json.encode with the keys sorted. CEL leaves their order open, and the language does not.
func encodeInKeyOrder(v ref.Val) ref.Val {
	text, err := ext.JSONEncode(v)
	if err != nil {
		return types.WrapErr(err)
	}
	encoded := jsontext.Value(text)
	if err := encoded.Compact(jsontext.ReorderRawObjects(true)); err != nil {
		panic(err)
	}
	return types.String(encoded)
}

// literal writes a value of cel-go as the driver writes one of ours. The text is also an expression.
func literal(v ref.Val) string {
	var parts []string
	switch x := v.(type) {
	case types.Bool, types.Int:
		return fmt.Sprint(x)
	case types.Double:
		return fmt.Sprintf(`double("%v")`, float64(x))
	case types.String:
		return fmt.Sprintf("%+q", string(x))
	case types.Bytes:
		return fmt.Sprintf(`base64.decode("%s")`, base64.StdEncoding.EncodeToString(x))
	case types.Timestamp:
		return fmt.Sprintf("timestamp(%q)", x.UTC().Format(time.RFC3339Nano))
	case types.Duration:
		return fmt.Sprintf(`duration("%dns")`, int64(x.Duration))
	case *types.Optional:
		if x.HasValue() {
			return "optional.of(" + literal(x.GetValue()) + ")"
		}
		return "optional.none()"
	case traits.Lister:
		for each := x.Iterator(); each.HasNext() == types.True; {
			parts = append(parts, literal(each.Next()))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case traits.Mapper:
		for each := x.Iterator(); each.HasNext() == types.True; {
			key := each.Next()
			parts = append(parts, literal(key)+": "+literal(x.Get(key)))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprintf("error: %v", v)
}

// spelled writes a type of cel-go as the language does. What nothing constrains is an int.
func spelled(t *types.Type) string {
	return strings.NewReplacer("(", "<", ")", ">", "optional_type", "optional", "dyn", "int",
		"google.protobuf.Timestamp", "timestamp", "google.protobuf.Duration", "duration").Replace(t.String())
}

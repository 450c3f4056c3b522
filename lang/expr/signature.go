package expr

import (
	"strings"

	"github.com/tev/tev/lang/builtin"
	"github.com/tev/tev/lang/plan"
)

// signatureReader reads the notation of [builtin.Function]. The table is ours and tested, so a slip panics.
type signatureReader struct{ rest string }

func parseSignature(function *builtin.Function) (functionName, *overload) {
	head, tail, _ := strings.Cut(function.Signature, "(")
	name, o := functionName{name: head}, &overload{Function: function}
	if receiver, method, found := strings.Cut(head, ":"); found {
		name, o.params = functionName{method, true}, []*plan.Type{(&signatureReader{receiver}).param()}
	}
	reader := &signatureReader{tail}
	o.params = append(o.params, reader.list(")")...)
	o.result = reader.param()
	return name, o
}

func (s *signatureReader) skip(mark string) (found bool) {
	s.rest, found = strings.CutPrefix(strings.TrimLeft(s.rest, " "), mark)
	return found
}

func (s *signatureReader) list(closer string) (types []*plan.Type) {
	for !s.skip(closer) {
		types = append(types, s.param())
		s.skip(",")
	}
	return types
}

func (s *signatureReader) param() *plan.Type {
	var vars []*plan.Type
	if s.skip("(") {
		vars = s.list(")")
	} else {
		vars = []*plan.Type{s.named()}
	}
	if s.skip("=>") {
		return &plan.Type{Kind: plan.Lambda, Vars: vars, Elem: s.named()}
	}
	return vars[0]
}

var builtKinds = map[string]plan.Kind{"list": plan.List, "optional": plan.Optional, "map": plan.Map, "group": plan.Group, "match": plan.Match}

func (s *signatureReader) named() *plan.Type {
	s.skip("")
	end := strings.IndexAny(s.rest+" ", " <>,)")
	name := s.rest[:end]
	s.rest = s.rest[end:]
	if scalar, ok := plan.Scalar(name); ok {
		return scalar
	}
	if len(name) == 1 {
		return &plan.Type{Kind: plan.Param, Name: name}
	}
	t := &plan.Type{Kind: builtKinds[name]}
	if t.Kind == plan.Invalid {
		panic("unknown type in a signature, before: " + s.rest)
	}
	if s.skip("<") {
		args := s.list(">")
		if t.Elem = args[len(args)-1]; len(args) == 2 {
			t.Key = args[0]
		}
	}
	return t
}

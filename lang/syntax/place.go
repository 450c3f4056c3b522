package syntax

// place gives every span in an item's head its file.
func (p *parser) place(item *Item) {
	names := []*Name{&item.Name, &item.Kind, item.Traits.References}
	exprs := []*Expr{item.Value, item.Path, item.Filter}
	types := []*Type{item.Type}
	for _, loop := range item.Loops {
		names, exprs = append(names, &loop.Var), append(exprs, loop.List)
	}
	for _, param := range item.Params {
		names, types = append(names, &param.Name), append(types, param.Type)
	}
	for i := range item.After {
		names = append(names, &item.After[i])
	}
	for i := 0; i < len(types); i++ {
		if t := types[i]; t != nil {
			names, types = append(names, &t.Name), append(types, t.Args...)
		}
	}

	for _, name := range names {
		if name != nil {
			name.Span.File = p.file
		}
	}
	for _, expr := range exprs {
		if expr != nil {
			expr.Span.File = p.file
		}
	}
	for _, literal := range []*Literal{item.Traits.Header, item.Traits.Within, item.Traits.Doc} {
		if literal != nil {
			literal.Span.File = p.file
		}
	}
}

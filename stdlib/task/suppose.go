package task

import (
	"reflect"
	"strings"

	"github.com/tev/tev/stdlib/grade"
	"github.com/tev/tev/stdlib/table"
)

// Table is the value if that is a table or record, else nil.
func (v Value) Table() *table.Table {
	if holder, isTable := v.At.(table.Holder); isTable {
		return *holder.Place()
	}
	return nil
}

// Suppose computes the outputs again from a world whose tables went through replace, and in which
// the corruption INPUT.NAME went unnoticed. The task is not changed.
// A stage's value that then fails keeps its true content, an output that fails is left out, and both set stumbled.
func (t *Task) Suppose(replace func(*table.Table) *table.Table, unnoticed string) (outputs []grade.Output, stumbled bool) {
	other := &Task{Definition: t.Family.Define(t.Tier)}
	for i, v := range other.World {
		if known := t.World[i]; v.At == nil {
			other.Try(func() { other.build([]Value{v}, t.worldSeed) }) // it does not matter whether a `require` still holds
		} else if rows := known.Table(); rows != nil {
			*v.At.(table.Holder).Place() = replace(rows)
		} else {
			assign(v.At, known.At)
		}
	}
	for i, input := range other.Inputs {
		input.Defects.CopyFrom(t.Inputs[i].Defects, strings.TrimPrefix(unnoticed, input.Name+"."))
	}
	for i, stage := range other.Stages {
		for j, v := range stage.Values {
			if other.Try(func() { other.build([]Value{v}, t.worldSeed) }) == nil {
				continue
			}
			if stumbled = true; v.At != nil {
				assign(v.At, t.Stages[i].Values[j].At)
			}
		}
	}
	for i, output := range other.Outputs {
		if output.Program != nil {
			assign(output.Program.Want, t.Outputs[i].Program.Want)
		}
		stumbled = other.Try(func() { outputs = append(outputs, output.Files()...) }) != nil || stumbled
	}
	return outputs, stumbled
}

func assign(to, from any) { reflect.ValueOf(to).Elem().Set(reflect.ValueOf(from).Elem()) }

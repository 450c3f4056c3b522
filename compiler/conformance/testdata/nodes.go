// This program stands in for a family's main.go. It prints each node's score for an answer
// that is the expected one, but with the columns after the key absent in every combination.
package main

import (
	"fmt"

	"github.com/tev/tev/stdlib/grade"
	"github.com/tev/tev/stdlib/table"
)

func main() {
	task, failure := family.Generate("unit", 1, nil)
	if failure != nil {
		panic(failure.Message)
	}
	var answer [][]*table.Table
	for _, output := range task.Rubric.Outputs {
		want := output.Parts[0].Table
		got := &table.Table{Type: want.Type}
		for i, row := range want.Rows {
			got.Rows = append(got.Rows, want.Type.Clone(row))
			for column := 1; column < len(want.Type.Columns); column++ {
				if i>>((column-1)%3)&1 == 1 {
					table.SetAbsent(got.Rows[i], column)
				}
			}
		}
		answer = append(answer, []*table.Table{got})
	}
	judge, err := grade.NewJudge(task.Rubric)
	if err != nil {
		panic(err)
	}
	for name, score := range judge.Verdict(answer, false).Nodes {
		fmt.Println(name, score.Raw)
	}
}

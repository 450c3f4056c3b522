package main

import (
	"testing"

	"github.com/tev/tev/compiler/prompts"
	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/episode"
)

func TestServerAndParquetHaveOneSystemPrompt(t *testing.T) {
	if got := prompts.NewRow(dataset.Task{}, "", "").Messages[0].Content; got != episode.SystemPrompt {
		t.Errorf("the parquet row says:\n%s", got)
	}
}

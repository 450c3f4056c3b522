// Package prompts writes the parquet files from which a trainer draws its
// tasks, in the schema of open-instruct, and each task's dense_config.json.
package prompts

import (
	"encoding/json"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/episode"
)

// Row is one task as a trainer sees it.
type Row struct {
	Messages    []Message `parquet:"messages,list"`
	GroundTruth string    `parquet:"ground_truth"`
	Dataset     string    `parquet:"dataset,dict"`
	EnvConfig   EnvConfig `parquet:"env_config"`
	Tools       []string  `parquet:"tools,list"`
	Source      string    `parquet:"source,dict"`
}

// Message is one message of the prompt.
type Message struct {
	Role    string `parquet:"role,dict"`
	Content string `parquet:"content,dict"`
}

// EnvConfig is what the trainer passes to its environment's reset.
type EnvConfig struct {
	EnvName string `parquet:"env_name,dict"`
	TaskID  string `parquet:"task_id"`
	Image   string `parquet:"image,dict"`
}

// NewRow makes the row of a task.
func NewRow(task dataset.Task, instruction, image string) Row {
	return Row{
		Messages:    []Message{{"system", episode.SystemPrompt}, {"user", instruction}},
		GroundTruth: task.ID,
		Dataset:     "passthrough",
		EnvConfig:   EnvConfig{EnvName: "swerl_vanillux_dense", TaskID: task.ID, Image: image},
		Tools:       []string{"bash"},
		Source:      "tev/" + task.Family,
	}
}

// File is the path of a split's parquet file within a dataset.
func File(split string) string { return "data/" + split + "-00000-of-00001.parquet" }

// rowsPerGroup bounds the memory of the writer and of readers.
const rowsPerGroup = 1000

// Write writes a row for each task. It does not compress: the codecs give other bytes on other processors.
func Write(w io.Writer, tasks []dataset.Task, rowOf func(dataset.Task) (Row, error)) error {
	writer := parquet.NewGenericWriter[Row](w, parquet.CreatedBy("tev", "1", "tev"), parquet.MaxRowsPerRowGroup(rowsPerGroup))
	for _, task := range tasks {
		row, err := rowOf(task)
		if err != nil {
			return err
		}
		if _, err := writer.Write([]Row{row}); err != nil {
			return err
		}
	}
	return writer.Close()
}

// Config is the content of a task's dense_config.json. It leaves out the split
// and the revision, so that a task's bytes change only when the task does.
func Config(task dataset.Task) ([]byte, error) {
	text, err := json.MarshalIndent(map[string]any{
		"grade_mode": "live",
		"task_id":    task.ID,
		"family":     task.Family,
		"tier":       task.Tier,
		"seed":       task.Seed,
		"workspace":  dataset.WorkspaceDir,
		"package":    dataset.PackageDir,
	}, "", "  ")
	return append(text, '\n'), err
}

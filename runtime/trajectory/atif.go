// Package trajectory has the types of ATIF, Harbor's format for what an agent
// said and saw, and reads the commands out of that or of a list of chat messages.
package trajectory

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"
)

// Version is the ATIF that is written. Any version is read.
const Version = "ATIF-v1.7"

// ATIF is one trajectory. The format refuses unknown fields, so all else goes in an Extra.
type ATIF struct {
	SchemaVersion string         `json:"schema_version"`
	SessionID     string         `json:"session_id"`
	Agent         Agent          `json:"agent"`
	Steps         []Step         `json:"steps"`
	FinalMetrics  FinalMetrics   `json:"final_metrics"`
	Extra         map[string]any `json:"extra,omitempty"`
}

// Agent is a harness with its model.
type Agent struct {
	Name            string           `json:"name"`
	Version         string           `json:"version"`
	ModelName       string           `json:"model_name"`
	ToolDefinitions []map[string]any `json:"tool_definitions"`
}

// The sources of a step.
const (
	FromSystem = "system"
	FromUser   = "user"
	FromAgent  = "agent"
)

// Step is one message. Only an agent's has the fields after Message.
type Step struct {
	StepID           int            `json:"step_id"` // from 1
	Timestamp        string         `json:"timestamp,omitzero"`
	Source           string         `json:"source"`
	Message          Text           `json:"message"`
	ReasoningContent string         `json:"reasoning_content,omitzero"`
	ToolCalls        []ToolCall     `json:"tool_calls,omitempty"`
	Observation      Observation    `json:"observation,omitzero"`
	Metrics          Metrics        `json:"metrics,omitzero"`
	Extra            map[string]any `json:"extra,omitempty"`
}

// ToolCall is one use of a tool.
type ToolCall struct {
	ToolCallID   string         `json:"tool_call_id"`
	FunctionName string         `json:"function_name"`
	Arguments    map[string]any `json:"arguments"`
}

// Observation is what a step's calls gave.
type Observation struct {
	Results []Result `json:"results"`
}

// Result answers one call, or all of a step's if it names none.
type Result struct {
	SourceCallID string `json:"source_call_id,omitzero"`
	Content      Text   `json:"content"`
}

// Metrics are those of one reply.
type Metrics struct {
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
}

// FinalMetrics are sums over the steps.
type FinalMetrics struct {
	TotalPromptTokens     int `json:"total_prompt_tokens"`
	TotalCompletionTokens int `json:"total_completion_tokens"`
	TotalSteps            int `json:"total_steps"`
}

// Add numbers a step, and counts it in the final metrics.
func (t *ATIF) Add(step Step) {
	step.StepID = len(t.Steps) + 1
	t.Steps = append(t.Steps, step)
	t.FinalMetrics.TotalSteps++
	t.FinalMetrics.TotalPromptTokens += step.Metrics.PromptTokens
	t.FinalMetrics.TotalCompletionTokens += step.Metrics.CompletionTokens
}

// Text is a string, which may also be read from a list of parts. Images and sound are passed over.
type Text string

// UnmarshalJSONFrom takes either form.
func (t *Text) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '[' {
		return json.UnmarshalDecode(decoder, (*string)(t))
	}
	var parts []struct {
		Text string `json:"text"`
	}
	err := json.UnmarshalDecode(decoder, &parts)
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text
	}
	*t = Text(strings.Join(texts, "\n"))
	return err
}

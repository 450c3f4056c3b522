package trajectory

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"

	"github.com/tev/tev/runtime/jsonl"
	"github.com/tev/tev/runtime/sandbox"
)

// History is what an agent did.
type History struct {
	Actions []Action
	// Finished says that the agent chose to stop, rather than meeting a limit.
	Finished bool
}

// Action is a command with its output. For a tool other than a shell, Tool is its name, and Command that name and its arguments.
type Action struct{ Tool, Command, Observation string }

// Read takes ATIF, a list of OpenAI's chat messages, or an object with those under "messages".
// An action is a tool call: commands in a reply's text are not looked for.
func Read(path string) (History, error) {
	var f file
	if err := jsonl.DecodeFile(path, &f); err != nil {
		return History{}, err
	}
	steps := append(f.Steps, stepsOf(f.Messages)...)
	if len(steps) == 0 {
		return History{}, fmt.Errorf("%s holds neither ATIF steps nor chat messages", path)
	}
	var h History
	for _, step := range steps {
		if step.Source == FromAgent && !step.Copied {
			h.add(step)
		}
	}
	// Most harnesses end at a reply that calls no tool. Those that do not, answer it.
	last := steps[len(steps)-1]
	h.Finished = h.Finished || last.Source == FromAgent && len(last.Calls)+len(last.Observation.Results) == 0
	return h, nil
}

// file has only what a History needs, so that little is decoded and little can be wrong.
type file struct {
	Steps    []step    `json:"steps"`
	Messages []message `json:"messages"`
}

func (f *file) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '[' {
		return json.UnmarshalDecode(decoder, &f.Messages)
	}
	type fields file
	return json.UnmarshalDecode(decoder, (*fields)(f))
}

type step struct {
	Source      string      `json:"source"`
	Calls       []ToolCall  `json:"tool_calls"`
	Observation Observation `json:"observation"`
	Copied      bool        `json:"is_copied_context"`
}

type message struct {
	Role    string `json:"role"`
	Content output `json:"content"`
	CallID  string `json:"tool_call_id"`
	Calls   []struct {
		ID       string `json:"id"`
		Function struct {
			Name      string `json:"name"`
			Arguments any    `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls"`
}

func (m *message) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type fields message
	m.Content.role = &m.Role
	return json.UnmarshalDecode(decoder, (*fields)(m))
}

// An output is a message's content, which is passed over once its role is known not to be a tool's.
type output struct {
	role *string
	text Text
}

func (o *output) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if o.role != nil && *o.role != "" && *o.role != "tool" {
		return decoder.SkipValue()
	}
	return o.text.UnmarshalJSONFrom(decoder)
}

func stepsOf(messages []message) (steps []step) {
	for _, m := range messages {
		switch {
		case m.Role == "assistant":
			reply := step{Source: FromAgent}
			for _, call := range m.Calls {
				arguments, _ := call.Function.Arguments.(map[string]any)
				if text, ok := call.Function.Arguments.(string); ok && jsonl.Decode([]byte(text), &arguments) != nil {
					arguments = nil // the model's mistake, not the file's
				}
				reply.Calls = append(reply.Calls, ToolCall{call.ID, call.Function.Name, arguments})
			}
			steps = append(steps, reply)
		case m.Role == "tool" && len(steps) > 0:
			results := &steps[len(steps)-1].Observation.Results
			*results = append(*results, Result{m.CallID, m.Content.text})
		case m.Role != "":
			steps = append(steps, step{Source: m.Role})
		}
	}
	return steps
}

func (h *History) add(s step) {
	results, first := s.Observation.Results, map[string]int{}
	for i, result := range slices.Backward(results) {
		first[result.SourceCallID] = i
	}
	var typed strings.Builder
	for i, call := range s.Calls {
		action := actionOf(call)
		at, answered := first[call.ToolCallID]
		if len(results) == len(s.Calls) && (!answered || results[i].SourceCallID == call.ToolCallID) {
			at, answered = i, true // ids may be absent, or all the same
		}
		if answered {
			action.Observation = string(results[at].Content)
		}
		switch {
		case slices.Contains(finishingTools, call.FunctionName):
			h.Finished = true
		case strings.TrimSpace(action.Command) == "":
		case !answered && len(results) == 1 && results[0].SourceCallID == "":
			// Terminus types several commands, and then sees one screen.
			typed.WriteString(strings.TrimSuffix(action.Command, "\n") + "\n")
		default:
			h.Actions = append(h.Actions, action)
			h.Finished = strings.Contains(action.Command, sandbox.SubmitMarker)
		}
	}
	if typed.Len() > 0 {
		h.Actions = append(h.Actions, Action{Command: typed.String(), Observation: string(results[0].Content)})
	}
}

var finishingTools = []string{"mark_task_complete", "finish", "submit"}

func actionOf(call ToolCall) Action {
	if _, isEditor := call.Arguments["path"]; !isEditor { // whose "command" is a word such as view
		for _, field := range []string{"command", "cmd", "keystrokes"} {
			switch command := call.Arguments[field].(type) {
			case string:
				return Action{Command: command}
			case []any:
				return Action{Command: shellCommand(command)}
			}
		}
	}
	if len(call.Arguments) == 0 {
		return Action{}
	}
	words := []string{call.FunctionName}
	for field, value := range call.Arguments {
		words = append(words, fmt.Sprint(field, "=", value))
	}
	slices.Sort(words[1:])
	return Action{Tool: call.FunctionName, Command: strings.Join(words, " ")}
}

// shellCommand is the text of an argument list, such as Codex's ["bash", "-lc", "ls"].
func shellCommand(arguments []any) string {
	if len(arguments) == 3 && (arguments[1] == "-lc" || arguments[1] == "-c") && (arguments[0] == "bash" || arguments[0] == "sh") {
		arguments = arguments[2:]
	}
	return strings.TrimSpace(fmt.Sprintln(arguments...))
}

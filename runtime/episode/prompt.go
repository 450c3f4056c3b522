package episode

import "github.com/tev/tev/runtime/sandbox"

// SystemPrompt is every task's system message. It alone tells how to submit, so that
// printing a file of the workspace cannot submit by accident.
const SystemPrompt = `You are working alone in a Linux terminal, through one tool: bash.

Each call runs one command and returns its output and exit code. You start in /app. The working directory and exported variables carry over to the next call. Nothing is interactive, there is no network, a command that runs too long is stopped, and long output is shortened.

Look at the files before you rely on them, and check your results before you finish. Only the files that you leave behind are graded.

When you are done, submit with this command. It ends the task, and nothing can be changed afterwards:

echo ` + sandbox.SubmitMarker

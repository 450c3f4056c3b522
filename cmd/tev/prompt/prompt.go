// Package prompt reads shell commands from a person, or from a pipe. A command
// goes on over further lines for as long as bash finds it unfinished.
package prompt

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"golang.org/x/term"
)

// Prompt has editing and history on a terminal, and prints nothing elsewhere.
type Prompt struct {
	in       *os.File
	plain    *bufio.Reader
	terminal *term.Terminal // nil if a pipe is at either end
	keys     *keys
}

// New reads from in, and shows the prompt on out.
func New(in, out *os.File) *Prompt {
	p := &Prompt{in: in, plain: bufio.NewReader(in), keys: &keys{in: in}}
	if term.IsTerminal(int(in.Fd())) && term.IsTerminal(int(out.Fd())) {
		p.terminal = term.NewTerminal(struct {
			io.Reader
			io.Writer
		}{p.keys, out}, "")
	}
	return p
}

// Interactive reports whether the person has seen the command as it was typed.
func (p *Prompt) Interactive() bool { return p.terminal != nil }

// Read gives the next command that is not blank, or io.EOF. After any other error, read no more.
func (p *Prompt) Read(ctx context.Context, label string) (string, error) {
	if p.terminal != nil {
		fd := int(p.in.Fd())
		cooked, err := term.MakeRaw(fd)
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(fd, cooked) }()
		if width, height, _ := term.GetSize(fd); width > 0 {
			_ = p.terminal.SetSize(width, height) // fails only if the terminal has gone
		}
		// Without this, the tabs of a pasted command would be lost.
		p.terminal.SetBracketedPasteMode(true)
		defer p.terminal.SetBracketedPasteMode(false)
	}
	var (
		command string
		done    = make(chan error, 1)
	)
	go func() {
		var err error
		command, err = p.readCommand(label)
		done <- err
	}()
	select {
	case err := <-done:
		return command, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (p *Prompt) readCommand(label string) (string, error) {
	for text := ""; ; {
		shown := label
		if text != "" {
			shown = "> "
		}
		line, err := p.readLine(shown)
		if errors.Is(err, io.EOF) && text != "" {
			return strings.TrimSuffix(text, "\n"), nil // bash will say what is missing
		} else if err != nil {
			return "", err
		}
		switch text += line + "\n"; {
		case p.keys.interrupted || strings.TrimSpace(text) == "":
			text, p.keys.interrupted = "", false
		case !unfinished(text):
			return strings.TrimSuffix(text, "\n"), nil
		}
	}
}

func (p *Prompt) readLine(label string) (string, error) {
	if p.terminal == nil {
		line, err := p.plain.ReadString('\n')
		if line != "" {
			err = nil
		}
		return strings.TrimPrefix(strings.TrimRight(line, "\r\n"), "\ufeff"), err
	}
	p.terminal.SetPrompt(label)
	line, err := p.terminal.ReadLine()
	if errors.Is(err, term.ErrPasteIndicator) {
		err = nil
	}
	return line, err
}

// keys makes Ctrl-C drop the command, as in a shell. The library would take it for the end of input.
type keys struct {
	in          io.Reader
	interrupted bool
}

func (k *keys) Read(data []byte) (int, error) {
	const ctrlC = 3
	n, err := k.in.Read(data)
	if bytes.IndexByte(data[:n], ctrlC) >= 0 { // what came with it is dropped too, as a terminal does
		data[0], n, k.interrupted = '\r', 1, true
	}
	return n, err
}

var wantsMore = regexp.MustCompile(`unexpected end of file|unexpected EOF|delimited by end-of-file`)

// unfinished asks the host's bash, which with -n parses and runs nothing.
func unfinished(text string) bool {
	line := strings.TrimSuffix(text, "\n")
	if backslashes := len(line) - len(strings.TrimRight(line, `\`)); backslashes%2 == 1 {
		return true
	}
	bash := exec.Command("bash", "--norc", "-n")
	bash.Env, bash.Stdin = []string{"LC_ALL=C"}, strings.NewReader(text)
	complaint, _ := bash.CombinedOutput() // without bash, each line is a command
	return wantsMore.Match(complaint)
}

package env_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tev/tev/runtime/credit"
	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/record"
	"github.com/tev/tev/runtime/sandbox/choose"
	"github.com/tev/tev/runtime/server/env"
)

// Two rollouts of one task, recorded and given their credit. The dataset is that of
// `tev compile orders -o demo`, and repair.sh does the first of the task's three stages.
func Example() {
	ctx := context.Background()
	d := must(dataset.Open("demo", nil))
	defer func() { check(d.Close()) }()
	backend := must(choose.Open(ctx, choose.Options{Kind: "local"}))
	defer func() { check(choose.Close(backend)) }()

	options := env.Defaults()
	options.Records = must(record.Open("episodes.jsonl"))
	defer func() { check(options.Records.Close()) }()
	e := must(env.New(ctx, d, backend, options))
	defer e.Close()
	session := e.NewSession()
	defer session.Close(ctx)

	var group []episode.Record
	for _, commands := range [][]string{{"ls input", string(must(os.ReadFile("repair.sh")))}, {"ls input", "ls output"}} {
		must(session.Reset(ctx, env.Reset{TaskID: "orders-unit-1"})) // the agent is shown this prompt
		for _, command := range commands {
			step := must(session.Step(ctx, command, false)) // and then step.Output
			fmt.Println("reward", step.Reward, "at Φ =", session.State().Potential)
		}
		must(session.Finish(ctx))
		group = append(group, session.State().Record())
	}
	fmt.Printf("%+v\n", must(credit.Assign(group, credit.Defaults())))
	// Output:
	// reward 0 at Φ = 0
	// reward 0.125 at Φ = 0.5
	// reward 0 at Φ = 0
	// reward 0 at Φ = 0
	// {Informative:true Advantages:[[0.0625 0.0625] [-0.0625 -0.0625]]}
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func TestMain(m *testing.M) {
	dir := must(os.MkdirTemp("", "env-test-"))
	defer func() { _ = os.RemoveAll(dir) }()
	demo := filepath.Join(dir, "demo")
	for _, args := range [][]string{{"compile", "orders", "--seeds=1", "-o", demo}, {"solve", demo, "1", "--until=repair", "--out", dir}} {
		if out, err := exec.Command("go", append([]string{"run", "../../../cmd/tev"}, append(args, "--sandbox=local")...)...).CombinedOutput(); err != nil {
			log.Panicf("%v\n%s", err, out)
		}
	}
	check(os.Chdir(dir))
	check(os.WriteFile("repair.sh", fmt.Appendf(nil, "printf %%s '%s' > output/orders.csv", must(os.ReadFile("output/orders.csv"))), 0o644))
	m.Run()
}

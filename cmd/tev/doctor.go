package main

import (
	"github.com/spf13/cobra"

	"github.com/tev/tev/runtime/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	var options doctor.Options
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Say what works on this machine, and how to mend the rest",
		Long:  "Say what works on this machine, and how to mend the rest. The exit status is 1\nif no sandbox works.",
		Example: `  tev doctor
  tev doctor --image my-sandbox:1 --runtime runsc`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			report := doctor.Examine(command.Context(), options)
			if err := command.Context().Err(); err != nil {
				return err
			}
			if a.json {
				a.JSON(report)
			} else {
				a.printFindings(report)
			}
			if report.Sandbox == "" {
				return errReported
			}
			return nil
		},
	}
	command.Flags().StringVar(&options.Image, "image", "", "check this `IMAGE` in place of the usual one")
	command.Flags().StringVar(&options.Runtime, "runtime", "", "check the docker sandbox with this OCI `RUNTIME`")
	command.Flags().StringArrayVar(&options.MountRO, "mount-ro", nil, "check the local sandbox with this host `FOLDER` in it; may be repeated")
	return command
}

func (a *app) printFindings(report doctor.Report) {
	for _, f := range report.Findings {
		if f.OK {
			a.Printf("ok  %-18s %s", f.Check, f.Detail)
		} else {
			a.Printf("NO  %-18s %s\n%22s %s", f.Check, f.Detail, "", f.Remedy)
		}
	}
	switch {
	case report.Sandbox == "":
		a.Printf("\nNo sandbox works, so tev can neither compile nor run episodes.")
	case report.CanCompile:
		a.Printf("\ntev can compile, and run episodes in the %s sandbox.", report.Sandbox)
	default:
		a.Printf("\ntev can run episodes in the %s sandbox, but cannot compile.", report.Sandbox)
	}
}

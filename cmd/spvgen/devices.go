package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/target"
)

func devicesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "devices",
		Short: "List the devices, the best first",
		Args:  cobra.NoArgs,
		RunE: action(func(*cobra.Command, []string) error {
			devices := driver.Devices()
			if asJSON {
				return printJSON(devices)
			}
			var text []byte
			for i, d := range devices {
				text = fmt.Appendf(text, "%d: %s\n   %s\n", i, d.Name, summarize(d))
			}
			return writeOutput(standardStream, text)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print full descriptions, which --target can read")
	return cmd
}

func summarize(t *target.Target) string {
	var facts []string
	note := func(holds bool, format string, args ...any) {
		if holds {
			facts = append(facts, fmt.Sprintf(format, args...))
		}
	}
	note(t.CPU, "CPU")
	note(!t.CPU, "GPU")
	note(t.SubgroupSize != 0, "subgroups of %d", t.SubgroupSize)
	note(true, "buffers up to %d MiB", t.MaxBindingBytes>>20)
	note(t.Float64, "f64")
	note(!t.Float64, "no f64")
	note(t.LoopBudget != 0, "ends loops after %d iterations", t.LoopBudget)
	return strings.Join(facts, ", ")
}

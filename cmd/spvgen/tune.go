package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/internal/sys/infile"
	"github.com/spvgen/spvgen/internal/sys/progress"
	"github.com/spvgen/spvgen/internal/tools/tune"
)

type tuneFlags struct {
	sessionFlags
	budget  time.Duration
	output  string
	verbose bool
}

func tuneCommand() *cobra.Command {
	var flags tuneFlags
	cmd := &cobra.Command{
		Use:   "tune FILE",
		Short: "Search for faster schedules on a device, and write them to a tuning file",
		Args:  oneFile,
		RunE: action(func(cmd *cobra.Command, args []string) error {
			output, err := flags.chooseOutput(args[0])
			if err != nil {
				return err
			}
			flags.keepModule = true
			return flags.withSession(args[0], func(s *session) error { return flags.tune(cmd, s, output) })
		}),
	}
	flags.register(cmd)
	cmd.Flags().DurationVar(&flags.budget, "budget", time.Minute, "how long to search for")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "the tuning file's `path` (default: FILE's name with .tuning.json, in this folder)")
	cmd.Flags().BoolVarP(&flags.verbose, "verbose", "v", false, "print each schedule that is tried")
	return cmd
}

// chooseOutput returns the path to write to, once it is known that nothing is lost there.
func (f *tuneFlags) chooseOutput(path string) (string, error) {
	if f.output != "" || path == standardStream {
		output := cmp.Or(f.output, standardStream)
		return output, checkOutputs(f.files(path), output)
	}
	output := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) + ".tuning.json"
	err := checkOutputs(f.files(path), output)
	if err == nil && infile.HasContent(output) {
		if _, err = (&compileFlags{tuning: output}).options(nil); err != nil {
			err = fmt.Errorf("will not replace %w", err)
		}
	}
	if err != nil {
		return "", fmt.Errorf("%w; name another output with -o", err)
	}
	return output, nil
}

func (f *tuneFlags) tune(cmd *cobra.Command, s *session, output string) error {
	if s.module == nil || f.level == 0 {
		return fmt.Errorf("tune needs the MLIR source, and a level above -O0")
	}
	options, err := f.options(s.device.Target())
	if err != nil {
		return err
	}
	search := tuneProgress{bar: progress.Start(), flags: f, start: time.Now(), speedup: 1}
	file, err := tune.Run(cmd.Context(), tune.Job{
		Module: s.module, Device: s.device, Args: s.args, Budget: f.budget, Report: search.report,
		Options: options, Parameters: s.parameters,
	})
	search.bar.Clear()
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(file, "", " ")
	if err == nil {
		err = writeOutput(output, append(text, '\n'))
	}
	if err == nil {
		fmt.Fprintf(os.Stderr, "spvgen: tried %d schedules for %d kernels; the function is %.2f times as fast; wrote %s\n",
			search.trials, len(file.Kernels), search.speedup, output)
	}
	return err
}

// tuneProgress reports the trials of a search.
type tuneProgress struct {
	flags   *tuneFlags
	start   time.Time
	trials  int
	speedup float64
	bar     *progress.Bar
}

func (p *tuneProgress) report(t tune.Trial) {
	p.trials, p.speedup = p.trials+1, t.Total
	p.bar.Clear()
	if t.Err != nil {
		fmt.Fprintf(os.Stderr, "%s: warning: passing over the schedule %v: %v\n", t.Kernel, t.Schedule, t.Err)
	} else if p.flags.verbose {
		fmt.Fprintf(os.Stderr, "%s: %.2fx %v\n", t.Kernel, t.Speedup, t.Schedule)
	}
	p.bar.Show(float64(time.Since(p.start))/float64(p.flags.budget), fmt.Sprintf("%d tried, %.2fx", p.trials, p.speedup))
}

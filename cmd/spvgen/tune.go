package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/internal/tune"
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
			return flags.withSession(args[0], func(s *session) error { return flags.tune(cmd, s, args[0]) })
		}),
	}
	flags.register(cmd)
	cmd.Flags().DurationVar(&flags.budget, "budget", time.Minute, "how long to search for")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "the tuning file's `path` (default: FILE's name with .tuning.json, in this folder)")
	cmd.Flags().BoolVarP(&flags.verbose, "verbose", "v", false, "print each schedule that is tried")
	return cmd
}

func (f *tuneFlags) tune(cmd *cobra.Command, s *session, path string) error {
	if s.source == nil || f.level == 0 {
		return fmt.Errorf("tune needs the MLIR source, and a level above -O0")
	}
	options, err := f.options(s.device.Target())
	if err != nil {
		return err
	}
	progress := tuneProgress{flags: f, start: time.Now(), speedup: 1}
	file, err := tune.Run(cmd.Context(), tune.Job{
		Name: s.name, Source: s.source, Device: s.device, Args: s.args, Budget: f.budget, Report: progress.report,
		Options: options,
	})
	progress.clear()
	if err != nil {
		return err
	}
	output := f.output
	if output == "" && path == standardStream {
		output = standardStream
	} else if output == "" {
		output = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) + ".tuning.json"
	}
	text, err := json.MarshalIndent(file, "", " ")
	if err == nil {
		err = writeOutput(output, append(text, '\n'))
	}
	if err == nil {
		fmt.Fprintf(os.Stderr, "spvgen: tried %d schedules for %d kernels; the function is %.2f times as fast; wrote %s\n",
			progress.trials, len(file.Kernels), progress.speedup, output)
	}
	return err
}

// tuneProgress draws a bar if standard error is a terminal.
type tuneProgress struct {
	flags   *tuneFlags
	start   time.Time
	trials  int
	speedup float64
	drawn   bool
}

func (p *tuneProgress) report(t tune.Trial) {
	p.trials, p.speedup = p.trials+1, t.Total
	p.clear()
	if t.Err != nil {
		fmt.Fprintf(os.Stderr, "%s: warning: passing over the schedule %v: %v\n", t.Kernel, t.Schedule, t.Err)
	} else if p.flags.verbose {
		fmt.Fprintf(os.Stderr, "%s: %.2fx %v\n", t.Kernel, t.Speedup, t.Schedule)
	}
	if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		const width = 30
		done := min(width, int(width*time.Since(p.start)/p.flags.budget))
		fmt.Fprintf(os.Stderr, "[%-*s] %d tried, %.2fx", width, strings.Repeat("=", done), p.trials, p.speedup)
		p.drawn = true
	}
}

func (p *tuneProgress) clear() {
	if p.drawn {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		p.drawn = false
	}
}

package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/internal/tools/toolbox"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

type optFlags struct {
	compileFlags
	toolbox.Session
	target, output string
}

func optCommand() *cobra.Command {
	var flags optFlags
	cmd := &cobra.Command{
		Use:   "opt [FILE] [--PASS[=OPTIONS]]...",
		Short: "Run passes in the order given, and print the module",
		// Passes are ordered, may repeat, and as in mlir-opt may have a single dash.
		DisableFlagParsing: true,
		RunE:               flags.parseAndRun,
	}
	cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) {
		_, _ = fmt.Fprintf(cmd.OutOrStdout(), "%s\n\n%s%s", cmd.Short, cmd.UsageString(), toolbox.Help())
	})
	flags.register(cmd)
	registerTarget(cmd, &flags.target)
	set := cmd.Flags()
	set.StringVarP(&flags.output, "output", "o", standardStream, "the `path` to write to")
	set.Func("pass-pipeline", "run a `pipeline` such as 'builtin.module(func.func(cse))'", flags.addPipeline)
	set.BoolVar(&flags.Generic, "mlir-print-op-generic", false, "print every op in generic form")
	set.BoolVar(&flags.Split, "split-input-file", false, "treat the parts between lines of '// -----' as separate files")
	set.BoolVar(&flags.VerifyDiagnostics, "verify-diagnostics", false, "compare errors and remarks with the expected-* comments")
	set.BoolVar(&flags.AllowUnregistered, "allow-unregistered-dialect", false, "read unknown ops in generic form")
	registerWatcher(cmd, &flags.Watcher)
	set.Bool("mlir-disable-threading", false, "accepted, with no effect")
	set.Bool("verify-each", true, "accepted, with no effect: the module is always verified")
	return cmd
}

func registerWatcher(cmd *cobra.Command, w *toolbox.Watcher) {
	set := cmd.Flags()
	set.BoolVar(&w.PrintAfterAll, "mlir-print-ir-after-all", false, "print the IR to standard error after each pass")
	set.StringSliceVar(&w.PrintAfter, "mlir-print-ir-after", nil, "the same, after these `passes` only")
	set.BoolVar(&w.Timing, "mlir-timing", false, "print the time of each pass to standard error")
}

func (f *optFlags) addPipeline(text string) error {
	passes, err := toolbox.Parse(text)
	f.Passes = append(f.Passes, passes...)
	return err
}

func (f *optFlags) parseAndRun(cmd *cobra.Command, args []string) error {
	args, err := spellAsFlags(cmd, args)
	if err != nil {
		return err
	}
	if err := cmd.Flags().Parse(args); err != nil {
		return err
	}
	if cmd.Flags().Changed("help") {
		return cmd.Help()
	}
	if err := f.Check(); err != nil {
		return err
	}
	files := cmd.Flags().Args()
	if len(files) == 0 {
		files = []string{standardStream}
	}
	if err := oneFile(cmd, files); err != nil {
		return err
	}
	return action(func(*cobra.Command, []string) error { return f.run(files[0]) })(cmd, files)
}

// spellAsFlags gives every long flag two dashes, and turns each pass into a --pass-pipeline.
func spellAsFlags(cmd *cobra.Command, args []string) ([]string, error) {
	args = slices.Clone(args)
	for i, arg := range args {
		name, options, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		switch {
		case arg == "--":
			return args, nil
		case !strings.HasPrefix(arg, "-") || len(name) < 2:
		case cmd.Flags().Lookup(name) != nil:
			args[i] = "--" + strings.TrimLeft(arg, "-")
		case toolbox.Has(name):
			args[i] = "--pass-pipeline=" + name + "{" + options + "}"
			if _, err := toolbox.Parse(name + "{" + options + "}"); err != nil {
				return nil, err
			}
		case !strings.HasPrefix(arg, "-O"):
			return nil, fmt.Errorf("there is no pass or flag --%s", name)
		}
	}
	return args, nil
}

func (f *optFlags) run(path string) error {
	// The source is not among the inputs to keep, since rewriting it is a use of opt.
	if err := checkOutputs(f.files(f.target), f.output); err != nil {
		return err
	}
	t, err := target.Load(f.target)
	if err != nil {
		return err
	}
	name, source, err := readInput(path)
	if err == nil && isGo(path) {
		name, source, err = f.translate(path)
	}
	if err != nil {
		return err
	}
	if f.Context, err = f.options(t); err != nil {
		return err
	}
	f.Log = os.Stderr
	text, err := f.Run(name, source)
	// The parts of a split file that passed are shown, but no file is left half written.
	if err == nil || f.output == standardStream {
		if failed := writeOutput(f.output, text); failed != nil {
			return errors.Join(err, failed)
		}
	}
	return err
}

// translate returns a kernel in Go as MLIR, which must not replace its source.
func (f *optFlags) translate(path string) (name string, text []byte, err error) {
	if err := checkOutputs([]string{path}, f.output); err != nil {
		return "", nil, err
	}
	s, err := readKernel(path, f.entry)
	if err != nil {
		return "", nil, err
	}
	module, err := s.parse()
	if err != nil {
		return "", nil, err
	}
	return s.kernel.Name + ".mlir", []byte(ir.Print(module)), nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/internal/sys/atomicfile"
	"github.com/spvgen/spvgen/internal/tools/outputs"
)

type runFlags struct {
	sessionFlags
	outputDir string
	check     bool
}

func runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run FILE",
		Short: "Run a function from MLIR, or from a compiled .spv",
		Args:  oneFile,
		RunE: action(func(cmd *cobra.Command, args []string) error {
			if flags.outputDir != "" {
				if err := checkFolder(flags.outputDir); err != nil {
					return err
				}
			}
			flags.keepModule = flags.check
			return flags.withSession(args[0], func(s *session) error { return flags.run(cmd.Context(), s, flags.files(args[0])) })
		}),
	}
	flags.register(cmd)
	flags.foreign.register(cmd)
	flags.registerChecks(cmd)
	cmd.Flags().StringVar(&flags.outputDir, "output-dir", "", "write result<i>.npy, and arg<i>.npy for memrefs, to this `folder`")
	cmd.Flags().BoolVar(&flags.check, "check", false, "compare the outputs with those of the reference interpreter")
	return cmd
}

func (f *runFlags) run(ctx context.Context, s *session, inputs []string) (err error) {
	// In a folder that is still to be made, nothing can be lost.
	if _, err := os.Stat(filepath.Clean(f.outputDir)); f.outputDir != "" && err == nil {
		var paths []string
		for _, name := range outputs.Names(s.program) {
			paths = append(paths, outputPath(f.outputDir, name))
		}
		if err := checkOutputs(inputs, paths...); err != nil {
			return err
		}
	}
	var want []outputs.Output
	if f.check {
		if s.module == nil {
			return errors.New("--check needs the MLIR source, not a .spv file")
		}
		if want, err = outputs.Interpret(ctx, s.module, s.program, s.args); err != nil {
			return err
		}
	}
	s.executable.SetOutput(os.Stdout)
	results, err := s.executable.Call(ctx, s.args...)
	if err != nil {
		return err
	}
	got := outputs.Of(s.program, s.args, results)
	if f.outputDir == "" {
		err = printOutputs(got)
	} else {
		err = saveOutputs(f.outputDir, got)
	}
	if err != nil {
		return err
	}
	// Notes come last, so that the first line of a failure is its error.
	if f.check {
		if err := outputs.Compare(got, want, outputs.ReorderedSums); err != nil {
			return fmt.Errorf("%s differs from the reference interpreter: %w", s.device.Target().Name, err)
		}
		fmt.Fprintln(os.Stderr, "spvgen: the outputs match the reference interpreter")
	}
	if f.device == "auto" {
		fmt.Fprintln(os.Stderr, "spvgen: ran on", s.device.Target().Name)
	}
	return nil
}

func printOutputs(list []outputs.Output) error {
	var text []byte
	for _, o := range list {
		separator := " "
		if len(o.Shape) > 1 {
			separator = "\n"
		}
		text = fmt.Appendf(text, "%s: %s =%s%s\n", o.Name, o.Type(), separator, o.Array)
	}
	return writeOutput(standardStream, text)
}

func outputPath(dir, name string) string { return filepath.Join(dir, name+".npy") }

func saveOutputs(dir string, list []outputs.Output) error {
	if err := os.MkdirAll(filepath.Clean(dir), 0o777); err != nil {
		return err
	}
	files := make([]atomicfile.File, len(list))
	for i, o := range list {
		files[i] = atomicfile.File{Path: outputPath(dir, o.Name), Write: o.WriteNPY}
	}
	return atomicfile.Write(files...)
}

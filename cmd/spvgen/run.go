package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/tools/outputs"
)

type runFlags struct {
	sessionFlags
	outputs   []string
	outputDir string
	expect    expectFlags
	check     bool
}

func runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:     "run FILE",
		Short:   "Run a function from MLIR, Go, ONNX or a compiled .spv, or any compute shader",
		Args:    oneFile,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return flags.expect.check(cmd) },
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
	flags.registerTimeout(cmd)
	flags.expect.register(cmd)
	cmd.Flags().StringArrayVar(&flags.outputs, "output", nil, "write an output to this `[NAME=]FILE`, which ends in .npy, .png or .bin")
	cmd.Flags().StringVar(&flags.outputDir, "output-dir", "", "write result<i>.npy, and arg<i>.npy for memrefs, to this `folder`")
	cmd.Flags().BoolVar(&flags.check, "check", false, "compare the outputs with those of the reference interpreter")
	return cmd
}

func (f *runFlags) run(ctx context.Context, s *session, inputs []string) (err error) {
	list := s.outputs()
	expected, err := f.expect.read(list)
	if err != nil {
		return err
	}
	for _, e := range expected {
		inputs = append(inputs, e.path)
	}
	files, err := destinations(list, f.outputs, f.outputDir)
	if err != nil {
		return err
	}
	if err := checkDestinations(files, f.outputDir, inputs); err != nil {
		return err
	}
	got, reference, err := f.call(ctx, s)
	if err != nil {
		return err
	}
	for i, o := range got {
		list[i].Output = o
	}
	switch {
	case len(files) > 0 || f.outputDir != "":
		err = saveOutputs(files, f.outputDir)
	case len(expected) == 0:
		err = printOutputs(list)
	}
	if err != nil {
		return err
	}
	if err := f.expect.compare(expected); err != nil {
		return err
	}
	// Notes come last, so that the first line of a failure is its error.
	if f.check {
		if err := outputs.Compare(got, reference, outputs.ReorderedSums); err != nil {
			return fmt.Errorf("%s differs from the reference interpreter: %w", s.device.Target().Name, err)
		}
		fmt.Fprintln(os.Stderr, "spvgen: the outputs match the reference interpreter")
	}
	for _, e := range expected {
		fmt.Fprintf(os.Stderr, "spvgen: %s matches %.80s\n", e.output.label(), e.source)
	}
	if f.device == "auto" {
		fmt.Fprintln(os.Stderr, "spvgen: ran on", s.device.Target().Name)
	}
	return nil
}

// call returns the outputs of the device, and with --check those of the reference interpreter.
func (f *runFlags) call(ctx context.Context, s *session) (got, reference []outputs.Output, err error) {
	if f.check {
		if s.module == nil {
			return nil, nil, errors.New("--check needs the source, not a .spv file")
		}
		if err := s.fillParameters(); err != nil {
			return nil, nil, err
		}
		err = f.timed(ctx, s, "the reference interpreter", func(ctx context.Context) (err error) {
			reference, err = outputs.Interpret(ctx, s.module, s.program, s.args)
			return err
		})
		if err != nil {
			return nil, nil, err
		}
	}
	s.executable.SetOutput(os.Stdout)
	var results []*array.Array
	err = f.timed(ctx, s, s.name, func(ctx context.Context) (err error) {
		results, err = s.executable.Call(ctx, s.args...)
		return err
	})
	return outputs.Of(s.program, s.args, results), reference, err
}

// outputs lists those of the session's program, without their arrays.
func (s *session) outputs() (list outputList) {
	for i, name := range outputs.Names(s.program) {
		o := &output{Output: outputs.Output{Name: name}, main: i < len(s.program.Results)}
		if s.shader != nil {
			s.describeArgument(o, i)
		}
		if s.model != nil {
			o.aliases = []string{s.model.Outputs()[i].Name}
		}
		list = append(list, o)
	}
	return list
}

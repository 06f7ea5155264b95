package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/sys/infile"
	"github.com/spvgen/spvgen/internal/tools/tune"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// compileFlags are the flags of every command that compiles.
type compileFlags struct {
	entry     string
	level     uint8
	demoteF64 bool
	tuning    string
	lines     bool
}

func (f *compileFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.entry, "entry", "", "the `function` to compile (default main, or else the only public one)")
	cmd.Flags().Uint8VarP(&f.level, "opt-level", "O", 1, "at `level` 0 there is no fusion or tiling")
	cmd.Flags().BoolVar(&f.demoteF64, "demote-f64", false, "compute f64 as f32 where the device lacks it")
	cmd.Flags().StringVar(&f.tuning, "tuning", "", "take schedules from this `file`, written by tune")
}

func (f *compileFlags) options(t *target.Target) (compiler.Options, error) {
	options := compiler.Options{Entry: f.entry, Target: t, NoOpt: f.level == 0, DemoteF64: f.demoteF64, Lines: f.lines}
	if f.tuning == "" {
		return options, nil
	}
	data, err := infile.Read(f.tuning, infile.MaxSmall)
	if err != nil {
		return options, err
	}
	if options.Tuned, err = tune.Schedules(data); err != nil {
		return options, fmt.Errorf("%s: %w", f.tuning, err)
	}
	return options, nil
}

func (f *compileFlags) compile(name string, source []byte, t *target.Target) (*program.Program, error) {
	options, err := f.options(t)
	if err != nil {
		return nil, err
	}
	return compiler.CompileText(name, source, options)
}

func registerTarget(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "target", target.Portable().Name,
		"the `target`: vulkan1.1, swiftshader, lavapipe, opengl, nvidia, or a file from 'devices --json'")
}

func compileCommand() *cobra.Command {
	var flags compileFlags
	var targetName, output string
	cmd := &cobra.Command{
		Use:   "compile FILE -o OUT.spv",
		Short: "Compile a function to SPIR-V and a launch plan",
		Args:  oneFile,
		RunE: action(func(_ *cobra.Command, args []string) error {
			if err := checkKept(output, args[0], targetName, flags.tuning); err != nil {
				return err
			}
			t, err := target.Load(targetName)
			if err != nil {
				return err
			}
			name, source, err := readInput(args[0])
			if err != nil {
				return err
			}
			p, err := flags.compile(name, source, t)
			if err != nil {
				return err
			}
			if output != standardStream && !isStream(output) {
				return p.Save(output)
			}
			files, err := p.Encode()
			if err != nil {
				return err
			}
			return writeOutput(output, files.SPIRV)
		}),
	}
	flags.register(cmd)
	registerTarget(cmd, &targetName)
	cmd.Flags().StringVarP(&output, "output", "o", "", "the module's `path`; the plan goes beside it, as .json")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}

// checkKept refuses to write a module, or the plan beside it, over one of the inputs.
func checkKept(output string, inputs ...string) error {
	for _, path := range []string{output, program.PlanPath(output)} {
		old, err := os.Stat(path)
		if err != nil || !old.Mode().IsRegular() {
			continue
		}
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(old, info) {
				return fmt.Errorf("-o %s would overwrite the input %s", output, input)
			}
		}
	}
	return nil
}

// isStream reports whether a path is a device or a pipe, such as /dev/null, which has nothing beside it.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}

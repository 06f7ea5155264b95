package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/sys/infile"
	"github.com/spvgen/spvgen/internal/tools/toolbox"
	"github.com/spvgen/spvgen/internal/tools/tune"
	"github.com/spvgen/spvgen/ir"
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
	after     func(pass string, module *ir.Op)
}

func (f *compileFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.entry, "entry", "", "the `function` to compile (default main, or else the only public one)")
	cmd.Flags().Uint8VarP(&f.level, "opt-level", "O", 1, "at `level` 0 there is no fusion or tiling")
	cmd.Flags().BoolVar(&f.demoteF64, "demote-f64", false, "compute f64 as f32 where the device lacks it")
	cmd.Flags().StringVar(&f.tuning, "tuning", "", "take schedules from this `file`, written by tune")
}

func (f *compileFlags) options(t *target.Target) (compiler.Options, error) {
	options := compiler.Options{Entry: f.entry, Target: t, NoOpt: f.level == 0, DemoteF64: f.demoteF64, Lines: f.lines, After: f.after}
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

// files returns the paths that the flags and a --target have the compiler read.
func (f *compileFlags) files(targetName string) []string {
	if slices.ContainsFunc(target.Presets(), func(t *target.Target) bool { return t.Name == targetName }) {
		return []string{f.tuning}
	}
	return []string{f.tuning, targetName}
}

// compile uses up the module.
func (f *compileFlags) compile(module *ir.Op, t *target.Target) (*program.Program, error) {
	options, err := f.options(t)
	if err != nil {
		return nil, err
	}
	return compiler.Compile(module, options)
}

func registerTarget(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "target", target.Portable().Name,
		"the `target`: vulkan1.1, swiftshader, lavapipe, opengl, nvidia, or a file from 'devices --json'")
}

func compileCommand() *cobra.Command {
	var flags compileFlags
	var targetName, output string
	watcher := toolbox.Watcher{Log: os.Stderr}
	cmd := &cobra.Command{
		Use:   "compile FILE -o OUT.spv",
		Short: "Compile a function to SPIR-V and a launch plan",
		Args:  cobra.MatchAll(oneFile, func(*cobra.Command, []string) error { return watcher.Check() }),
		RunE: action(func(_ *cobra.Command, args []string) error {
			if err := checkProgramOutput(output, append(flags.files(targetName), args[0])); err != nil {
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
			module, err := watcher.Parse(name, source)
			if err != nil {
				return err
			}
			flags.after = watcher.After
			p, err := flags.compile(module, t)
			if err != nil {
				return err
			}
			watcher.Charge("Serializer and plan")
			watcher.Report()
			if !isStream(output) {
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
	registerWatcher(cmd, &watcher)
	cmd.Flags().StringVarP(&output, "output", "o", "", "the module's `path`; the plan goes beside it, as .json")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}

// checkProgramOutput is checkOutputs for a module and the files beside it.
func checkProgramOutput(output string, inputs []string) error {
	if isStream(output) || inputAt(output, inputs) != "" {
		return checkOutputs(inputs, output)
	}
	if input := inputAt(program.PlanPath(output), inputs); input != "" {
		return fmt.Errorf("-o %s would overwrite the input %s", output, input)
	}
	return program.CheckSave(output)
}

package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/device/abi"
	"github.com/spvgen/spvgen/internal/device/standalone"
	"github.com/spvgen/spvgen/internal/front/lower"
	"github.com/spvgen/spvgen/internal/sys/infile"
	"github.com/spvgen/spvgen/internal/tools/toolbox"
	"github.com/spvgen/spvgen/internal/tools/tune"
	"github.com/spvgen/spvgen/internal/tools/wrap"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// compileFlags are the flags of every command that compiles.
type compileFlags struct {
	modelFlags
	entry     string
	level     uint8
	demoteF64 bool
	tuning    string
	scripts   []string
	lines     bool
	after     func(pass string, module *ir.Op)
}

func (f *compileFlags) register(cmd *cobra.Command) {
	f.modelFlags.register(cmd)
	cmd.Flags().StringVar(&f.entry, "entry", "", "the `function` to compile (default main, or else the only public one)")
	cmd.Flags().Uint8VarP(&f.level, "opt-level", "O", 1, "at `level` 0 there is no fusion or tiling")
	cmd.Flags().BoolVar(&f.demoteF64, "demote-f64", false, "compute f64 as f32 where the device lacks it")
	cmd.Flags().StringVar(&f.tuning, "tuning", "", "take schedules from this `file`, written by tune")
	cmd.Flags().StringArrayVar(&f.scripts, "transform", nil, "apply the transform script in this `file`, or take named sequences from it; may be repeated")
}

func (f *compileFlags) options(t *target.Target) (compiler.Options, error) {
	options := compiler.Options{Entry: f.entry, Target: t, NoOpt: f.level == 0, DemoteF64: f.demoteF64, Lines: f.lines, After: f.after}
	options.Print, options.Remark = os.Stderr, func(at ir.Loc, message string) { fmt.Fprintf(os.Stderr, "%v: remark: %s\n", at, message) }
	var err error
	if options.Scripts, err = toolbox.ReadScripts(f.scripts...); err != nil || f.tuning == "" {
		return options, err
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
	files := slices.Concat([]string{f.tuning}, f.scripts, f.modelFlags.files())
	if slices.ContainsFunc(target.Presets(), func(t *target.Target) bool { return t.Name == targetName }) {
		return files
	}
	return append(files, targetName)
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
		"the `target`: vulkan1.1, swiftshader, lavapipe, opengl, nvidia, amd, intel, apple, webgpu, or a file from 'devices --json'")
}

func compileCommand() *cobra.Command {
	var flags compileFlags
	var shader standaloneFlags
	var out products
	var targetName string
	watcher := toolbox.Watcher{Log: os.Stderr}
	cmd := &cobra.Command{
		Use:   "compile FILE -o OUT.spv",
		Short: "Compile a function to SPIR-V and a launch plan, or to a standalone shader",
		Args: cobra.MatchAll(oneFile, func(cmd *cobra.Command, _ []string) error {
			return cmp.Or(watcher.Check(), shader.check(cmd), out.checkGiven())
		}),
		RunE: action(func(_ *cobra.Command, args []string) error {
			if err := out.check(append(flags.files(targetName), sourceFiles(args[0])...), !shader.on); err != nil {
				return err
			}
			t, err := target.Load(targetName)
			if err != nil {
				return err
			}
			src, _, err := flags.read(args[0], nil)
			if err != nil {
				return err
			}
			module, err := watcher.Read(src.parse)
			if err != nil {
				return err
			}
			flags.after = watcher.After
			options, err := flags.options(t)
			if err != nil {
				return err
			}
			write, err := compileProducts(module, options, &shader, &out)
			if err != nil {
				return err
			}
			watcher.Charge("Serializer and plan")
			watcher.Report()
			return write()
		}),
	}
	flags.register(cmd)
	shader.register(cmd)
	out.register(cmd)
	registerTarget(cmd, &targetName)
	registerWatcher(cmd, &watcher)
	cmd.Flags().BoolVarP(&flags.lines, "lines", "g", false, "put source lines in the SPIR-V")
	return cmd
}

// compileProducts compiles a module, and returns what writes the files.
func compileProducts(module *ir.Op, options compiler.Options, shader *standaloneFlags, out *products) (write func() error, err error) {
	if shader.apply(module, &options) {
		s, err := compiler.Standalone(module, options, shader.Options)
		return func() error { return out.writeShader(s) }, err
	}
	entry, err := lower.SelectEntry(module, options.Entry)
	if err != nil {
		return nil, err
	}
	var f wrap.Function
	f.ArgNames, f.ResultNames = standalone.Names(entry, abi.Namer{})
	f.Program, err = compiler.Compile(module, options)
	return func() error { return out.writeProgram(f) }, err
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

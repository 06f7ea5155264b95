// Package spvgen compiles tensor programs to SPIR-V kernels, and runs them on Vulkan or in pure Go.
//
// A program is a [Source]: a function built in Go with package [github.com/spvgen/spvgen/tensor], or
// [MLIR] text. Open a device with [driver.Open], [Load] the source on it once, and call the executable many
// times. [Compile] needs no device, and gives a program that can be saved. docs/library.md is the manual.
package spvgen

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/tools/toolbox"
	"github.com/spvgen/spvgen/internal/tools/tune"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// Options say what to compile, and how. The zero value is valid.
type Options struct {
	// Entry names the function. The default is main, or else the only public function.
	Entry string
	// Target describes the device. The default is any Vulkan 1.1 device.
	Target *target.Target
	// NoOpt turns fusion and tiling off.
	NoOpt bool
	// DemoteF64 allows f64 to be computed as f32 on a target that lacks it.
	DemoteF64 bool
	// Lines puts source lines in the SPIR-V, for the reports of the built-in executor's sanitizer.
	Lines bool
	// Tuning is the content of a file written by "spvgen tune", or nil.
	Tuning []byte
	// Transforms hold a transform script to apply in place of the source's own, or named sequences that it declares.
	Transforms []Source
	// Log gets what a script prints, and a remark wherever a mapping or a script is not followed. The default is standard error.
	Log io.Writer
	// Parameters, if it is set, loads the program in [Load], which binds its named parameters and state.
	Parameters *driver.Parameters
}

// Source is something to compile.
type Source interface {
	// Module returns a new, valid module, which the caller may change.
	Module() (*ir.Op, error)
}

// MLIR returns the source with the given text, which must not change while the source or a program
// compiled from it is in use. Errors give the text the file name name.
func MLIR(name string, text []byte) Source { return mlirText{name, text} }

type mlirText struct {
	name string
	text []byte
}

func (m mlirText) Module() (*ir.Op, error) { return ir.Parse(m.name, m.text) }

// Compile compiles a function. An expression that was built wrongly is a *tensor.Error. A fault in
// MLIR text, or an op that the target cannot run, is an *ir.Error.
func Compile(source Source, options Options) (*program.Program, error) {
	settings, err := options.settings()
	if err != nil {
		return nil, err
	}
	module, err := source.Module()
	if err != nil {
		return nil, err
	}
	return compiler.Compile(module, settings)
}

// Load compiles a function, for the device unless options name another target, and loads it there.
func Load(device *driver.Device, source Source, options Options) (*driver.Executable, error) {
	if options.Target == nil {
		options.Target = device.Target()
	}
	p, err := Compile(source, options)
	if err != nil {
		return nil, err
	}
	if options.Parameters == nil {
		return device.Load(p)
	}
	if options.Parameters.Device() != device {
		return nil, fmt.Errorf("%w: the parameters are for another device", driver.ErrArgument)
	}
	return options.Parameters.Load(p)
}

// RunPasses applies a pipeline to a module in place, as `spvgen opt --pass-pipeline` does:
// "builtin.module(func.func(linalg-generalize-named-ops),cse)". docs/passes.md lists the passes.
// After an error the module may be partly changed.
func RunPasses(module *ir.Op, pipeline string, options Options) error {
	settings, err := options.settings()
	if err != nil {
		return err
	}
	if err := ir.Verify(module); err != nil {
		return err
	}
	settings.Verify = true
	return toolbox.Run(&settings, module, pipeline)
}

func (o Options) settings() (compiler.Options, error) {
	var scripts []*ir.Op
	for _, source := range o.Transforms {
		script, err := source.Module()
		if err != nil {
			return compiler.Options{}, err
		}
		scripts = append(scripts, script)
	}
	log := cmp.Or[io.Writer](o.Log, os.Stderr)
	tuned, err := tune.Schedules(o.Tuning)
	return compiler.Options{
		Scripts:   scripts,
		Print:     log,
		Remark:    func(at ir.Loc, message string) { _, _ = fmt.Fprintf(log, "%v: remark: %s\n", at, message) },
		Tuned:     tuned,
		Entry:     o.Entry,
		Target:    o.Target,
		NoOpt:     o.NoOpt,
		DemoteF64: o.DemoteF64,
		Lines:     o.Lines,
	}, err
}

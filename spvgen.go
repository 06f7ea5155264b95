// Package spvgen compiles MLIR to SPIR-V kernels, and runs them on Vulkan or in pure Go.
//
// Open a device, Compile a source for its Target, Load the program on the device, and Call it.
package spvgen

import (
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/tune"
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
}

// Compile compiles a function in MLIR text. Errors give the text the file name name.
// A fault in the text is an *ir.Error.
func Compile(name string, source []byte, options Options) (*program.Program, error) {
	tuned, err := tune.Schedules(options.Tuning)
	if err != nil {
		return nil, err
	}
	return compiler.CompileText(name, source, compiler.Options{
		Tuned:     tuned,
		Entry:     options.Entry,
		Target:    options.Target,
		NoOpt:     options.NoOpt,
		DemoteF64: options.DemoteF64,
		Lines:     options.Lines,
	})
}

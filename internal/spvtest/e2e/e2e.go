// Package e2e tests programs from MLIR text to their results on every device.
package e2e

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/tools/outputs"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

const (
	fileName = "test.mlir"
	// dynamicSize is a prime, so that no tile divides it.
	dynamicSize = 13
)

// Case is a program and what it must give.
type Case struct {
	Source string
	// Args default to random values.
	Args []*array.Array
	// Judge is given the arguments after a call, and its results. The default compares them with
	// the interpreter's.
	Judge func(t testing.TB, args, results []*array.Array)
	// Tolerance is for the default Judge. If it is nil, that allows for reordered sums.
	Tolerance *array.Tolerance
	// NeedsF64 is set if a target without f64 must refuse the program.
	NeedsF64 bool
}

// Check runs a Case that compares with the interpreter. Inputs are spelled as for --input.
func Check(t *testing.T, source string, inputs ...string) {
	t.Helper()
	c := Case{Source: source}
	for i, input := range inputs {
		a, err := array.Parse(input, uint64(i))
		require.NoError(t, err)
		c.Args = append(c.Args, a)
	}
	c.Run(t)
}

// Compile compiles a source, verifying the module after each pass and the binary with spirv-val.
func Compile(t testing.TB, source string, options compiler.Options) (*program.Program, error) {
	t.Helper()
	module, err := ir.Parse(fileName, []byte(source))
	if err != nil {
		return nil, err
	}
	options.Verify = true
	p, err := compiler.Compile(module, options)
	if err == nil && len(p.Kernels) > 0 {
		spvtest.ValidateSPIRV(t, p.SPIRV)
	}
	return p, err
}

// Run runs the case under the validation layer: on each device, compiled for it at -O0 and at the
// default level, and compiled for the portable target. It also runs it on the built-in executor, as
// it is and sanitized as each of [Presets].
func (c Case) Run(t *testing.T) {
	t.Helper()
	for _, name := range devices.Names {
		t.Run(name, func(t *testing.T) { c.runOn(t, devices.Get(t, name), compiler.Options{}) })
		t.Run(name+"-O0", func(t *testing.T) { c.runOn(t, devices.Get(t, name), compiler.Options{NoOpt: true}) })
	}
	t.Run("portable", func(t *testing.T) {
		c.runOn(t, devices.Get(t, devices.Names[0]), compiler.Options{Target: target.Portable()})
	})
	t.Run(soft.Name, func(t *testing.T) { c.runOn(t, devices.Soft(t, soft.Options{}), compiler.Options{}) })
	for _, preset := range Presets() {
		t.Run("sanitized-"+preset.Name, func(t *testing.T) {
			c.runOn(t, devices.Soft(t, soft.Options{Target: preset, Sanitize: true}), compiler.Options{Lines: true})
		})
	}
}

// Presets returns the preset targets, with one vendor's GPU standing for all, since they differ little and tests must be quick.
func Presets() []*target.Target {
	return slices.DeleteFunc(target.Presets(), func(t *target.Target) bool { return slices.Contains([]string{"amd", "intel", "apple"}, t.Name) })
}

func (c *Case) runOn(t *testing.T, device *driver.Device, options compiler.Options) {
	if options.Target == nil {
		options.Target = device.Target()
	}
	p, err := Compile(t, c.Source, options)
	if c.NeedsF64 && !options.Target.Float64 {
		require.ErrorContains(t, err, "f64")
		return
	}
	require.NoError(t, err)
	c.fillDefaults(t, p)

	exe, err := device.Load(p)
	require.NoError(t, err)
	defer exe.Close()
	args := outputs.CloneAll(c.Args)
	results, err := exe.Call(t.Context(), args...)
	require.NoError(t, err)
	c.Judge(t, args, results)
}

func (c *Case) fillDefaults(t *testing.T, p *program.Program) {
	if c.Args == nil {
		args, err := p.RandomArgs(dynamicSize)
		require.NoError(t, err)
		c.Args = args
	}
	if c.Judge == nil {
		want, err := outputs.Reference(t.Context(), fileName, []byte(c.Source), p, c.Args)
		require.NoError(t, err, "the reference interpreter")
		c.Judge = func(t testing.TB, args, results []*array.Array) {
			require.NoError(t, outputs.Compare(outputs.Of(p, args, results), want, c.tolerance))
		}
	}
}

func (c *Case) tolerance(want *array.Array) array.Tolerance {
	if c.Tolerance != nil {
		return *c.Tolerance
	}
	return outputs.ReorderedSums(want)
}

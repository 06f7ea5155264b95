package scf2gpu_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/plan"
	_ "github.com/spvgen/spvgen/internal/dialect/all"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/scf2gpu"
	"github.com/spvgen/spvgen/target"
)

// source is a program of testdata. Its comments say how it is called and what must come of that:
//
//	// args: 3xi32=1,2,3 i64=7   one call; there may be several
//	// want 0: 3xi32=2,4,6       argument 0 afterwards, in place of what the interpreter gives
//	// fails: text               the error, when compiling or running
//	// kernels: 2                the number of kernels, and of read-backs, on a device without faults
//	// reads: 0
type source struct{ name, text string }

func sources(t *testing.T) (all []source) {
	for _, file := range spvtest.Programs(t) {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		all = append(all, source{strings.TrimSuffix(filepath.Base(file), ".mlir"), string(text)})
	}
	return all
}

func (s source) directives(name string) (values []string) {
	for _, match := range regexp.MustCompile(`(?m)^// `+name+`: ?(.*)$`).FindAllStringSubmatch(s.text, -1) {
		values = append(values, match[1])
	}
	return values
}

func (s source) parse(t *testing.T) *ir.Op {
	module, err := ir.Parse(s.name, []byte(s.text))
	require.NoError(t, err)
	return module
}

// compile runs the steps of the package, and passes the valid module after each to seen.
func (s source) compile(t *testing.T, to *target.Target, seen func(module *ir.Op)) (*program.Program, error) {
	module := s.parse(t)
	for _, step := range []func() error{
		func() error { return scf2gpu.Inline(module) },
		func() error { view.Flatten(module); return scf2gpu.Map(module, to) },
		func() error { return scf2gpu.Convert(module, to) },
		func() error { return scf2gpu.Legalize(module, to) },
		func() error { return scf2gpu.Outline(module) },
	} {
		if err := step(); err != nil {
			return nil, err
		}
		require.NoError(t, ir.Verify(module))
		seen(module)
	}
	if err := pass.Run(&pass.Context{Target: to, Verify: true}, module, compiler.Converting()...); err != nil {
		return nil, err
	}
	return plan.Build(module, module.Lookup("main"), to)
}

func arrays(t *testing.T, specs string) (all []*array.Array) {
	for i, spec := range strings.Fields(specs) {
		a, err := array.Parse(spec, uint64(i))
		require.NoError(t, err)
		all = append(all, a)
	}
	return all
}

// cramped returns a target whose limits small programs run into.
func cramped() *target.Target {
	t := target.Portable()
	t.MaxWorkgroupCount = [3]int{5, 4, 65535}
	t.MaxPushConstantBytes = 32
	t.LoopBudget = 12000
	return t
}

func TestProgramsGiveTheRightAnswer(t *testing.T) {
	for _, s := range sources(t) {
		t.Run(s.name, func(t *testing.T) {
			devices.Each(t, func(t *testing.T, device *driver.Device) {
				s.check(t, device, device.Target())
				if len(s.directives("subgroups")) == 0 && device.Target().LoopBudget == 0 {
					s.check(t, device, cramped())
				}
			})
		})
	}
}

func (s source) check(t *testing.T, device *driver.Device, to *target.Target) {
	fails := s.directives("fails")
	if device.Target().LoopBudget > 0 {
		fails = append(fails, s.directives("fails with a budget")...)
	}
	p, err := s.compile(t, to, func(*ir.Op) {})
	if err != nil && len(fails) > 0 {
		require.ErrorContains(t, err, fails[0])
		return
	}
	require.NoError(t, err)
	exe, err := device.Load(p)
	require.NoError(t, err)
	defer exe.Close()
	require.NotEmpty(t, s.directives("args"))
	for _, specs := range s.directives("args") {
		args, reference := arrays(t, specs), arrays(t, specs)
		got, err := exe.Call(context.Background(), args...)
		if len(fails) > 0 {
			require.ErrorContains(t, err, fails[0])
			continue
		}
		require.NoError(t, err)
		var want []*array.Array
		if len(s.directives(`want \d`)) == 0 {
			want, err = interp.Run(context.Background(), s.parse(t).Lookup("main"), reference, io.Discard)
			require.NoError(t, err)
		}
		for i := range reference {
			for _, spec := range s.directives("want " + strconv.Itoa(i)) {
				reference[i] = arrays(t, spec)[0]
			}
		}
		got, want = append(got, args...), append(want, reference...)
		require.Len(t, got, len(want))
		for i := range got {
			assert.NoError(t, array.Compare(got[i], want[i], array.Tolerance{Abs: 1e-4, Rel: 1e-4}), "value %d for %s on %s", i, specs, to.Name)
		}
	}
}

func countSteps(steps []program.Step, op program.Op) (n int) {
	for _, s := range steps {
		if s.Op == op {
			n++
		}
		n += countSteps(s.Cond, op) + countSteps(s.Body, op) + countSteps(s.Else, op)
	}
	return n
}

func TestCountsOfKernelsAndReadBacks(t *testing.T) {
	for _, s := range sources(t) {
		if len(s.directives("kernels")) == 0 {
			continue
		}
		p, err := s.compile(t, target.SwiftShader(), func(*ir.Op) {})
		require.NoError(t, err, s.name)
		assert.Equal(t, s.directives("kernels")[0], strconv.Itoa(len(p.Kernels)), "kernels of %s", s.name)
		assert.Equal(t, s.directives("reads")[0], strconv.Itoa(countSteps(p.Plan.Steps, program.OpRead)), "reads of %s", s.name)
	}
}

func TestEveryStageIsValidMLIR(t *testing.T) {
	var stages []string
	for _, s := range sources(t) {
		if len(s.directives("fails")) == 0 {
			p, err := s.compile(t, target.Lavapipe(), func(module *ir.Op) { stages = append(stages, ir.Print(module)) })
			require.NoError(t, err, s.name)
			spvtest.ValidateSPIRV(t, p.SPIRV)
		}
	}
	spvtest.MLIROpt(t, strings.Join(stages, "\n// -----\n"), "--split-input-file")
}

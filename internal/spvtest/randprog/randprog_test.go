package randprog_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/driver/vulkan"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/interp"
	_ "github.com/spvgen/spvgen/internal/dialect/all"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/randprog"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spvgentest"
	"github.com/spvgen/spvgen/target"
)

var (
	first = flag.Uint64("first", 0, "the first seed")
	seeds = flag.Uint64("seeds", 0, "how many seeds to try; 0 means a few")
	steps = flag.Int("steps", randprog.MaxSteps, "the most steps of a program, with -seeds")
	only  = flag.String("device", "", "the one device to try, with -seeds")
	keep  = flag.String("keep", "", "a directory for the programs that fail, and their inputs")
)

func parse(t *testing.T, p *randprog.Program) *ir.Op {
	module, err := ir.Parse("random.mlir", []byte(p.Text))
	require.NoError(t, err)
	return module
}

func TestProgramsAreValid(t *testing.T) {
	var all []string
	for seed := *first; seed < *first+cmp.Or(*seeds, 100); seed++ {
		p := randprog.Generate(seed, randprog.MaxSteps)
		require.Equal(t, p.Text, randprog.Generate(seed, randprog.MaxSteps).Text)
		parse(t, p)
		all = append(all, p.Text)
	}
	spvtest.MLIROpt(t, strings.Join(all, "// -----\n"), "--split-input-file")
}

func TestProgramsDrawTheHardCases(t *testing.T) {
	var all strings.Builder
	empty := false
	for seed := range uint64(300) {
		p := randprog.Generate(seed, randprog.MaxSteps)
		all.WriteString(p.Text)
		empty = empty || slices.ContainsFunc(p.Inputs(), func(a *array.Array) bool { return a.Len() == 0 })
	}
	assert.True(t, empty, "no argument is empty")
	for _, pattern := range []string{
		`arith.select .* : memref`, `scf.if .* -> memref`, `iter_args.* -> \(memref`, `strides: \[1, 1\]`, `constant -?214748364\d : index`,
		`constant -?922337203685477580\d : i64`, `scf.for .* : i64 \{`, `gpu.shuffle`, `gpu.subgroup_reduce`, `gpu.all_reduce`,
	} {
		assert.True(t, regexp.MustCompile(pattern).MatchString(all.String()), pattern)
	}
}

// trial is a program, and what the interpreter makes of it as written.
type trial struct {
	*randprog.Program
	seed          uint64
	args, results []*array.Array
}

func newTrial(t *testing.T, seed uint64, steps int) trial {
	p := randprog.Generate(seed, steps)
	args := p.Inputs()
	results, err := interp.Run(t.Context(), parse(t, p).Lookup("main"), args, nil)
	require.NoError(t, err, p.Text)
	return trial{p, seed, args, results}
}

// compare calls a function that should do what the program does.
func (want trial) compare(call func(args []*array.Array) ([]*array.Array, error)) error {
	args := want.Inputs()
	results, err := call(args)
	if err != nil {
		return err
	}
	if len(results) != len(want.results) {
		return fmt.Errorf("there are %d results, not %d", len(results), len(want.results))
	}
	for i, got := range results {
		if err := array.Compare(got, want.results[i], want.Tolerances[i]); err != nil {
			return fmt.Errorf("result %d: %w", i, err)
		}
	}
	for i, got := range args {
		if err := array.Compare(got, want.args[i], array.Tolerance{}); err != nil {
			return fmt.Errorf("argument %d: %w", i, err)
		}
	}
	return nil
}

// eachSeed reports the shortest cut of each program that fails the check.
// Without the flag -seeds it tries count programs, cut to the given number of steps.
func eachSeed(t *testing.T, count uint64, most int, check func(t *testing.T, want trial) error) {
	if *seeds > 0 {
		count, most = *seeds, *steps
		defer debug.SetGCPercent(debug.SetGCPercent(800))
	}
	for seed := *first; seed < *first+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if check(t, newTrial(t, seed, most)) == nil {
				return
			}
			for steps := 1; steps <= most; steps++ {
				if want := newTrial(t, seed, steps); !assert.NoError(t, check(t, want)) {
					report(t, seed, want.Program)
					return
				}
			}
			t.Error("the program failed once, and not again")
		})
	}
}

// unoptimized reports whether a program is compiled at -O0. Each is compiled in one way only, since a new program finds more than a repeated one.
func (want trial) unoptimized() bool { return want.seed%8 == 2 }

// TestDevicesAgree spends most of its time in the drivers' compilers.
func TestDevicesAgree(t *testing.T) {
	for _, name := range devices.Names {
		if *only != "" && *only != name {
			continue
		}
		t.Run(name, func(t *testing.T) {
			device := spvgentest.Open(t, name, vulkan.Options{Validate: *seeds == 0})
			defer func() { assert.NoError(t, device.Close()) }()
			eachSeed(t, 6, 1, func(t *testing.T, want trial) error { return runOn(t, device, want) })
		})
	}
}

// TestExecutorAgrees runs the binaries for several targets on the built-in executor, which spares the drivers' compile time.
func TestExecutorAgrees(t *testing.T) {
	var executors []*driver.Device
	// Without a target it has its own, which is all that -device go tries.
	targets := append(target.Presets(), target.SwiftShader(), target.Lavapipe(), nil, nil, nil, nil)
	if *only == soft.Name {
		targets = []*target.Target{nil}
	}
	for _, to := range targets {
		executors = append(executors, devices.Soft(t, soft.Options{Target: to}))
	}
	eachSeed(t, 150, randprog.MaxSteps, func(t *testing.T, want trial) error {
		return runOn(t, executors[want.seed%uint64(len(executors))], want)
	})
}

func TestTheWorstGPUAgrees(t *testing.T) {
	var executors []*driver.Device
	for _, to := range target.Presets() {
		if !to.CPU {
			executors = append(executors, devices.Soft(t, soft.Options{Target: to, Strict: true}))
		}
	}
	eachSeed(t, 70, randprog.MaxSteps, func(t *testing.T, want trial) error {
		return runOn(t, executors[want.seed%uint64(len(executors))], want)
	})
}

func runOn(t *testing.T, device *driver.Device, want trial) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s, -O0=%v: %w", device.Target().Name, want.unoptimized(), err)
		}
	}()
	compiled, err := compiler.Compile(parse(t, want.Program), compiler.Options{Target: device.Target(), NoOpt: want.unoptimized(), Verify: *seeds == 0})
	if err != nil {
		return err
	}
	exe, err := device.Load(compiled)
	if err != nil {
		return err
	}
	defer exe.Close()
	return want.compare(func(args []*array.Array) ([]*array.Array, error) { return exe.Call(t.Context(), args...) })
}

// TestPassesAgree needs no device, and is much quicker: it interprets what the passes leave.
func TestPassesAgree(t *testing.T) {
	eachSeed(t, 12, 3, func(t *testing.T, want trial) error {
		targets := []*target.Target{target.SwiftShader(), target.Lavapipe(), target.Portable()}
		options := compiler.Options{Target: targets[len(want.Text)%len(targets)]}
		var last *ir.Op
		options.After = func(name string, module *ir.Op) {
			if name == "gpu-kernel-outlining" {
				last = module.Clone(ir.Mapping{})
			}
		}
		if _, err := compiler.Compile(parse(t, want.Program), options); err != nil {
			return fmt.Errorf("%s: %w", options.Target.Name, err)
		}
		if err := interpret(t, last, want); err != nil {
			return fmt.Errorf("%s, after %s: %w", options.Target.Name, blame(t, options, want), err)
		}
		return nil
	})
}

func interpret(t *testing.T, module *ir.Op, want trial) error {
	if err := ir.Verify(module); err != nil {
		return err
	}
	return want.compare(func(args []*array.Array) ([]*array.Array, error) {
		return interp.Run(t.Context(), module.Lookup("main"), args, nil)
	})
}

// blame names the pass that follows the last one whose output is right.
func blame(t *testing.T, options compiler.Options, want trial) (culprit string) {
	options.After = func(name string, module *ir.Op) {
		if interpret(t, module, want) == nil {
			culprit = ""
		} else if culprit == "" {
			culprit = name
		}
	}
	_, err := compiler.Compile(parse(t, want.Program), options)
	require.NoError(t, err)
	return culprit
}

func report(t *testing.T, seed uint64, p *randprog.Program) {
	if *keep == "" {
		t.Log("\n" + p.Text)
		return
	}
	dir := filepath.Join(*keep, fmt.Sprint(seed))
	require.NoError(t, os.MkdirAll(dir, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.mlir"), []byte(p.Text), 0o644))
	for i, a := range p.Inputs() {
		var file strings.Builder
		require.NoError(t, a.WriteNPY(&file))
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("in%02d.npy", i)), []byte(file.String()), 0o644))
	}
}

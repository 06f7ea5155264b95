package randprog_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/compiler"
	_ "github.com/spvgen/spvgen/internal/dialect/all"
	"github.com/spvgen/spvgen/internal/interp"
	"github.com/spvgen/spvgen/internal/randprog"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/ir"
)

var (
	first = flag.Uint64("first", 0, "the first seed")
	seeds = flag.Uint64("seeds", 12, "how many seeds to try")
	keep  = flag.String("keep", "", "a directory for the programs that fail, and their inputs")
)

func parse(t *testing.T, p *randprog.Program) *ir.Op {
	module, err := ir.Parse("random.mlir", []byte(p.Text))
	require.NoError(t, err)
	return module
}

func TestProgramsAreValid(t *testing.T) {
	var all []string
	for seed := *first; seed < *first+max(*seeds, 200); seed++ {
		p := randprog.Generate(seed, randprog.MaxSteps)
		require.Equal(t, p.Text, randprog.Generate(seed, randprog.MaxSteps).Text)
		parse(t, p)
		all = append(all, p.Text)
	}
	spvtest.MLIROpt(t, strings.Join(all, "// -----\n"), "--split-input-file")
}

// TestDevicesAgree compares both levels on both devices with the interpreter, and reports the shortest cut of a program that fails.
func TestDevicesAgree(t *testing.T) {
	for seed := *first; seed < *first+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			p := randprog.Generate(seed, randprog.MaxSteps)
			err := check(t, p)
			for steps := 1; err != nil && steps < randprog.MaxSteps; steps++ {
				shorter := randprog.Generate(seed, steps)
				if fault := check(t, shorter); fault != nil {
					p, err = shorter, fault
					break
				}
			}
			if !assert.NoError(t, err) {
				report(t, seed, p)
			}
		})
	}
}

func check(t *testing.T, p *randprog.Program) error {
	args := p.Inputs()
	results, err := interp.Run(t.Context(), parse(t, p).Lookup("main"), args, nil)
	require.NoError(t, err, p.Text)
	for _, name := range devices.Names {
		for _, noOpt := range []bool{true, false} {
			if err := compare(t, p, devices.Get(t, name), noOpt, args, results); err != nil {
				return fmt.Errorf("%s, -O0=%v: %w", name, noOpt, err)
			}
		}
	}
	return nil
}

func compare(t *testing.T, p *randprog.Program, device *driver.Device, noOpt bool, wantArgs, wantResults []*array.Array) error {
	compiled, err := compiler.Compile(parse(t, p), compiler.Options{Target: device.Target(), NoOpt: noOpt, Verify: true})
	if err != nil {
		return err
	}
	exe, err := device.Load(compiled)
	if err != nil {
		return err
	}
	defer exe.Close()
	args := p.Inputs()
	results, err := exe.Call(t.Context(), args, nil)
	if err != nil {
		return err
	}
	require.Len(t, results, len(wantResults))
	for i, want := range wantResults {
		if err := array.Compare(results[i], want, p.Tolerances[i]); err != nil {
			return fmt.Errorf("result %d: %w", i, err)
		}
	}
	for i, want := range wantArgs {
		if err := array.Compare(args[i], want, array.Tolerance{}); err != nil {
			return fmt.Errorf("argument %d: %w", i, err)
		}
	}
	return nil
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

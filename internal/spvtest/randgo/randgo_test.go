package randgo_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/driver/vulkan"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/randgo"
	"github.com/spvgen/spvgen/spvgentest"
)

var (
	first = flag.Uint64("first", 0, "the first seed")
	seeds = flag.Uint64("seeds", 50, "how many seeds to try")
	only  = flag.String("device", "go,swiftshader,lavapipe", "the devices to try, of which one may be the sanitizer")
	keep  = flag.String("keep", "", "a directory for the programs that fail")
	cut   = flag.Bool("cut", true, "cut down the programs that fail")
)

func TestProgramsDrawTheHardCases(t *testing.T) {
	var all strings.Builder
	for seed := range uint64(300) {
		source := randgo.Generate(seed).Source("")
		require.Equal(t, source, randgo.Generate(seed).Source(""))
		all.WriteString(source)
	}
	for _, text := range []string{
		"fallthrough", "goto L", "continue L", "break L", "panic(", "copy(", "clear(", "...", "[T gpu.Integer]", ":= func(", "complex128", "uintptr",
		"(-9223372036854775808)", "(2147483647)", "[260]", "gpu.For3", "gpu.Reduce", "gpu.AtomicXor", "at.Barrier", "gpu.Shuffle", "bits.Mul64",
	} {
		assert.True(t, strings.Contains(all.String(), text), text)
	}
}

func TestDevicesAgreeWithGo(t *testing.T) {
	const batchSize = 200
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	var all []device
	for name := range strings.SplitSeq(*only, ",") {
		if name == soft.Name || name == sanitizer {
			all = append(all, device{name, devices.Soft(t, soft.Options{Sanitize: name == sanitizer})})
		} else {
			all = append(all, device{name, spvgentest.Open(t, name, vulkan.Options{})})
			defer func(d device) { assert.NoError(t, d.Close()) }(all[len(all)-1])
		}
	}
	w, counts := newWorkspace(t), map[string]int{}
	for start, end := *first, *first+*seeds; start < end; start += batchSize {
		var programs []*randgo.Program
		for seed := start; seed < min(start+batchSize, end); seed++ {
			programs = append(programs, randgo.Generate(seed))
		}
		for _, want := range w.trials(t, programs) {
			for _, outcome := range want.want {
				if counts["calls"]++; outcome.Panic != "" {
					counts["calls that panic"]++
				}
			}
			t.Run(fmt.Sprint(want.Seed), func(t *testing.T) {
				if f := want.check(t.Context(), all, func(name string) { counts["agree on "+name]++ }); f != nil {
					t.Errorf("%s: %v", f.stage, f.error)
					report(t, w, want, f, all)
				}
			})
		}
		t.Logf("of %d programs: %v", start+uint64(len(programs))-*first, counts)
	}
}

func report(t *testing.T, w workspace, want trial, f *fault, all []device) {
	if *cut {
		want, f = cutDown(t, w, want, f, slices.DeleteFunc(slices.Clone(all), func(d device) bool { return !strings.HasSuffix(f.stage, " on "+d.name) }))
	}
	source := fmt.Sprintf("%s\n/* %s: %v */\n", want.Source(""), f.stage, f.error)
	if *keep == "" {
		t.Log("\n" + source)
		return
	}
	require.NoError(t, os.MkdirAll(*keep, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(*keep, fmt.Sprintf("seed%d.go", want.Seed)), []byte(source), 0o644))
}

// cutDown removes lines for as long as the program fails in the same way.
// A build is dear, so one has all the single cuts, and the next the ever longer runs of those that were harmless.
func cutDown(t *testing.T, w workspace, want trial, f *fault, on []device) (trial, *fault) {
	stillFails := func(smaller trial) *fault {
		if again := smaller.check(t.Context(), on, func(string) {}); again != nil && again.stage == f.stage {
			return again
		}
		return nil
	}
	for {
		cuts := slices.DeleteFunc(want.Cuts(), func(c randgo.Cut) bool { return !want.compiles(t, want.Without(c)) })
		if len(cuts) == 0 {
			return want, f
		}
		var singles, runs []*randgo.Program
		for _, c := range cuts {
			singles = append(singles, want.Without(c))
		}
		var harmless []randgo.Cut
		for i, smaller := range w.trials(t, singles) {
			inside := len(harmless) > 0 && cuts[i][0] < harmless[len(harmless)-1][1]
			if run := want.Without(append(harmless, cuts[i])...); !inside && want.compiles(t, run) && stillFails(smaller) != nil {
				harmless, runs = append(harmless, cuts[i]), append(runs, run)
			}
		}
		if len(runs) == 0 {
			return want, f
		}
		for i, smaller := range slices.Backward(w.trials(t, runs)) {
			if again := stillFails(smaller); again != nil {
				want, f = smaller, again
				break
			} else if i == 0 { // it does not fail every time
				return want, f
			}
		}
	}
}

// Import gives the packages that the kernel's own has.
func (want trial) Import(path string) (*types.Package, error) {
	imports := want.kernel.Func.Pkg().Imports()
	return imports[slices.IndexFunc(imports, func(p *types.Package) bool { return p.Path() == path })], nil
}

func (want trial) compiles(t *testing.T, p *randgo.Program) bool {
	set := token.NewFileSet()
	var files []*ast.File
	for _, source := range []string{read(t, "testdata/prelude.go"), p.Source("")} {
		file, err := parser.ParseFile(set, "", source, 0)
		if err != nil {
			return false
		}
		files = append(files, file)
	}
	_, err := (&types.Config{Importer: want}).Check("kernels", set, files, nil)
	return err == nil
}

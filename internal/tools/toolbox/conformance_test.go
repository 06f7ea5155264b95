package toolbox_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/conformance"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/internal/tools/toolbox"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var (
	thorough = flag.Bool("thorough", false, "compile and run the output of every pass, not only of those for devices")
	large    = flag.Bool("large", false, "also take the models and the large cases, which takes minutes")
	keep     = flag.String("keep", "", "write each new output to this `folder`, for other judges")
)

const (
	buffers  = "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map},"
	generics = "linalg-generalize-named-ops,"
	tiled    = "linalg-tile{tile-sizes=3,2,5,2,2,2,2},"
	parallel = buffers + "convert-linalg-to-parallel-loops,"
	mapped   = parallel + "gpu-map-parallel-loops,"
	launched = mapped + "convert-parallel-loops-to-gpu,"
	outlined = launched + "gpu-kernel-outlining,"
)

// row is a pass, the passes that make its input, and the sign of its work.
type row struct {
	name, before, pass string
	// removes, if set, picks ops of which none may be left. Otherwise a module that changes must gain an op that adds picks.
	removes, adds func(op *ir.Op) bool
	// device has the output compiled and run, and not interpreted.
	device bool
}

func named(names ...string) func(*ir.Op) bool {
	return func(op *ir.Op) bool {
		return slices.Contains(names, op.Name()) || slices.Contains(names, op.Def.Dialect())
	}
}

func structuredOnBuffers(op *ir.Op) bool {
	_, ok := linalg.AsStructured(op)
	return ok && op.NumResults() == 0
}

func namedStructured(op *ir.Op) bool {
	_, ok := linalg.AsStructured(op)
	return ok && !op.Is(linalg.Generic)
}

func makesTensor(op *ir.Op) bool {
	return slices.ContainsFunc(ir.TypesOf(op.Results()), (*ir.Type).IsTensor) && !named("bufferization.to_tensor", "func.call")(op)
}

func unmapped(op *ir.Op) bool { return op.Name() == "scf.parallel" && op.Attr("mapping") == nil }

func rows() []row {
	loop, cut := named("scf.for", "scf.parallel", "scf.forall"), named("tensor.extract_slice", "memref.subview")
	return []row{
		{name: "canonicalize", pass: "canonicalize"},
		{name: "cse", pass: "cse"},
		{name: "cse-loops", before: parallel, pass: "cse"},
		{name: "inline", pass: "inline", removes: named("func.call")},
		{name: "licm", pass: "loop-invariant-code-motion"},
		{name: "licm-loops", before: parallel, pass: "loop-invariant-code-motion"},
		{name: "generalize", pass: generics, removes: namedStructured},
		{name: "decompose", pass: "linalg-decompose", removes: named("linalg.softmax", "linalg.pack", "linalg.unpack")},
		{name: "fuse", before: generics, pass: "linalg-fuse-elementwise-ops"},
		{name: "unit", before: generics, pass: "linalg-fold-unit-extent-dims"},
		{name: "unit-buffers", before: generics + buffers, pass: "linalg-fold-unit-extent-dims"},
		{name: "unit-slices", before: generics + "linalg-tile{tile-sizes=1},", pass: "linalg-fold-unit-extent-dims{use-rank-reducing-slices}", adds: cut},
		{name: "bufferize", pass: buffers, removes: makesTensor},
		{name: "bufferize-bodies", pass: "one-shot-bufferize", removes: makesTensor},
		{name: "loops", before: buffers, pass: "convert-linalg-to-loops", removes: structuredOnBuffers},
		{name: "parallel-loops", before: buffers, pass: "convert-linalg-to-parallel-loops", removes: structuredOnBuffers},
		{name: "affine-loops", before: buffers, pass: "convert-linalg-to-affine-loops", removes: structuredOnBuffers},
		{name: "affine-parallelize", before: buffers + "convert-linalg-to-affine-loops,",
			pass: "affine-parallelize{parallel-reductions}", adds: named("affine.parallel")},
		{name: "lower-affine", before: buffers + "convert-linalg-to-affine-loops,affine-parallelize,", pass: "lower-affine", removes: named("affine")},
		{name: "raise", before: buffers + "convert-linalg-to-loops,", pass: "raise-scf-to-affine", adds: named("affine")},
		{name: "raise-tiles", before: buffers + tiled + "convert-linalg-to-parallel-loops,", pass: "raise-scf-to-affine", adds: named("affine")},
		{name: "loop-tiling", before: parallel, pass: "scf-parallel-loop-tiling{parallel-loop-tile-sizes=4,3}", adds: loop},
		{name: "loop-tiling-guard", before: parallel, pass: "scf-parallel-loop-tiling{parallel-loop-tile-sizes=4,3 no-min-max-bounds}", adds: loop},
		{name: "peel", before: tiled, pass: "scf-for-loop-peeling"},
		{name: "peel-front", before: "linalg-tile{tile-sizes=3},", pass: "scf-for-loop-peeling{peel-front}"},
		{name: "tile", pass: tiled, adds: loop},
		{name: "tile-twice", before: "linalg-tile{tile-sizes=8,8 loop-type=parallel},", pass: "linalg-tile{tile-sizes=3,0,4 interchange=2,0}", adds: loop},
		{name: "tile-buffers", before: buffers, pass: "linalg-tile{tile-sizes=3,2,5,2 loop-type=parallel}", adds: loop},
		{name: "tile-fuse", pass: "linalg-tile-and-fuse{tile-sizes=3,5,4}", adds: loop},
		{name: "tile-fuse-forall", pass: "linalg-tile-and-fuse{tile-sizes=3,5 loop-type=parallel}", adds: loop},
		{name: "tile-fuse-buffers", before: buffers, pass: "linalg-tile-and-fuse{tile-sizes=3,5,4}", adds: loop},
		{name: "untile", before: generics + buffers + "linalg-tile-and-fuse{tile-sizes=3,1,4}," + tiled + "canonicalize,cse,", pass: "linalg-untile"},
		{name: "promote", before: tiled, pass: "linalg-promote", adds: named("bufferization.alloc_tensor", "memref.copy")},
		{name: "promote-buffers", before: buffers + "linalg-tile{tile-sizes=3,2,5 loop-type=parallel},", pass: "linalg-promote", adds: named("memref.copy")},
		{name: "vectorize", pass: "linalg-vectorize", adds: named("vector")},
		{name: "vectorize-buffers", before: buffers + tiled, pass: "linalg-vectorize{vector-size=2}", adds: named("vector")},
		{name: "transfers", pass: "linalg-vectorize{use-transfers}", adds: named("vector")},
		{name: "transfers-bufferize", before: "linalg-vectorize{use-transfers},", pass: buffers, removes: makesTensor},
		{name: "gpu-map", before: parallel, pass: "gpu-map-parallel-loops", removes: unmapped, device: true},
		{name: "gpu-map-nests", before: parallel + "scf-parallel-loop-tiling{parallel-loop-tile-sizes=4,3},",
			pass: "gpu-map-parallel-loops", removes: unmapped, device: true},
		{name: "gpu-launch", before: mapped, pass: "convert-parallel-loops-to-gpu", removes: named("scf.parallel"), device: true},
		{name: "gpu-launch-all", before: parallel + "inline,lift-cf-to-scf,lower-affine,lower-basics,lower-openacc,bufferize,convert-linalg-to-parallel-loops,flatten-memrefs,",
			pass: "convert-parallel-loops-to-gpu{launch-serial-code}", removes: named("scf.parallel"), device: true},
		{name: "gpu-outline", before: launched, pass: "gpu-kernel-outlining", removes: named("gpu.launch"), device: true},
		{name: "gpu-tiles", before: buffers + "linalg-tile{tile-sizes=3,5 loop-type=parallel},convert-parallel-loops-to-gpu,",
			pass: "gpu-kernel-outlining", removes: named("gpu.launch"), device: true},
		{name: "gpu-spirv", before: outlined, pass: "convert-gpu-to-spirv", adds: named("spirv.module"), device: true},
		{name: "scf-spirv", pass: "convert-scf-to-spirv", adds: named("spirv.module"), device: true},
	}
}

func count(root *ir.Op, picks func(*ir.Op) bool) (n int) {
	for op := range root.Walk() {
		if picks(op) {
			n++
		}
	}
	return n
}

// TestConformance gives each pass every case. What it changes must show its work, keep its results, and be valid MLIR.
func TestConformance(t *testing.T) {
	var judged sync.Map
	for _, r := range rows() {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			device := devices.Soft(t, soft.Options{})
			// For a CPU, kernels use an instruction that MLIR's spirv dialect lacks.
			gpu := *device.Target()
			gpu.CPU = false
			var outputs []string
			changed := 0
			conformance.Each(t, "*/*", func(t *testing.T, c conformance.Case) {
				slow := strings.Contains(t.Name(), "/models/") || strings.Contains(t.Name(), "/large_")
				// A script would not find its payload after another pass.
				if c.Directive("expect-error") != "" || strings.Contains(t.Name(), "/transform/") || slow && !*large {
					return
				}
				text := r.apply(t, c, &pass.Context{Target: &gpu, Verify: true})
				if text == "" {
					return
				}
				changed++
				if _, seen := judged.LoadOrStore(text, true); seen {
					return
				}
				outputs = append(outputs, text)
				if *keep != "" {
					name := strings.ReplaceAll(strings.TrimPrefix(t.Name(), "TestConformance/"), "/", ".")
					require.NoError(t, os.WriteFile(filepath.Join(*keep, name+".mlir"), []byte(text), 0o600))
				}
				if !r.device {
					checkInterpreted(t, c, text)
				}
				if r.device || *thorough {
					checkCompiled(t, c, text, device)
				}
			})
			t.Logf("changed %d cases, %d of them to something new", changed, len(outputs))
			assert.Positive(t, changed)
			spvtest.MLIROpt(t, strings.Join(outputs, "\n// -----\n"), "--split-input-file", "-o", os.DevNull)
		})
	}
}

// apply returns the text that the pass makes of a case, or "" if it changes nothing.
func (r row) apply(t *testing.T, c conformance.Case, context *pass.Context) string {
	module := passtest.Parse(t, string(c.Text))
	require.NoError(t, toolbox.Run(context, module, r.before))
	// Dead code goes first, so that its removal does not pass for work.
	if r.adds != nil {
		rewrite.RemoveDead(module)
	}
	input := module.Clone(ir.Mapping{})
	require.NoError(t, toolbox.Run(context, module, r.pass))
	if r.removes != nil {
		assert.Zero(t, count(module, r.removes), "ops are left")
	}
	text := ir.Print(module)
	if text == ir.Print(input) {
		return ""
	}
	if r.adds != nil {
		assert.Greater(t, count(module, r.adds), count(input, r.adds), "no op was added")
	}
	return text
}

func checkInterpreted(t *testing.T, c conformance.Case, text string) {
	args := c.Inputs(t)
	results, err := interp.Run(t.Context(), passtest.Parse(t, text).Lookup("main"), args, nil)
	require.NoError(t, err)
	c.Check(t, args, results)
}

func checkCompiled(t *testing.T, c conformance.Case, text string, device *driver.Device) {
	p, err := compiler.CompileText("out.mlir", []byte(text), compiler.Options{Target: device.Target(), Verify: true})
	require.NoError(t, err)
	exe, err := device.Load(p)
	require.NoError(t, err)
	defer exe.Close()
	args := c.Inputs(t)
	results, err := exe.Call(t.Context(), args...)
	require.NoError(t, err)
	c.Check(t, args, results)
}

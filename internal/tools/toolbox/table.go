package toolbox

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/front/lower/affine"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/internal/tools/tollvm"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/internal/transform/cleanup"
	"github.com/spvgen/spvgen/internal/transform/loops"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// tool is a pass with options.
type tool struct {
	name, help string
	options    []option
	// wholeModule is set if the pass adds or changes symbols, and so cannot be nested.
	wholeModule bool
	// check, if set, refuses settings that the kinds of the options allow.
	check func(s settings) error
	run   runner
}

type runner func(c *pass.Context, op *ir.Op, s settings) error

func simple(run func(op *ir.Op)) runner {
	return configured(func(op *ir.Op, _ settings) { run(op) })
}

func configured(run func(op *ir.Op, s settings)) runner {
	return func(_ *pass.Context, op *ir.Op, s settings) error {
		run(op, s)
		return nil
	}
}

func fallible(run func(op *ir.Op, s settings) error) runner {
	return func(_ *pass.Context, op *ir.Op, s settings) error { return run(op, s) }
}

// ignored describes an option of mlir-opt that changes how a result is reached there, and has nothing to change here.
func ignored(name string, k kind) option { return option{name, k, "", "accepted, with no effect"} }

func generalTools() []tool {
	return []tool{
		{name: "canonicalize", help: "fold constants, sizes and decided control flow; remove what is unused",
			run: simple(func(op *ir.Op) { rewrite.Apply(op, cleanup.Canonical()...) }), options: []option{
				ignored("top-down", flag), ignored("max-iterations", text), ignored("max-num-rewrites", text),
				ignored("region-simplify", "disabled|normal|aggressive"), ignored("test-convergence", flag)}},
		{name: "cse", help: "remove common subexpressions", run: simple(transform.CSE)},
		{name: "resolve-shaped-type-result-dims", help: "ask the op that made a tensor or memref for its sizes",
			run: simple(func(op *ir.Op) { rewrite.Apply(op, simplify.SizePatterns()...) })},
		{name: "inline", help: "inline calls, and drop unused private functions; with --entry, all but that function",
			wholeModule: true, check: checkInline, run: inline, options: []option{
				{"default-pipeline", text, "canonicalize", "the passes to run on each function afterwards"},
				ignored("max-iterations", number)}},
		{name: "loop-invariant-code-motion", help: "hoist arithmetic out of loops", run: simple(simplify.HoistFromAllLoops)},
		{name: "one-shot-bufferize", help: "replace tensors by buffers", wholeModule: true, run: oneShotBufferize, options: []option{
			{"bufferize-function-boundaries", flag, "", "also change the arguments and results of functions"},
			{"function-boundary-type-conversion", "identity-layout-map|infer-layout-map", "", "either gives the identity layout"},
			{"unknown-type-conversion", "identity-layout-map", "", "the only layout at a boundary"},
			ignored("allow-return-allocs-from-loops", flag),
			{"allow-unknown-ops", flag, "", "accepted; an unknown op on tensors is refused all the same"}}},
	}
}

func linalgTools() []tool {
	anchor := option{"anchor-op", text, "", "take only the ops of this name, such as linalg.matmul"}
	tiling := []option{
		{"tile-sizes", numbers, "", "a size for each loop; 0, or none, leaves the loop whole"},
		{"interchange", numbers, "", "the loops from the outermost to the innermost"},
		{"loop-type", "for|parallel", "for", "parallel is scf.parallel on buffers and scf.forall on tensors"},
		anchor,
	}
	return []tool{
		{name: "linalg-decompose", help: "expand softmax, pack and unpack", run: simple(linalg.Decompose)},
		{name: "linalg-generalize-named-ops", help: "turn named ops into generics", run: simple(linalg.Generalize)},
		{name: "linalg-fuse-elementwise-ops", help: "fold generics on tensors into their consumers", run: simple(linalg.FuseElementwise)},
		{name: "linalg-fold-unit-extent-dims", help: "drop the loops and dimensions of size 1 from generics",
			options: []option{{"use-rank-reducing-slices", flag, "", "slice the operands in place of reshaping them"}},
			run:     configured(func(op *ir.Op, s settings) { linalg.FoldUnitDims(op, s.flag("use-rank-reducing-slices")) })},
		{name: "linalg-tile", help: "turn ops into loops over tiles; repeat it for more levels", options: tiling, check: checkTiling,
			run: fallible(func(op *ir.Op, s settings) error { return linalg.Tile(op, tilingOf(s)) })},
		{name: "linalg-tile-and-fuse", help: "tile, and compute the operands of each tile in its loop", options: tiling, check: checkTiling,
			run: fallible(func(op *ir.Op, s settings) error { return linalg.TileAndFuse(op, tilingOf(s)) })},
		{name: "linalg-promote", help: "copy the operands of tiles to dense buffers", run: fallible(promote), options: []option{
			{"operands", numbers, "", "the positions to promote; by default all"},
			{"use-alloca", flag, "", "allocate with memref.alloca"}, anchor}},
		{name: "linalg-vectorize", help: "turn ops into loops over vectors of rank 1",
			options: []option{
				{"vector-size", number, "4", "the most elements in a vector"},
				{"use-transfers", flag, "", "access memory with vector.transfer ops, which also take tensors whole"}},
			check: func(s settings) error { return vectorize(ir.NewModule(ir.Loc{}), s) }, run: fallible(vectorize)},
		{name: "linalg-print-dependences", help: "remark on each op which others it must follow", run: printDependences},
		{name: "convert-linalg-to-loops", help: "lower ops on buffers to scf.for", run: simple(linalg.LowerToLoops)},
		{name: "convert-linalg-to-parallel-loops", help: "lower ops on buffers to scf.parallel and scf.for", run: simple(lowerToParallelLoops)},
		{name: "convert-linalg-to-affine-loops", help: "lower ops on buffers to affine.for", run: simple(linalg.LowerToAffineLoops)},
		{name: "convert-linalg-to-std", help: "lower ops on buffers to library calls", wholeModule: true,
			run: fallible(func(op *ir.Op, _ settings) error { return linalg.LowerToLibraryCalls(op) })},
	}
}

func loopTools() []tool {
	return []tool{
		{name: "affine-parallelize", help: "turn affine.for into affine.parallel where no trip depends on another",
			options: []option{
				{"max-nested", number, "4294967295", "the most parallel loops in one another"},
				{"parallel-reductions", flag, "", "also take loops that accumulate"}},
			run: configured(func(op *ir.Op, s settings) {
				affine.ParallelizeAffine(op, s.number("max-nested"), s.flag("parallel-reductions"))
			})},
		{name: "lower-affine", help: "turn affine ops into scf, arith and memref ops", run: simple(affine.Lower)},
		{name: "raise-scf-to-affine", help: "turn loops, loads, stores and conditions into affine ones where bounds and subscripts allow",
			run: simple(func(op *ir.Op) { affine.Raise(op, true) })},
		{name: "affine-raise-from-memref", help: "the same for loads and stores alone", run: simple(func(op *ir.Op) { affine.Raise(op, false) })},
		{name: "scf-parallel-loop-tiling", help: "tile the innermost parallel loops", check: checkLoopTiling,
			options: []option{
				{"parallel-loop-tile-sizes", numbers, "", "a size for each dimension; the others get 1"},
				{"no-min-max-bounds", flag, "", "keep the inner bounds fixed, and guard the body"}},
			run: configured(func(op *ir.Op, s settings) {
				loops.TileParallel(op, s.numbers("parallel-loop-tile-sizes"), s.flag("no-min-max-bounds"))
			})},
		{name: "scf-for-loop-peeling", help: "split the partial last step off loops",
			options: []option{
				{"peel-front", flag, "", "split off the first trip instead"},
				{"skip-partial", flag, "true", "do not peel inside what was split off"}},
			run: configured(func(op *ir.Op, s settings) { loops.Peel(op, s.flag("peel-front"), s.flag("skip-partial")) })},
	}
}

func gpuTools() []tool {
	narrow := []option{{"use-64bit-index", "false|0", "", "indices always have 32 bits"}}
	return []tool{
		{name: "gpu-map-parallel-loops", help: "map the parallel loops that have no mapping to workgroups and invocations",
			options: []option{{"mapping-policy", "outermost-first|innermost-first", "", "which dimension gets x; without it, single loops are tiled"}},
			run:     mapParallelLoops},
		{name: "convert-parallel-loops-to-gpu", help: "turn parallel loops into gpu.launch", run: launchParallelLoops, options: []option{
			{"launch-serial-code", flag, "", "also launch what the host cannot run, as the compiler does after flatten-memrefs"}}},
		{name: "gpu-kernel-outlining", help: "move the body of each launch into a gpu.func", wholeModule: true, run: outline},
		{name: "convert-gpu-to-spirv", help: "if there are gpu.func kernels, add a spirv.module for each kernel of the program",
			wholeModule: true, options: narrow, run: gpuToSPIRV},
		{name: "convert-scf-to-spirv", help: "add a spirv.module for each kernel of the program, outlined or not",
			wholeModule: true, run: addSPIRV},
		{name: "convert-spirv-to-llvm", help: "replace each spirv.module by functions of the llvm dialect, one for each entry point", wholeModule: true,
			options: []option{
				{"prefix", text, "", "the start of the functions' names"},
				{"kernels-only", flag, "", "drop all else, so that mlir-translate takes the result"}},
			run: fallible(func(op *ir.Op, s settings) error {
				return tollvm.Convert(op, tollvm.Options{Prefix: s["prefix"], KernelsOnly: s.flag("kernels-only")})
			})},
	}
}

// compilerSteps returns the compiler's other passes, which expect what those before them leave.
func compilerSteps(taken []tool) (steps []tool) {
	for _, p := range compiler.Passes() {
		named := func(t tool) bool { return t.name == p.Name }
		if slices.ContainsFunc(taken, named) || slices.ContainsFunc(steps, named) {
			continue
		}
		steps = append(steps, tool{name: p.Name, help: p.Help, wholeModule: true,
			run: func(c *pass.Context, module *ir.Op, _ settings) error { return quietly(c, module, p) }})
	}
	return steps
}

// quietly runs passes as the parts of another.
func quietly(c *pass.Context, module *ir.Op, passes ...pass.Pass) error {
	after, verify := c.After, c.Verify
	defer func() { c.After, c.Verify = after, verify }()
	c.After, c.Verify = nil, false
	return pass.Run(c, module, passes...)
}

func standalone() []tool {
	return slices.Concat(generalTools(), linalgTools(), loopTools(), gpuTools(), scriptTools())
}

func lookup(name string) *tool {
	tools := standalone()
	for _, t := range append(tools, compilerSteps(tools)...) {
		if t.name == name {
			return &t
		}
	}
	return nil
}

// Help lists every pass with its options.
func Help() string {
	var help strings.Builder
	list := func(title string, tools []tool) {
		fmt.Fprintf(&help, "\n%s:\n", title)
		for _, t := range tools {
			fmt.Fprintf(&help, "  --%-34s %s\n", t.name, t.help)
			for _, o := range t.options {
				fmt.Fprintf(&help, "      %-32s %s", fmt.Sprintf("%s=<%s>", o.name, o.kind), o.help)
				if o.fallback != "" {
					fmt.Fprintf(&help, " (default %s)", o.fallback)
				}
				help.WriteByte('\n')
			}
		}
	}
	list("Passes", standalone())
	list("The compiler's other steps, in its order; each expects what those before it leave", compilerSteps(standalone()))
	return help.String()
}

package convert

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/scf2spirv"
)

// A kernel has only the low 32 bits of an index. Where the source needs more, widen-index has made it an i64, so a
// constant or a parameter can be cut short. Those that are compared or divided are left to be refused if they do
// not fit: the source's are proved to, and the others count the points of a grid, which has a limit.

// TakesWhole reports whether use depends on more than the low 32 bits of an index.
func TakesWhole(use *ir.Use) bool {
	op := use.Op
	return op.Is(scf.For) && use.Index < 3 || op.Has(ir.Elementwise) && !linear.LowBitsSuffice(op, use.Index)
}

// cutConstants replaces the large index constants of a kernel by their low bits.
func cutConstants(fn *ir.Op) {
	for op := range fn.Walk() {
		if !op.Is(arith.Constant) || op.Result(0).Type() != ir.Index {
			continue
		}
		if n, _ := op.Result(0).ConstantInt(); n != int64(int32(n)) {
			low := arith.Idx(ir.Before(op), int64(int32(n)))
			for use := range op.Result(0).Uses() {
				if !TakesWhole(use) {
					use.Set(low)
				}
			}
			if op.Unused() {
				op.Erase()
			}
		}
	}
}

// mustFitAttr on a kernel lists the arguments that must fit in their 32 bits.
const mustFitAttr = "spvgen.must_fit"

// noteWholeArguments sets [mustFitAttr], before emulation divides addresses too.
func noteWholeArguments(fn *ir.Op) {
	var whole []int64
	for i, arg := range fn.Body(0).Args() {
		if arg.Type() == ir.Index && slices.ContainsFunc(slices.Collect(arg.Uses()), TakesWhole) {
			whole = append(whole, int64(i))
		}
	}
	if fn.SetAttr(mustFitAttr, nil); whole != nil {
		fn.SetAttr(mustFitAttr, ir.Array(ir.I64, whole...))
	}
}

// cutParameters makes k, the kernel of fn, take the low bits of each index that need not be whole.
func cutParameters(k *scf2spirv.Kernel, fn *ir.Op) {
	for i, kind := range k.Params {
		if kind == program.ParamIndex && !slices.Contains(ir.Ints(fn.Attr(mustFitAttr)), int64(k.ParamArgs[i])) {
			k.Params[i] = program.ParamWord
		}
	}
}

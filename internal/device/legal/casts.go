package legal

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/dialect/builtin"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/ir"
)

// Kernel is a gpu.func whose arguments have the types in which the device sees them, and not those of its launches.
// That is no valid IR, so between steps the arguments have their own types, and the body starts with casts:
//
//	gpu.func @k(%bytes: memref<8xi8>, %x: f64) kernel {
//	  %words = builtin.unrealized_conversion_cast %bytes : memref<8xi8> to memref<2xi32>
//	  %low, %high = builtin.unrealized_conversion_cast %x : f64 to i32, i32
type Kernel struct {
	Func *ir.Op
	// HighWords gives the extra argument that holds the upper half of a 64-bit one.
	HighWords map[*ir.Value]*ir.Value
}

// Open turns the casts at the start of fn into arguments.
func Open(fn *ir.Op) Kernel {
	k, body := Kernel{fn, map[*ir.Value]*ir.Value{}}, fn.Body(0)
	for cast := body.First(); castsArgument(cast); cast = body.First() {
		arg := cast.Arg(0)
		arg.SetType(cast.Result(0).Type())
		if cast.NumResults() == 1 {
			cast.ReplaceWith(arg)
		} else {
			k.HighWords[arg] = body.AddArg(ir.I32)
			cast.ReplaceWith(arg, k.HighWords[arg])
		}
	}
	return k
}

func castsArgument(op *ir.Op) bool {
	return op.Is(builtin.UnrealizedConversionCast) && op.NumArgs() == 1 && op.Arg(0).OnlyUse() != nil &&
		op.NumResults() >= 1 && op.NumResults() <= 2
}

// Close undoes [Open].
func (k Kernel) Close() {
	body := k.Func.Body(0)
	b := ir.AtStart(body, k.Func.Loc)
	for i, declared := range gpu.FuncType(k.Func).Inputs() {
		arg := body.Arg(i)
		if arg.Type() == declared {
			continue
		}
		cast := b.New(builtin.UnrealizedConversionCast, []*ir.Type{arg.Type()})
		arg.ReplaceUses(cast.Result(0))
		arg.SetType(declared)
		cast.AddArgs(arg)
		if high := k.HighWords[arg]; high != nil {
			cast.AddResults(ir.I32)
			high.ReplaceUses(cast.Result(1))
			body.RemoveArg(high.Index())
		}
	}
}

// castMatrixElements keeps valid the matrices that are filled with a narrow value, which is now held in a word.
func castMatrixElements(fn *ir.Op) {
	for op := range fn.Walk() {
		if op.Is(gpu.SubgroupMmaConstantMatrix) {
			if elem := gpu.MatrixOf(op.Result(0)).Elem; elem != op.Arg(0).Type() {
				op.SetArg(0, ir.Before(op).Value(builtin.UnrealizedConversionCast, elem, op.Arg(0)))
			}
		}
	}
}

// passAsWords turns each scalar argument of an emulated type into one or two i32.
func (k Kernel) passAsWords() {
	body := k.Func.Body(0)
	for _, arg := range body.Args() {
		t := arg.Type()
		if !t.IsScalar() || t == ir.Index || t.Width() == 32 || arg.Unused() {
			continue
		}
		uses := slices.Collect(arg.Uses())
		arg.SetType(ir.I32)
		b := formula.In(k.Func)
		b.Before(body.First())
		bits := b.Of(arg)
		if t.Width() > 32 {
			k.HighWords[arg] = body.AddArg(ir.I32)
			bits = formula.Join(bits, b.Of(k.HighWords[arg]))
		}
		value := bits.Unsigned(ir.IntType(t.Width(), ir.Signless)).As(t)
		for _, use := range uses {
			use.Set(value.Value)
		}
	}
}

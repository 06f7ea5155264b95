package lower

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/shorthand"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/builtin"
	"github.com/spvgen/spvgen/internal/dialect/index"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/ub"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

// Basics removes the ops of package shorthand, the index and ub dialects, signed and unsigned integer types, unrealized casts,
// memref.realloc, dynamic memref.reshape, and the unranked types whose rank a cast shows. Calls should be inlined first.
func Basics(root *ir.Op) error {
	shorthand.Expand(root)
	for op := range root.Walk() {
		switch {
		case index.Twin(op.Def) != nil:
			lowerIndexOp(op)
		case op.Is(ub.Poison):
			op.ReplaceWith(anyValue(ir.Before(op), op.Result(0).Type()))
		}
	}
	makeSignless(root)
	var casts []*ir.Op
	for op := range root.Walk() {
		switch op.Def {
		case builtin.UnrealizedConversionCast:
			casts = append(casts, op)
			resolveCast(op)
		case tensor.Rank, memref.Rank:
			if t := ranked(op.Arg(0)).Type(); !t.IsUnranked() {
				op.ReplaceWith(arith.Idx(ir.Before(op), int64(t.Rank())))
			}
		case tensor.Cast, memref.Cast, tensor.Dim, memref.Dim, memref.Copy, memref.ReinterpretCast, tensor.Reshape, memref.Reshape:
			if err := restoreRanks(op); err != nil {
				return err
			}
			if op.Is(memref.Reshape) && !op.Result(0).Type().IsUnranked() && !op.Result(0).Type().IsStatic() {
				lowerDynamicReshape(op)
			}
		case memref.Realloc:
			lowerRealloc(op)
		}
	}
	for _, op := range slices.Backward(casts) {
		if !op.Unused() {
			return op.Errorf("from %v to %v has no meaning that spvgen knows", ir.TypesOf(op.Args()), ir.TypesOf(op.Results()))
		}
		op.Erase()
	}
	return nil
}

func lowerIndexOp(op *ir.Op) {
	if op.Is(index.Cmp) {
		op.ReplaceWith(arith.Compare(ir.Before(op), index.Predicate(op), op.Arg(0), op.Arg(1)))
		return
	}
	op.Def = index.Twin(op.Def)
}

// anyValue returns some value of type t: zero where there is one.
func anyValue(b *ir.Builder, t *ir.Type) *ir.Value {
	zeros := func(n int) []*ir.Value { return slices.Repeat([]*ir.Value{arith.Idx(b, 0)}, n) }
	switch {
	case t.IsUnranked() || !t.Elem().Part().IsScalar():
		panic(b.Loc.Errorf("a value of type %v cannot be left undefined on some paths", t))
	case t.IsTensor():
		zero := arith.Zero(b, t.Elem())
		return generate(b, t, zeros(shaped.CountDynamic(t.Shape())), func(*ir.Builder) *ir.Value { return zero })[0]
	case t.IsMemRef():
		symbols := 0
		if strides, offset, _ := t.Strides(); t.Layout() != nil {
			symbols = shaped.CountDynamic(append(strides, offset))
		}
		return b.NewGrouped(memref.Alloc, []*ir.Type{t}, zeros(shaped.CountDynamic(t.Shape())), zeros(symbols)).Result(0)
	}
	return arith.Zero(b, t)
}

func makeSignless(root *ir.Op) {
	for op := range root.Walk() {
		// Printing is the one op that looks at the sign.
		if op.Is(vector.Print) && op.NumArgs() == 1 {
			if t := op.Arg(0).Type(); t.Elem().Signedness() == ir.Unsigned {
				widen, wide := arith.ExtUI, ir.I64
				if t.Elem().Width() == 64 {
					widen, wide = arith.IndexCastUI, ir.Index // which prints without a sign
				}
				op.SetArg(0, ir.Before(op).Value(widen, t.WithElem(wide), op.Arg(0)))
			}
		}
	}
	retyping{elem: func(t *ir.Type) *ir.Type {
		if t.IsInt() && t.Signedness() != ir.Signless {
			return ir.IntType(t.Width(), ir.Signless)
		}
		return t
	}}.apply(root)
}

// resolveCast moves the uses of an unrealized cast to what it stands for, if that is clear.
func resolveCast(op *ir.Op) {
	to := ir.TypesOf(op.Results())
	for from := op; from.Is(builtin.UnrealizedConversionCast) && from.NumArgs() > 0; from = from.Arg(0).Op() {
		if slices.Equal(ir.TypesOf(from.Args()), to) {
			for i, v := range op.Results() {
				v.ReplaceUses(from.Arg(i))
			}
			return
		}
		if inner := from.Arg(0).Op(); inner == nil || !slices.Equal(inner.Results(), from.Args()) {
			break
		}
	}
	if op.NumArgs() != 1 || len(to) != 1 {
		return
	}
	var def *ir.OpDef
	switch from, t := op.Arg(0).Type(), to[0]; {
	case from == ir.Index && t.IsInt(), from.IsInt() && t == ir.Index:
		def = arith.IndexCast
	case from.IsTensor() && t.IsTensor() && shaped.Compatible(from, t):
		def = tensor.Cast
	case from.IsMemRef() && t.IsMemRef() && memref.CanCast(from, t):
		def = memref.Cast
	default:
		return
	}
	op.Result(0).ReplaceUses(ir.Before(op).Value(def, to[0], op.Arg(0)))
}

// ranked looks through the casts that took the rank off v.
func ranked(v *ir.Value) *ir.Value {
	for v.Type().IsUnranked() && v.Op().Is(tensor.Cast, memref.Cast) {
		v = v.Op().Arg(0)
	}
	return v
}

func restoreRanks(op *ir.Op) error {
	for i, v := range op.Args() {
		op.SetArg(i, ranked(v))
	}
	if op.Def.Check == nil {
		return nil
	}
	if err := op.Def.Check(op); err != nil {
		return op.Errorf("%v", err)
	}
	return nil
}

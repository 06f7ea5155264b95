package lower

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	mathops "github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// DemoteF64 computes in f32 what module computes in f64. Callers still pass f64 arrays. The functions take
// those as i64 and convert them with integer ops, which a device without f64 can run.
// It needs inlined calls, structured control flow, and scalar arithmetic.
func DemoteF64(module *ir.Op) {
	before := map[*ir.Op]*ir.Type{}
	var bitcasts, clocks []*ir.Op
	for op := range module.Walk() {
		switch {
		case op.Is(funcs.Func):
			before[op] = funcs.Type(op)
		case op.Is(arith.Bitcast) && (op.Arg(0).Type() == ir.F64) != (op.Result(0).Type() == ir.F64):
			bitcasts = append(bitcasts, op)
		case op.Is(funcs.Call) && op.NumResults() == 1 && op.Result(0).Type() == ir.F64:
			clocks = append(clocks, op)
		}
	}
	retyping{
		elem: func(t *ir.Type) *ir.Type {
			if t == ir.F64 {
				return ir.F32
			}
			return t
		},
		bits: func(bits uint64) uint64 { return ir.F32.FloatBits(math.Float64frombits(bits)) },
	}.apply(module)
	for _, op := range bitcasts {
		op.ReplaceWith(convertScalar(ir.Before(op), op.Arg(0)))
	}
	for op := range module.Walk() {
		switch {
		case op.Is(arith.ExtF, arith.TruncF) && op.Arg(0).Type() == op.Result(0).Type():
			op.ReplaceWith(op.Arg(0))
		case op.Is(funcs.Func) && op.Body(0) != nil:
			demoteBoundary(op, before[op])
		}
	}
	// The host reads its clock in f64.
	for _, call := range clocks {
		result := call.Result(0)
		uses := slices.Collect(result.Uses())
		result.SetType(ir.F64)
		narrow := ir.After(call).Value(arith.TruncF, ir.F32, result)
		for _, use := range uses {
			use.Set(narrow)
		}
		callee := funcs.Callee(call)
		callee.SetAttr("function_type", ir.FuncType(funcs.Type(callee).Inputs(), []*ir.Type{ir.F64}))
	}
}

func demoteBoundary(fn *ir.Op, before *ir.Type) {
	body := fn.Body(0)
	end := body.Last()
	entering, leaving := ir.AtStart(body, fn.Loc), ir.Before(end)
	for i, arg := range body.Args() {
		t := arg.Type()
		if before.Inputs()[i].Elem() != ir.F64 {
			continue
		}
		uses := slices.Collect(arg.Uses())
		arg.SetType(t.WithElem(ir.I64))
		inner := convertAll(entering, arg, ir.F32)
		if t.IsMemRef() {
			writeBack(leaving, inner, arg)
		}
		if inner.Type() != t {
			if !memref.CanCast(inner.Type(), t) {
				panic(fn.Errorf("takes a %v, whose layout keeps it from being demoted to f32", before.Inputs()[i]))
			}
			inner = entering.Value(memref.Cast, t, inner)
		}
		for _, use := range uses {
			use.Set(inner)
		}
	}
	for i, v := range end.Args() {
		if before.Outputs()[i].Elem() == ir.F64 {
			end.SetArg(i, convertAll(leaving, v, ir.I64))
		}
	}
	funcs.UpdateType(fn)
}

// convertAll applies convertScalar to a scalar, or to the elements of a tensor or memref.
func convertAll(b *ir.Builder, v *ir.Value, elem *ir.Type) *ir.Value {
	t := v.Type()
	convert := func(b *ir.Builder, elems []*ir.Value) *ir.Value { return convertScalar(b, elems[0]) }
	if t.IsUnranked() || t.IsVector() {
		panic(b.Loc.Errorf("an argument or result like %v cannot be demoted to f32", t.WithElem(ir.F64)))
	}
	sizes := build.DynamicSizes(t, func(dim int) *ir.Value { return shaped.SizeOf(b, v, dim) })
	switch {
	case t.IsTensor():
		return build.Elementwise(b, []*ir.Value{v}, tensor.NewEmpty(b, t.WithElem(elem), sizes...), convert).Result(0)
	case t.IsMemRef():
		out := memref.NewAlloc(b, t.WithLayout(nil).WithElem(elem), sizes...)
		build.Elementwise(b, []*ir.Value{v}, out, convert)
		return out
	}
	return convertScalar(b, v)
}

// writeBack updates the elements of arg that changed in inner. The others keep their full precision.
func writeBack(b *ir.Builder, inner, arg *ir.Value) {
	build.Elementwise(b, []*ir.Value{inner, arg}, arg, func(b *ir.Builder, elems []*ir.Value) *ir.Value {
		now := b.Value(arith.Bitcast, ir.I32, elems[0])
		same := arith.Compare(b, arith.EQ, now, narrowBits(b, elems[1]))
		return arith.Choose(b, same, elems[1], widenBits(b, now))
	})
}

// convertScalar turns the bits of an f64 into an f32, or the reverse.
func convertScalar(b *ir.Builder, v *ir.Value) *ir.Value {
	if v.Type() == ir.F32 {
		return widenBits(b, b.Value(arith.Bitcast, ir.I32, v))
	}
	return b.Value(arith.Bitcast, ir.F32, narrowBits(b, v))
}

// words emits i32 arithmetic with a constant right operand.
type words struct{ *ir.Builder }

func (w words) int(n int64) *ir.Value { return arith.Int(w.Builder, ir.I32, n) }

func (w words) op(def *ir.OpDef, x, y *ir.Value) *ir.Value { return arith.Binary(w.Builder, def, x, y) }

func (w words) by(def *ir.OpDef, x *ir.Value, n int64) *ir.Value { return w.op(def, x, w.int(n)) }

// where returns then if x compares so with n, and else otherwise.
func (w words) where(x *ir.Value, p arith.Predicate, n int64, then, otherwise *ir.Value) *ir.Value {
	return arith.Choose(w.Builder, arith.Compare(w.Builder, p, x, w.int(n)), then, otherwise)
}

// biasDifference is the exponent bias of f64 less that of f32.
const biasDifference = 1023 - 127

// narrowBits rounds an f64 to the nearest f32, ties to even. Both are given as bits.
func narrowBits(b *ir.Builder, x *ir.Value) *ir.Value {
	w := words{b}
	low := b.Value(arith.TruncI, ir.I32, x)
	high := b.Value(arith.TruncI, ir.I32, arith.Binary(b, arith.ShRUI, x, arith.Int(b, ir.I64, 32)))
	exponent := w.by(arith.SubI, w.by(arith.AndI, w.by(arith.ShRUI, high, 20), 0x7FF), biasDifference)
	// The fraction keeps three bits beyond those of f32; the last says whether any further one is set.
	fraction := w.op(arith.OrI, w.by(arith.ShLI, w.by(arith.AndI, high, 0xFFFFF), 6), w.by(arith.ShRUI, low, 26))
	fraction = w.op(arith.OrI, fraction, w.by(arith.MinUI, w.by(arith.AndI, low, 1<<26-1), 1))
	significand := w.by(arith.OrI, fraction, 1<<26)
	shift := w.by(arith.MinSI, w.by(arith.MaxSI, w.op(arith.SubI, w.int(4), exponent), 3), 30)
	odd := w.by(arith.AndI, w.op(arith.ShRUI, significand, shift), 1)
	belowHalf := w.by(arith.SubI, w.op(arith.ShLI, w.int(1), w.by(arith.SubI, shift, 1)), 1)
	rounded := w.op(arith.ShRUI, w.op(arith.AddI, significand, w.op(arith.AddI, belowHalf, odd)), shift)
	// The leading one of a normal number, and any carry, add to the exponent field.
	bits := w.op(arith.AddI, w.by(arith.ShLI, w.by(arith.SubI, w.by(arith.MaxSI, exponent, 1), 1), 23), rounded)
	infinity := w.int(0x7F800000)
	bits = w.where(exponent, arith.SGE, 255, infinity, bits)
	bits = w.where(exponent, arith.EQ, 0x7FF-biasDifference, w.where(fraction, arith.EQ, 0, infinity, w.int(0x7FC00000)), bits)
	return w.op(arith.OrI, bits, w.by(arith.AndI, high, math.MinInt32))
}

// widenBits returns the bits of the f64 that equals the f32 with the given bits.
func widenBits(b *ir.Builder, x *ir.Value) *ir.Value {
	w := words{b}
	magnitude := w.by(arith.AndI, x, math.MaxInt32)
	field := w.by(arith.ShRUI, magnitude, 23)
	// A subnormal f32 is a normal f64: its leading one moves up.
	shift := w.by(arith.MaxSI, w.by(arith.SubI, b.Value(mathops.CountLeadingZeros, ir.I32, magnitude), 8), 0)
	fraction := w.by(arith.AndI, w.op(arith.ShLI, magnitude, shift), 1<<23-1)
	exponent := w.by(arith.AddI, w.op(arith.SubI, w.by(arith.MaxSI, field, 1), shift), biasDifference)
	exponent = w.where(field, arith.EQ, 255, w.int(0x7FF), w.where(magnitude, arith.EQ, 0, w.int(0), exponent))
	high := w.op(arith.OrI, w.by(arith.ShLI, exponent, 20), w.by(arith.ShRUI, fraction, 3))
	high = w.op(arith.OrI, high, w.by(arith.AndI, x, math.MinInt32))
	upper := arith.Binary(b, arith.ShLI, b.Value(arith.ExtUI, ir.I64, high), arith.Int(b, ir.I64, 32))
	return arith.Binary(b, arith.OrI, upper, b.Value(arith.ExtUI, ir.I64, w.by(arith.ShLI, fraction, 29)))
}

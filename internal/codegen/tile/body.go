package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/mathlib"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// body is what a stage computes at one point, in the form that suits the schedule.
type body struct {
	// The excerpt takes the operands, then the inputs that are gathered, then the sums if it updates them.
	*linalg.Structured
	operands []operand
	// factors are those that panels hold, if the stage is computed in blocks.
	factors []operand
	// gathered lists the inputs that have no linear address.
	gathered []int
	// termwise is set if it yields the terms of its reduction, not the running values.
	termwise bool
}

// operand has the excerpt that decodes it from its sources, or nil.
type operand struct {
	*kernel.Operand
	decoder *linalg.Structured
}

func (e *emitter) body(stage *kernel.Stage) *body {
	b := &body{termwise: e.termwise(stage)}
	var given []*ir.Value
	for _, o := range e.k.Operands(stage) {
		b.operands, given = append(b.operands, operand{o, decoder(stage, o)}), append(given, o.Value)
	}
	for i, v := range stage.Inputs {
		if stage.Operands[i] == nil && v.Type().IsMemRef() && stage.Reads(i) {
			b.gathered, given = append(b.gathered, i), append(given, stage.Body().Arg(i))
		}
	}
	results := stage.Body().Last().Args()
	if b.termwise {
		results = stage.Combiner.Terms
	} else if stage.Reduces {
		given = append(given, stage.Body().Args()[len(stage.Inputs):]...)
	}
	if online := e.s.Online(e.k); online != nil {
		b.Structured = online.Excerpt(stage, given, results)
		e.shrinkTerms(b, stage, online)
	} else {
		b.Structured = stage.Excerpt(given, results, true)
	}
	for op := range b.Body().Ops() {
		if op.Is(arith.AddF) && op.Result(0).Type() == ir.F32 {
			i := slices.Index(b.Body().Last().Args(), op.Result(0))
			contract(op, i >= 0 && !b.termwise && stage.Combiner != nil && stage.Combiner.Ops[i] == arith.AddF)
		}
	}
	return b
}

func decoder(stage *kernel.Stage, o *kernel.Operand) *linalg.Structured {
	if len(o.Decoder) == 0 {
		return nil
	}
	var elements []*ir.Value
	for _, a := range o.Sources {
		elements = append(elements, a.Element)
	}
	return stage.Excerpt(elements, []*ir.Value{o.Value}, false)
}

func (b *body) erase() {
	b.Op.Erase()
	for _, o := range slices.Concat(b.operands, b.factors) {
		if o.decoder != nil {
			o.decoder.Op.Erase()
		}
	}
}

// termwise reports whether the terms of a tile are to be combined apart from the body, which is cheapest as a rule.
// A sum of products is left to multiply-adds if the tile has enough sums to keep them from waiting on each other.
func (e *emitter) termwise(stage *kernel.Stage) bool {
	sums := int64(1)
	for _, loop := range e.k.Outer() {
		sums *= e.s.Tile[loop]
	}
	isProduct := func(v *ir.Value) bool { return v.DefinedBy(arith.MulF) != nil }
	return stage.Reduces && stage.Combiner != nil && (sums < schedule.EnoughSums && e.target.CPU || !slices.ContainsFunc(stage.Combiner.Terms, isProduct))
}

// contract makes one multiply-add of add and a product that it takes. That skips a rounding, so add must be
// the sum of a reduction, or both ops must allow it.
func contract(add *ir.Op, isSum bool) {
	for i, v := range add.Args() {
		product := v.DefinedBy(arith.MulF)
		if product == nil || v.OnlyUse() == nil || product.Block() != add.Block() {
			continue
		}
		if isSum || mathlib.Allows(add, "contract") && mathlib.Allows(product, "contract") {
			add.ReplaceWith(multiplyAdd(ir.Before(add), product.Arg(0), product.Arg(1), add.Arg(1-i)))
			product.Erase()
			return
		}
	}
}

func multiplyAdd(b *ir.Builder, x, y, sum *ir.Value) *ir.Value {
	if sum.Type().IsInt() {
		return arith.Binary(b, arith.AddI, sum, arith.Binary(b, arith.MulI, x, y))
	}
	return b.New(math.Fma, []*ir.Type{ir.F32}, x, y, sum).SetAttr("fastmath", ir.DialectAttr{Name: "arith.fastmath", Body: "contract"}).Result(0)
}

// indices returns the values of the op's own loops at a point, as far as the stage needs them.
func indices(stage *kernel.Stage, axes []axis, point []int) []linear.Expr {
	values := make([]linear.Expr, len(stage.Indices))
	for i, index := range stage.Indices {
		if index == nil {
			continue
		}
		values[i] = index.Offset
		for loop, axis := range axes {
			if index.Uses(loop) && len(axis) > 0 {
				values[i] = values[i].Add(axis[point[loop]].at.Scale(index.Strides[loop].C))
			}
		}
	}
	return values
}

// evaluate emits the body at one point, given its operands and the sums that it updates.
func (e *emitter) evaluate(b *ir.Builder, stage *kernel.Stage, operands, sums []*ir.Value, at []linear.Expr) []*ir.Value {
	body, args := e.bodies[stage], slices.Clip(operands)
	for _, i := range body.gathered {
		args = append(args, memref.NewLoad(b, stage.Inputs[i], linear.EmitAll(b, linear.AffineAll(b, stage.Maps[i], at))...))
	}
	return body.Inline(b, append(args, sums...), func(loop int) *ir.Value { return at[loop].Emit(b) })
}

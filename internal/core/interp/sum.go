package interp

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/sum"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
)

// convertFloat changes the bits of a float to those of another type. It leaves anything as it is if the types are the same.
func convertFloat(bits uint64, from, to *ir.Type) uint64 {
	if from == to {
		return bits
	}
	return to.FloatBits(from.FloatValue(bits))
}

// convertCell is convertFloat for a scalar or a vector.
func convertCell(op *ir.Op, c cell, from, to *ir.Type) cell {
	if from == to {
		return c
	}
	convert := func(bits, _, _ uint64) uint64 { return convertFloat(bits, from, to) }
	if c.view != nil {
		return cell{view: mapElements(op, to, convert, [3]*cell{&c, {}, {}})}
	}
	return cell{bits: convert(c.bits, 0, 0)}
}

// inlineNarrowArithmetic inlines the pure functions that return f16 or bf16, since a sum may add or multiply through a call.
func inlineNarrowArithmetic(module *ir.Op) {
	narrow := func(v *ir.Value) bool { return sum.Narrow(v.Type()) }
	for again := true; again; {
		again = false
		for op := range module.Walk() {
			if !op.Is(funcs.Call) || !slices.ContainsFunc(op.Results(), narrow) {
				continue
			}
			// A call is not pure, so no recursive function is taken.
			if blocks := funcs.Callee(op).Region(0).Blocks(); len(blocks) == 1 && pure(blocks[0]) {
				op.ReplaceWith(ir.Before(op).CloneBody(blocks[0], op.Args()...)...)
				again = true
			}
		}
	}
}

func pure(body *ir.Block) bool {
	for op := body.First(); op != body.Last(); op = op.Next() {
		if op.Effects() != ir.Pure {
			return false
		}
	}
	return true
}

// keepInF32 makes the cells of a sum's partial values hold an f32, whatever their type. It comes before the body is compiled.
func (m *machine) keepInF32(s *sum.Sum) {
	if m.sums == nil {
		m.sums = map[*ir.Op]*sum.Sum{}
	}
	for _, op := range s.Steps {
		m.sums[op] = s
	}
}

// productInF32 returns the function that multiplies the values of factors, which is exact for two of f16.
func (m *machine) productInF32(factors []*ir.Value) func() float32 {
	t, cells := factors[0].Type(), m.cells(factors)
	return func() float32 {
		p := 1.0
		for _, c := range cells {
			p *= t.FloatValue(c.bits)
		}
		return float32(p)
	}
}

// addTerm compiles a step of a sum.
func (m *machine) addTerm(op *ir.Op, s *sum.Sum) step {
	partial, factors := op.Arg(op.NumArgs()-1), op.Args()[:2]
	if !op.Is(math.Fma) {
		term := op.Arg(0)
		if s.Partial[term] {
			partial, term = term, partial
		}
		factors = sum.Factors(term, s.Accumulator.Block().Parent())
	}
	sign := 1.0
	if op.Is(arith.SubF) {
		sign = -1
	}
	from, term, result := m.cell(partial), m.productInF32(factors), m.cell(op.Result(0))
	return func() { result.bits = ir.F32.FloatBits(ir.F32.FloatValue(from.bits) + sign*float64(term())) }
}

// loopSum returns the steps for a result of a parallel loop that adds up f16 or bf16. The first takes
// the initial value from the result's cell, the second ends each trip, and the third rounds.
func (m *machine) loopSum(result, term *ir.Value) (begin, add, end step) {
	t, c, value := result.Type(), m.cell(result), m.productInF32(sum.Factors(term, result.Op()))
	var total float32
	return func() { total = float32(t.FloatValue(c.bits)) }, func() { total += value() }, func() { c.bits = t.FloatBits(float64(total)) }
}

// unrounded has, for the places of an output, the f32 sums whose roundings are stored there.
type unrounded struct {
	elem *ir.Type
	sums map[int64]uint64
}

// resume returns the sum at a place. If something else has written there, the sum goes on from what is stored.
func (u *unrounded) resume(place int64, stored uint64) uint64 {
	if whole, ok := u.sums[place]; ok && convertFloat(whole, ir.F32, u.elem) == stored {
		return whole
	}
	return convertFloat(stored, u.elem, ir.F32)
}

// keep notes the sum at a place, and returns what to store.
func (u *unrounded) keep(place int64, whole uint64) uint64 {
	u.sums[place] = whole
	return convertFloat(whole, ir.F32, u.elem)
}

package size

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/ir"
)

// Scope emits sizes into one block, each once. It reuses those of the blocks around it.
type Scope struct {
	Outer *Scope
	*ir.Builder
	// done has the value of each Size and *atom, and the condition of each assertion.
	done map[any]*ir.Value
}

// Enter returns a scope that appends to block. outer may be nil.
func Enter(outer *Scope, block *ir.Block, loc ir.Loc) *Scope {
	return &Scope{outer, ir.AtEnd(block, loc), map[any]*ir.Value{}}
}

func (s *Scope) once(key any, emit func() *ir.Value) *ir.Value {
	for in := s; in != nil; in = in.Outer {
		if v := in.done[key]; v != nil {
			return v
		}
	}
	v := emit()
	s.done[key] = v
	return v
}

// Index returns x as an index.
func (s *Scope) Index(x Size) *ir.Value {
	return s.once(x, func() (total *ir.Value) {
		join := func(def *ir.OpDef, x, y *ir.Value) *ir.Value {
			if x == nil {
				return y
			}
			return arith.Binary(s.Builder, def, x, y)
		}
		if x.sum == nil {
			return arith.Idx(s.Builder, x.c)
		}
		for _, t := range x.terms() {
			var product *ir.Value
			for _, a := range t.atoms {
				v := s.atom(a)
				if v.Type() == ir.I1 {
					v = arith.Choose(s.Builder, v, s.Index(Of(1)), s.Index(Of(0)))
				}
				product = join(arith.MulI, product, v)
			}
			if t.k != 1 || product == nil {
				product = join(arith.MulI, product, s.Index(Of(t.k)))
			}
			total = join(arith.AddI, total, product)
		}
		return total
	})
}

// Truth returns x as an i1.
func (s *Scope) Truth(x Size) *ir.Value {
	if a := x.lone(); a != nil && s.atom(a).Type() == ir.I1 {
		return s.atom(a)
	}
	if a := x.Not().lone(); a != nil && a.op == opLess {
		return arith.Compare(s.Builder, arith.SGE, s.Index(a.args[0]), s.Index(a.args[1]))
	}
	return arith.Compare(s.Builder, arith.NE, s.Index(x), s.Index(Of(0)))
}

// Assert makes a call fail, before any later kernel runs, unless x holds.
func (s *Scope) Assert(x Size, message string) {
	s.once([1]Size{x}, func() *ir.Value { return cf.NewGuard(s.Builder, s.Truth(x), message).Arg(0) })
}

var binary = map[op]*ir.OpDef{opAdd: arith.AddI, opMul: arith.MulI, opFloorDiv: arith.FloorDivSI, opDiv: arith.DivSI, opMin: arith.MinSI, opMax: arith.MaxSI}

func (s *Scope) atom(a *atom) *ir.Value {
	return s.once(a, func() *ir.Value {
		x, y := a.args[0], a.args[1]
		switch a.op {
		case opRead:
			return a.read(s.Builder)
		case opLess:
			return arith.Compare(s.Builder, arith.SLT, s.Index(x), s.Index(y))
		case opEqual:
			return arith.Compare(s.Builder, arith.EQ, s.Index(x), s.Index(y))
		case opSelect:
			return arith.Choose(s.Builder, s.Truth(x), s.Index(y), s.Index(a.args[2]))
		case opBroadcast:
			return s.Index(x.Equal(Of(1)).Select(y, x))
		}
		return arith.Binary(s.Builder, binary[a.op], s.Index(x), s.Index(y))
	})
}

// DependsOn reports whether x reads a value of block.
func (s Size) DependsOn(block *ir.Block) bool {
	seen := map[*atom]bool{}
	var depends func(Size) bool
	depends = func(x Size) bool {
		return slices.ContainsFunc(x.terms(), func(t term) bool {
			return slices.ContainsFunc(t.atoms, func(a *atom) bool {
				fresh := !seen[a]
				seen[a] = true
				return fresh && (a.source != nil && a.source.Block() == block || slices.ContainsFunc(a.args[:], depends))
			})
		})
	}
	return depends(s)
}

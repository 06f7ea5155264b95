package emulate

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// storage says how the elements of a buffer lie in cells, which are what the device accesses.
type storage struct {
	b    *formula.Builder
	t    *target.Target
	root *ir.Value
	elem *ir.Type
	// slot is the integer type that an element fills. A cell holds several slots, or one, or half of one.
	slot, cell *ir.Type
	// words has those of each packed vector that the kernel has loaded, so that storing it takes no repacking.
	words map[*ir.Value][]val
}

func (s *storage) isArgument() bool { return s.root.Op() == nil }
func (s *storage) isPacked() bool   { return s.slot.Width() < s.cell.Width() }
func (s *storage) isSplit() bool    { return s.slot.Width() > s.cell.Width() }

// Memory gives each buffer of fn an element type that t can access, and leaves only the atomics that
// t has, and generic ones on integers. The buffers are arguments and allocations of rank 1, used directly.
func Memory(fn *ir.Op, t *target.Target) {
	b := formula.In(fn)
	roots := slices.Clone(fn.Body(0).Args())
	for op := range fn.Walk() {
		if op.Is(memref.Alloca) {
			roots = append(roots, op.Result(0))
		}
	}
	words := map[*ir.Value][]val{}
	for _, root := range roots {
		if root.Type().IsMemRef() && !root.Unused() {
			s := &storage{b: b, t: t, root: root, elem: root.Type().Elem(), words: words}
			s.rewrite()
		}
	}
}

func (s *storage) rewrite() {
	var accesses []*ir.Op
	for use := range s.root.Uses() {
		accesses = append(accesses, use.Op)
	}
	s.chooseCells(accesses)
	if s.cell != s.elem {
		length := s.root.Type().NumElements()
		if length != ir.Dynamic {
			width := int64(s.cell.Width())
			length = (length*int64(s.slot.Width()) + width - 1) / width
		}
		s.root.SetType(s.root.Type().WithElem(s.cell).WithShape(length))
	}
	for _, op := range accesses {
		s.b.Before(op)
		if isAtomic(op) {
			s.atomic(op)
		} else if s.cell != s.elem || isNarrow(s.elem) && op.Is(vector.Load, vector.Store) {
			s.access(op)
		}
	}
}

func (s *storage) chooseCells(accesses []*ir.Op) {
	bits := 8 * s.elem.Bytes()
	switch {
	case !s.isArgument() && s.elem == ir.Index:
		bits = 32
	case !s.isArgument() && !slices.ContainsFunc(accesses, isMatrixAccess):
		bits = container(s.elem).Width()
	case bits&(bits-1) != 0:
		panic(accesses[0].Errorf("cannot access a buffer of %v, which has %d bytes", s.elem, bits/8))
	}
	s.slot, s.cell = integer(bits), ir.I32
	atomics := slices.ContainsFunc(accesses, isAtomic)
	swaps := slices.ContainsFunc(accesses, func(op *ir.Op) bool { return isAtomic(op) && !hasAtomic(op, s.t) })
	switch {
	case s.elem.IsFloat() && !s.elem.IsNarrowFloat() && !swaps:
		s.cell = s.elem
	case bits < 32 && prefersWords(accesses):
	case bits == 64 && s.t.Int64 && (!atomics || s.t.AtomicInt64 && s.isArgument()),
		bits == 16 && s.t.Storage16 && s.t.Int16 && !atomics,
		bits == 8 && s.t.Storage8 && s.t.Int8 && !atomics:
		s.cell = s.slot
	}
}

// encode returns the slot that holds the element x.
func (s *storage) encode(x val) val {
	switch {
	case s.elem == ir.Index:
		return x.Signed(s.slot)
	case s.elem.IsFloat():
		x = x.Bits()
	}
	return x.Unsigned(s.slot)
}

// decode returns the element at the low end of x.
func (s *storage) decode(x val) val {
	if s.elem.IsFloat() {
		return x.Unsigned(integer(s.elem.Width())).As(s.elem)
	}
	return x.Signed(s.elem)
}

// perCell is 2 or 4 where elements are packed.
func (s *storage) perCell() int { return s.cell.Width() / s.slot.Width() }

func (s *storage) cellOf(index val) val { return index.Shr(s.perCell() / 2) }

// place returns the cell of a packed element, and the position of its lowest bit there.
func (s *storage) place(index val) (cell, shift val) {
	return s.cellOf(index), index.Signed(ir.I32).And(s.perCell() - 1).Mul(s.slot.Width())
}

func (s *storage) loadCell(at val) val { return s.b.Of(memref.NewLoad(s.b.Builder, s.root, at.Value)) }

func (s *storage) storeCell(x, at val) { memref.NewStore(s.b.Builder, x.Value, s.root, at.Value) }

func (s *storage) load(index val) val {
	switch {
	case s.isPacked():
		cell, shift := s.place(index)
		return s.decode(s.loadCell(cell).Shr(shift))
	case s.isSplit():
		first := index.Mul(2)
		return s.decode(formula.Join(s.loadCell(first), s.loadCell(first.Add(1))))
	}
	return s.decode(s.loadCell(index))
}

func (s *storage) store(x, index val) {
	x = s.encode(x)
	switch {
	case s.isPacked():
		// Two atomics leave the neighbours alone. Neither undoes another store of the same value.
		cell, shift := s.place(index)
		bits := x.Unsigned(s.cell).Shl(shift)
		s.update("andi", shift.Like(s.slot.IntBits(-1)).Shl(shift).Not().Or(bits), cell)
		s.update("ori", bits, cell)
	case s.isSplit():
		low, high := x.Halves()
		first := index.Mul(2)
		s.storeCell(low, first)
		s.storeCell(high, first.Add(1))
	default:
		s.storeCell(x, index)
	}
}

// access replaces a load or a store.
func (s *storage) access(op *ir.Op) {
	index := s.b.Of(op.Arg(op.NumArgs() - 1))
	switch op.Def {
	case memref.Load:
		op.ReplaceWith(s.load(index).Value)
	case memref.Store:
		s.store(s.b.Of(op.Arg(0)), index)
		op.Erase()
	case vector.Load:
		op.ReplaceWith(s.loadVector(op, index))
	case gpu.SubgroupMmaLoadMatrix, gpu.SubgroupMmaStoreMatrix:
		s.matrixAccess(op, index)
	case vector.Store:
		s.storeVector(op, index)
		op.Erase()
	default:
		panic(unsupported(op))
	}
}

// coversCells reports whether a vector access to n packed elements spans whole cells.
func (s *storage) coversCells(op *ir.Op, n int) bool {
	return s.isPacked() && n%s.perCell() == 0 && op.IntAttr("alignment") >= int64(s.cell.Bytes())
}

func (s *storage) loadVector(op *ir.Op, index val) *ir.Value {
	elements := make([]*ir.Value, op.Result(0).Type().NumElements())
	var words []val
	if s.coversCells(op, len(elements)) {
		words = s.loadWords(op, index, len(elements))
	}
	for i := range elements {
		if words == nil {
			elements[i] = s.load(index.Add(i)).Value
		} else {
			elements[i] = s.decode(words[i/s.perCell()].Shr(i % s.perCell() * s.slot.Width())).Value
		}
	}
	v := vector.NewFromElements(s.b.Builder, elements...)
	s.words[v] = words
	return v
}

func (s *storage) storeVector(op *ir.Op, index val) {
	v := op.Arg(0)
	n := int(v.Type().NumElements())
	if !s.coversCells(op, n) {
		for i := range n {
			s.store(s.element(v, i), index.Add(i))
		}
		return
	}
	words := s.words[v]
	for i := len(words) * s.perCell(); i < n; i += s.perCell() {
		word := s.b.Const(s.cell, 0)
		for j := range s.perCell() {
			word = s.encode(s.element(v, i+j)).Unsigned(s.cell).Shl(j * s.slot.Width()).Or(word)
		}
		words = append(words, word)
	}
	s.storeWords(op, index, words)
}

func (s *storage) element(v *ir.Value, i int) val {
	if dense, ok := v.Constant().(*ir.DenseAttr); ok {
		return s.b.Const(s.elem, dense.At(i).Bits)
	}
	return s.b.Of(vector.NewExtract(s.b.Builder, v, i))
}

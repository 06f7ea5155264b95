package vector

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

const (
	permutationMap = "permutation_map"
	inBounds       = "in_bounds"
)

// TransferRead is vector.transfer_read, which reads a block of a memref or tensor, with padding outside it; see [Transfer].
var TransferRead = ir.Define(ir.OpDef{
	Name:     "vector.transfer_read",
	Operands: "base:shaped indices:index... padding:elem(base) mask:vector?",
	Results:  "vector:vector",
	Traits:   ir.ReadOnly,
	Props:    []string{permutationMap, inBounds},
	Parse: func(p *ir.Parser, op *ir.Op) {
		base, indices := p.Ref(), parseIndices(p)
		p.Expect(",")
		padding := p.Ref()
		mask, t, vector := parseTransferEnd(p, op, 0)
		op.SetGroups([]*ir.Value{p.Resolve(base, t)}, indices, []*ir.Value{p.Resolve(padding, t.Elem())}, mask)
		op.AddResults(vector)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v[%v], %v", op.Arg(0), op.Group("indices"), op.Group("padding"))
		printTransferEnd(p, op, op.Arg(0), op.Result(0))
	},
	Check: checkTransfer,
})

// TransferWrite is vector.transfer_write, which skips the elements outside its base. It has a result if that is a tensor.
var TransferWrite = ir.Define(ir.OpDef{
	Name:     "vector.transfer_write",
	Operands: "valueToStore:vector base:shaped indices:index... mask:vector?",
	Results:  "result:same(base)?",
	Traits:   ir.ViaMemRefs,
	Props:    []string{permutationMap, inBounds},
	Parse: func(p *ir.Parser, op *ir.Op) {
		value := p.Ref()
		p.Expect(",")
		base, indices := p.Ref(), parseIndices(p)
		mask, t, vector := parseTransferEnd(p, op, 1)
		op.SetGroups([]*ir.Value{p.Resolve(value, vector)}, []*ir.Value{p.Resolve(base, t)}, indices, mask)
		if t.IsTensor() {
			op.AddResults(t)
		}
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v, %v[%v]", op.Arg(0), op.Arg(1), op.Group("indices"))
		printTransferEnd(p, op, op.Arg(0), op.Arg(1))
	},
	Check: func(op *ir.Op) error {
		if err := checkTransfer(op); err != nil {
			return err
		}
		if slices.Contains(TransferOf(op).Dims, Repeated) {
			return errors.New("cannot have a constant in its permutation_map")
		}
		return checkWriteResult(op)
	},
})

// Repeated marks a dimension of a transferred vector along which all elements are the same.
const Repeated = -1

// Transfer describes the leading dimensions of a transferred vector: all but those that an element of the base has itself.
type Transfer struct {
	Shape []int64
	// Dims has the dimension of the base along which each runs, or [Repeated].
	Dims []int
	// InBounds tells those that are promised to stay inside the base.
	InBounds []bool
}

// TransferOf describes a vector.transfer_read or vector.transfer_write.
func TransferOf(op *ir.Op) (t Transfer) {
	vector, promised := Transferred(op), ir.Ints(op.Attr(inBounds))
	for i, e := range op.Attr(permutationMap).(*ir.AffineMap).Results {
		d, ok := e.AsDim()
		if !ok {
			d = Repeated
		}
		t.Shape, t.Dims = append(t.Shape, vector.Shape()[i]), append(t.Dims, d)
		t.InBounds = append(t.InBounds, !ok || i < len(promised) && promised[i] != 0)
	}
	return t
}

// Reach returns how many elements a transfer covers in each dimension of its base.
func Reach(op *ir.Op) []int64 {
	t, sizes := TransferOf(op), slices.Repeat([]int64{1}, len(op.Group("indices")))
	for i, dim := range t.Dims {
		if dim != Repeated {
			sizes[dim] = t.Shape[i]
		}
	}
	return sizes
}

// Transferred returns the type of the vector that a transfer reads or writes.
func Transferred(op *ir.Op) *ir.Type {
	if t := op.Arg(0).Type(); t.IsVector() {
		return t
	}
	return op.Result(0).Type()
}

// MaskDims returns the dimension of the vector for each one of the mask, which is in the order of the base.
func (t Transfer) MaskDims() (dims []int) {
	for i, d := range t.Dims {
		if d != Repeated {
			dims = append(dims, i)
		}
	}
	slices.SortFunc(dims, func(i, j int) int { return t.Dims[i] - t.Dims[j] })
	return dims
}

// MaskType returns the type of the transfer's mask, which has one element if it has no [Transfer.MaskDims].
func (t Transfer) MaskType() *ir.Type {
	var shape []int64
	for _, i := range t.MaskDims() {
		shape = append(shape, t.Shape[i])
	}
	if shape == nil {
		shape = []int64{1}
	}
	return ir.VectorType(ir.I1, shape...)
}

// minorIdentity is the map that a transfer has by default.
func minorIdentity(base, vector *ir.Type) *ir.AffineMap {
	if base.Rank() == 0 && slices.Equal(vector.Shape(), []int64{1}) {
		return ir.Map(0, 0, ir.Const(0))
	}
	var dims []int
	for d := max(base.Rank()-vector.Rank()+base.Elem().Rank(), 0); d < base.Rank(); d++ {
		dims = append(dims, d)
	}
	return ir.Projection(base.Rank(), dims...)
}

func parseIndices(p *ir.Parser) []*ir.Value {
	p.Expect("[")
	indices := p.ResolveAs(p.Refs(), ir.Index)
	p.Expect("]")
	return indices
}

// parseTransferEnd reads ", %mask {attrs} : t, u". basePosition says which of the two types is that of the base.
func parseTransferEnd(p *ir.Parser, op *ir.Op, basePosition int) (mask []*ir.Value, base, vector *ir.Type) {
	if p.Accept(",") {
		mask = []*ir.Value{p.Resolve(p.Ref(), nil)}
	}
	p.Attrs(op)
	p.Expect(":")
	types := p.Types()
	if len(types) != 2 {
		panic(op.Errorf("needs two types"))
	}
	base, vector = types[basePosition], types[1-basePosition]
	if op.Attr(permutationMap) == nil {
		op.SetAttr(permutationMap, minorIdentity(base, vector))
	}
	if m, ok := op.Attr(permutationMap).(*ir.AffineMap); ok && op.Attr(inBounds) == nil {
		op.SetAttr(inBounds, ir.List(slices.Repeat([]ir.Attr{ir.BoolAttr(false)}, len(m.Results))...))
	}
	return mask, base, vector
}

func printTransferEnd(p *ir.Printer, op *ir.Op, typed ...*ir.Value) {
	if mask := op.Group("mask"); len(mask) > 0 {
		p.Printf(", %v", mask)
	}
	if op.Attr(permutationMap) == minorIdentity(op.Group("base")[0].Type(), Transferred(op)) {
		p.Attrs(op, permutationMap)
	} else {
		p.Attrs(op)
	}
	p.Printf(" : %v", ir.TypesOf(typed))
}

func checkTransfer(op *ir.Op) error {
	if err := checkIndices(op, "indices"); err != nil {
		return err
	}
	base, vector := op.Group("base")[0].Type(), Transferred(op)
	m, ok := op.Attr(permutationMap).(*ir.AffineMap)
	if !ok || m.Dims != base.Rank() || m.Symbols != 0 || len(m.Results)+base.Elem().Rank() != vector.Rank() {
		return fmt.Errorf("needs a permutation_map from the dimensions of %v to those of %v", base, vector)
	}
	if base.Elem().Elem() != vector.Elem() || !slices.Equal(base.Elem().Shape(), vector.Shape()[len(m.Results):]) {
		return fmt.Errorf("cannot transfer between %v and %v", base, vector)
	}
	t := TransferOf(op)
	for i, e := range m.Results {
		if d := t.Dims[i]; d == Repeated && (e.Kind != ir.AffineConst || e.N != 0) || d != Repeated && slices.Contains(t.Dims[:i], d) {
			return errors.New("needs distinct dimensions or 0 as the results of its permutation_map")
		}
	}
	if mask := op.Group("mask"); len(mask) > 0 && mask[0].Type() != t.MaskType() {
		return fmt.Errorf("needs a mask of type %v", t.MaskType())
	}
	return nil
}

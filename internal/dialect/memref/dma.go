package memref

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// DMAStart copies a run of elements, or runs at a stride; see [Transfer]. Here the copy is complete at once.
var DMAStart = ir.Define(ir.OpDef{
	Name:     "memref.dma_start",
	Operands: "operands:any...",
	Parse: func(p *ir.Parser, op *ir.Op) {
		from := parsePlace(p)
		p.Expect(",")
		to := parsePlace(p)
		p.Expect(",")
		to = append(to, p.Ref())
		p.Expect(",")
		tag := parsePlace(p)
		for p.Accept(",") {
			tag = append(tag, p.Ref())
		}
		p.Attrs(op)
		for i, refs := range [][]ir.Ref{from, to, tag} {
			p.Expect([]string{":", ",", ","}[i])
			op.AddArgs(p.Resolve(refs[0], p.Type()))
			op.AddArgs(p.ResolveAs(refs[1:], ir.Index)...)
		}
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		t, _ := TransferOf(op)
		p.Printf(" %v[%v], %v[%v], %v, %v[%v]", t.From.Buffer, t.From.At, t.To.Buffer, t.To.At, t.Count, t.Tag.Buffer, t.Tag.At)
		if len(t.Strided) > 0 {
			p.Printf(", %v", t.Strided)
		}
		p.Attrs(op)
		p.Printf(" : %v, %v, %v", t.From.Buffer.Type(), t.To.Buffer.Type(), t.Tag.Buffer.Type())
	},
	Check: func(op *ir.Op) error {
		_, err := TransferOf(op)
		return err
	},
})

// DMAWait waits for the DMAStart with the same tag.
var DMAWait = ir.Define(ir.OpDef{
	Name:     "memref.dma_wait",
	Operands: "tag:memref indices:index... count:index",
	Syntax:   "{tag}[{indices}], {count} {attrs} : {type tag}",
})

// Place is an element of a memref.
type Place struct {
	Buffer *ir.Value
	At     []*ir.Value
}

// Transfer has the operands of a DMAStart.
type Transfer struct {
	From, To, Tag Place
	Count         *ir.Value
	// Strided is empty, or has a stride and the length of each run. They apply to the buffer in the slower memory space.
	Strided []*ir.Value
}

// Args returns the operands in their order.
func (t Transfer) Args() []*ir.Value {
	return slices.Concat([]*ir.Value{t.From.Buffer}, t.From.At, []*ir.Value{t.To.Buffer}, t.To.At, []*ir.Value{t.Count, t.Tag.Buffer}, t.Tag.At, t.Strided)
}

// Check verifies what does not depend on how the places are written.
func (t Transfer) Check() error {
	if from, to := t.From.Buffer.Type(), t.To.Buffer.Type(); from.Elem() != to.Elem() {
		return fmt.Errorf("cannot copy from %v to %v", from, to)
	}
	if slices.ContainsFunc(slices.Concat(t.From.At, t.To.At, t.Tag.At, t.Strided, []*ir.Value{t.Count}), func(v *ir.Value) bool { return v.Type() != ir.Index }) {
		return errors.New("needs indices and counts of type index")
	}
	if len(t.Strided) != 0 && len(t.Strided) != 2 {
		return errors.New("needs both a stride and a number of elements for each, or neither")
	}
	return nil
}

// TransferOf takes a DMAStart apart.
func TransferOf(op *ir.Op) (t Transfer, err error) {
	rest := op.Args()
	for _, place := range []*Place{&t.From, &t.To, &t.Tag} {
		if place == &t.Tag && len(rest) > 0 {
			t.Count, rest = rest[0], rest[1:]
		}
		if len(rest) == 0 || !rest[0].Type().IsMemRef() || rest[0].Type().IsUnranked() || rest[0].Type().Rank() >= len(rest) {
			return t, errors.New("needs a source, a destination and a tag, each a memref with its indices")
		}
		end := 1 + rest[0].Type().Rank()
		*place, rest = Place{rest[0], rest[1:end]}, rest[end:]
	}
	t.Strided = rest
	return t, t.Check()
}

func parsePlace(p *ir.Parser) []ir.Ref {
	refs := []ir.Ref{p.Ref()}
	p.List("[", "]", func() { refs = append(refs, p.Ref()) })
	return refs
}

// Package vector defines the ops of MLIR's vector dialect, for vectors of fixed size.
package vector

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// Poison is the position that stands for any element, in vector.extract, vector.insert and vector.shuffle.
const Poison = -1

const position = "static_position"

// Extract is vector.extract, which reads an element or a vector of lower rank.
var Extract = ir.Define(ir.OpDef{
	Name:     "vector.extract",
	Operands: "source:vector dynamic_position:index...",
	Results:  "result:any",
	Traits:   ir.NoEffects,
	Syntax:   "{source}{mixed dynamic_position static_position} {attrs} : {type result} from {type source}",
	Check:    func(op *ir.Op) error { return checkPosition(op, op.Arg(0).Type(), op.Result(0).Type()) },
	Fold: func(op *ir.Op) *ir.Value {
		source, at := op.Arg(0).Op(), ir.Ints(op.Attr(position))
		if source.Is(FromElements) && len(at) == 1 && at[0] >= 0 && op.Result(0).Type().IsScalar() {
			return source.Arg(int(at[0]))
		}
		return nil
	},
})

// Insert is vector.insert, which returns dest with an element or a vector of lower rank replaced.
var Insert = ir.Define(ir.OpDef{
	Name:     "vector.insert",
	Operands: "valueToStore:any dest:vector dynamic_position:index...",
	Results:  "result:same(dest)",
	Traits:   ir.NoEffects,
	Syntax:   "{valueToStore}, {dest} {mixed dynamic_position static_position} {attrs} : {type valueToStore} into {type dest}",
	Check:    func(op *ir.Op) error { return checkPosition(op, op.Arg(1).Type(), op.Arg(0).Type()) },
})

// FromElements is vector.from_elements, which takes the elements in row-major order.
var FromElements = ir.Define(ir.OpDef{
	Name:     "vector.from_elements",
	Operands: "elements:elem(dest)...",
	Results:  "dest:vector",
	Traits:   ir.NoEffects,
	Syntax:   "{elements} {attrs} : {type dest}",
	Check:    func(op *ir.Op) error { return checkCount(op.NumArgs(), op.Result(0).Type()) },
})

// ToElements is vector.to_elements, which returns the elements in row-major order.
var ToElements = ir.Define(ir.OpDef{
	Name:     "vector.to_elements",
	Operands: "source:vector",
	Results:  "elements:elem(source)...",
	Traits:   ir.NoEffects,
	Parse: func(p *ir.Parser, op *ir.Op) {
		t := parseTypes(p, op, p.Refs())[0]
		if n := t.NumElements(); n < 0 || n > 1<<16 {
			panic(op.Errorf("cannot list the elements of %v", t))
		}
		op.AddResults(slices.Repeat([]*ir.Type{t.Elem()}, int(t.NumElements()))...)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v", op.Arg(0))
		p.Attrs(op)
		p.Printf(" : %v", op.Arg(0).Type())
	},
	Check: func(op *ir.Op) error { return checkCount(op.NumResults(), op.Arg(0).Type()) },
})

// NewExtract creates a vector.extract of element i of a vector of rank 1.
func NewExtract(b *ir.Builder, v *ir.Value, i int) *ir.Value {
	return b.New(Extract, []*ir.Type{v.Type().Elem()}, v).SetAttr(position, ir.Array(ir.I64, int64(i))).Result(0)
}

// NewFromElements creates a vector of rank 1.
func NewFromElements(b *ir.Builder, elements ...*ir.Value) *ir.Value {
	return b.Value(FromElements, ir.VectorType(elements[0].Type(), int64(len(elements))), elements...)
}

// parseTypes reads "{attrs} : t, u", adds refs with those types as operands, and returns the types.
func parseTypes(p *ir.Parser, op *ir.Op, refs []ir.Ref) []*ir.Type {
	p.Attrs(op)
	p.Expect(":")
	types := p.Types()
	op.AddArgs(p.ResolveAll(refs, types)...)
	return types
}

func checkCount(n int, t *ir.Type) error {
	if int64(n) != t.NumElements() {
		return fmt.Errorf("has %d elements for %v", n, t)
	}
	return nil
}

func checkPosition(op *ir.Op, whole, part *ir.Type) error {
	at := ir.Ints(op.Attr(position))
	if len(at) > whole.Rank() {
		return fmt.Errorf("has more positions than %v has dimensions", whole)
	}
	for d, i := range at {
		if i != ir.Dynamic && (i < Poison || i >= whole.Shape()[d]) {
			return fmt.Errorf("has position %d, which is outside dimension %d of %v", i, d, whole)
		}
	}
	if rest := whole.Shape()[len(at):]; part != whole.WithShape(rest...) && (len(rest) > 0 || part != whole.Elem()) {
		return errors.New("has a part whose type does not match the position")
	}
	return nil
}

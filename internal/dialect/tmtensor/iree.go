package tmtensor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// IREE's dialect iree_linalg_ext began as a copy of tm_tensor. Its ops are read and printed as they are, in the forms of
// old and new releases, and [Normalize] turns them into those of tm_tensor. They may also work on memrefs.
var (
	_           = spell(Scan, "scan", 2, checkScan, dimensionClause, flagClause("inclusive", false))
	ireeScatter = spell(Scatter, "scatter", 1, checkBatchedScatter, mapClause, flagClause("unique_indices", false))
	ireeSort    = spell(Sort, "sort", 0, checkSortInto, dimensionClause, flagClause("is_stable", true))
	_           = spell(TopK, "topk", 2, checkTopK, dimensionClause)
	_           = defineYield(iree)
)

const (
	iree     = "iree_linalg_ext"
	segments = "operandSegmentSizes"
)

// spelling is the Info of an op of IREE.
type spelling struct {
	of *ir.OpDef
	// outputs is the number of the last operands that are outputs, or 0 if the op says so itself.
	outputs int
}

// clause shows one attribute, between the dictionary and the operands.
type clause struct {
	name     string
	optional bool
	parse    func(p *ir.Parser) ir.Attr
	text     func(a ir.Attr) (string, bool)
}

var dimensionClause = clause{name: "dimension",
	parse: func(p *ir.Parser) ir.Attr {
		p.Expect("(")
		dim := p.Int()
		p.Expect(")")
		return ir.IntAttr(ir.I64, dim)
	},
	text: func(a ir.Attr) (string, bool) {
		s, ok := a.(ir.ScalarAttr)
		return fmt.Sprintf("(%d)", s.Bits), ok && s.Type == ir.I64
	},
}

// Before 2023 a scatter had no map.
var mapClause = clause{name: "dimension_map", optional: true,
	parse: func(p *ir.Parser) ir.Attr {
		p.Expect("=")
		return ir.Array(ir.I64, p.Ints()...)
	},
	text: func(a ir.Attr) (string, bool) {
		dims := make([]ir.Attr, len(ir.Ints(a)))
		for i, dim := range ir.Ints(a) {
			dims[i] = ir.IntAttr(ir.I64, dim)
		}
		_, ok := a.(*ir.ArrayAttr)
		return " = " + ir.List(dims...).String(), ok
	},
}

func flagClause(name string, optional bool) clause {
	return clause{name: name, optional: optional,
		parse: func(p *ir.Parser) ir.Attr {
			p.Expect("(")
			value := p.OneOf("false", "true") == 1
			p.Expect(")")
			return ir.BoolAttr(value)
		},
		text: func(a ir.Attr) (string, bool) {
			return fmt.Sprintf("(%v)", a), a == ir.BoolAttr(true) || a == ir.BoolAttr(false)
		},
	}
}

func spell(of *ir.OpDef, name string, outputs int, check func(*ir.Op) error, clauses ...clause) *ir.OpDef {
	props := []string{segments}
	for _, c := range clauses {
		props = append(props, c.name)
	}
	return ir.Define(ir.OpDef{
		Name:     iree + "." + name,
		Operands: "operands:shaped...",
		Results:  results,
		Regions:  1,
		Traits:   ir.ViaMemRefs | ir.SingleBlock,
		Props:    props,
		Info:     spelling{of, outputs},
		Parse:    func(p *ir.Parser, op *ir.Op) { parseSpelled(p, op, outputs, clauses) },
		Print: func(p *ir.Printer, op *ir.Op) {
			p.Attrs(op, props...)
			printSpelled(p, op, clauses)
		},
		Check: func(op *ir.Op) error {
			for _, c := range clauses {
				if _, ok := c.text(op.Attr(c.name)); !ok && (!c.optional || op.Attr(c.name) != nil) {
					return fmt.Errorf("cannot have %v as its %s", op.Attr(c.name), c.name)
				}
			}
			return check(op)
		},
	})
}

func parseSpelled(p *ir.Parser, op *ir.Op, outputs int, clauses []clause) {
	p.Attrs(op)
	for _, c := range clauses {
		if !c.optional || p.Peek(c.name) {
			p.Expect(c.name)
			op.SetAttr(c.name, c.parse(p))
		}
	}
	group := func(word string) []*ir.Value {
		p.Expect(word, "(")
		values := p.TypedValues()
		p.Expect(")")
		return values
	}
	var ins []*ir.Value
	if p.Peek("ins") {
		ins = group("ins")
	}
	outs := group("outs")
	if op.AddArgs(slices.Concat(ins, outs)...); outputs == 0 {
		op.SetAttr(segments, ir.Array(ir.I32, int64(len(ins)), int64(len(outs))))
	} else if len(outs) != outputs {
		panic(op.Errorf("cannot have %d outputs", len(outs)))
	}
	p.Region(op, nil)
	if p.Accept("->") {
		op.AddResults(p.Types()...)
	}
}

func printSpelled(p *ir.Printer, op *ir.Op, clauses []clause) {
	for _, c := range clauses {
		if text, ok := c.text(op.Attr(c.name)); ok {
			p.Printf(" %s%s", c.name, text)
		}
	}
	ins, outs := operandsOf(op)
	if len(ins) > 0 {
		p.Printf(" ins(%v : %v)", ins, ir.TypesOf(ins))
	}
	p.Printf(" outs(%v : %v)", outs, ir.TypesOf(outs))
	p.Region(op.Region(0), 0)
	if op.NumResults() > 0 {
		p.Printf(" -> %v", ir.TypesOf(op.Results()))
	}
}

// operandsOf returns the inputs and the outputs of an op in either spelling.
func operandsOf(op *ir.Op) (ins, outs []*ir.Value) {
	s, ok := op.Def.Info.(spelling)
	if !ok {
		return op.Group("inputs"), op.Group("outputs")
	}
	args := op.Args()
	first := max(len(args)-s.outputs, 0)
	if sizes := ir.Ints(op.Attr(segments)); s.outputs == 0 && len(sizes) == 2 {
		first = int(min(max(sizes[0], 0), int64(len(args))))
	}
	return args[:first:first], args[first:]
}

// checkSortInto allows for the newer form, which sorts its inputs into its outputs.
func checkSortInto(op *ir.Op) error {
	ins, outs := operandsOf(op)
	if len(ins) == 0 {
		return checkSort(op)
	}
	if err := checkOperands(op, len(outs), len(outs), len(ins)); err != nil {
		return err
	}
	for i, in := range ins {
		if err := checkType("output", outs[i].Type(), in.Type()); err != nil {
			return err
		}
	}
	return checkKeys(op, ins)
}

// batchRank returns the number of leading dimensions of a scatter's updates and indices that count the updates.
// The indices may leave out a last dimension of size 1.
func batchRank(op *ir.Op) int {
	indices := op.Arg(1).Type()
	if dims := op.Attr("dimension_map"); len(ir.Ints(dims)) == 1 && (indices.Rank() == 1 || indices.Rank() > 1 && indices.Shape()[indices.Rank()-1] != 1) {
		return indices.Rank()
	}
	return indices.Rank() - 1
}

// depth returns the number of indices for one update.
func depth(op *ir.Op) int64 {
	if shape := op.Arg(1).Type().Shape(); batchRank(op) < len(shape) {
		return shape[len(shape)-1]
	}
	return 1
}

func checkBatchedScatter(op *ir.Op) error {
	if err := checkOperands(op, 2, 3, 1); err != nil {
		return err
	}
	updates, indices, n := op.Arg(0).Type(), op.Arg(1).Type(), batchRank(op)
	if n < 1 || updates.Rank() < n || !slices.EqualFunc(updates.Shape()[:n], indices.Shape()[:n], shaped.Agree) {
		return fmt.Errorf("needs updates that start with the batch dimensions of %v, not %v", indices, updates)
	}
	var err error
	if op.NumArgs() == 4 {
		mask := op.Arg(2).Type()
		if !mask.Elem().IsInt() {
			return fmt.Errorf("needs a mask of integers, not %v", mask)
		}
		err = checkType("mask", mask, mask.WithShape(indices.Shape()[:n]...))
	}
	rows := updates.WithShape(append([]int64{ir.Dynamic}, updates.Shape()[n:]...)...)
	return cmp.Or(err, checkRows(op, rows, indices.WithShape(ir.Dynamic, depth(op))))
}

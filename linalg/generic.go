package linalg

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

const (
	indexingMaps  = "indexing_maps"
	iteratorTypes = "iterator_types"
	iteratorType  = "linalg.iterator_type"

	structuredOperands = "inputs:any... outputs:shaped..."
	structuredResults  = "results:tensor..."
	structuredTraits   = ir.ViaMemRefs | ir.SingleBlock
)

var genericProps = []string{"doc", indexingMaps, iteratorTypes, "library_call"}

// Generic is linalg.generic, a loop nest given by indexing maps, iterator types and a scalar body.
var Generic = ir.Define(ir.OpDef{
	Name:     "linalg.generic",
	Operands: structuredOperands,
	Results:  structuredResults,
	Regions:  1,
	Traits:   structuredTraits,
	Props:    genericProps,
	Parse:    parseGeneric,
	Print:    printGeneric,
	Check:    checkGeneric,
	Info: indexer(func(s *Structured) {
		s.Inputs, s.Outputs = s.Op.Group("inputs"), s.Op.Group("outputs")
		s.Maps = mapsOf(s.Op.Attr(indexingMaps))
		for _, a := range s.Op.Attr(iteratorTypes).(*ir.ListAttr).Elems {
			if a == Reduction.attr() {
				s.Iterators = append(s.Iterators, Reduction)
			} else {
				s.Iterators = append(s.Iterators, Parallel)
			}
		}
	}),
})

// Yield is linalg.yield, which ends the body of a structured op with one element for each output.
var Yield = ir.Define(ir.OpDef{
	Name:     "linalg.yield",
	Operands: "values:any...",
	Traits:   ir.NoEffects | ir.Terminator,
	Syntax:   "{values} {attrs}{?} : {type values}{/}",
	Check: func(op *ir.Op) error {
		if _, ok := op.Parent().Def.Info.(indexer); !ok {
			return errors.New("must end the body of a linalg op")
		}
		return nil
	},
})

// Index is linalg.index, the index of one loop of the structured op that holds it.
var Index = ir.Define(ir.OpDef{
	Name:    "linalg.index",
	Results: "result:index",
	Traits:  ir.NoEffects | ir.Positional,
	Syntax:  "{int dim i64} {attrs} : {type result}",
	Check: func(op *ir.Op) error {
		s, ok := AsStructured(op.Parent())
		if !ok {
			return errors.New("must be directly in the body of a linalg op")
		}
		if dim := op.IntAttr("dim"); dim < 0 || dim >= int64(len(s.Iterators)) {
			return fmt.Errorf("asks for loop %d, but there are %d", dim, len(s.Iterators))
		}
		return nil
	},
})

// NewGeneric creates a linalg.generic with one result for each tensor among outs.
// body gets an element of each operand and returns one for each output.
func NewGeneric(b *ir.Builder, ins, outs []*ir.Value, maps []*ir.AffineMap, its []Iterator,
	body func(b *ir.Builder, args []*ir.Value) []*ir.Value) *ir.Op {
	op := b.NewGrouped(Generic, tensorTypes(outs), ins, outs)
	setLoops(op, maps, its)
	addBody(op, body)
	return op
}

func setLoops(op *ir.Op, maps []*ir.AffineMap, its []Iterator) {
	attrs := make([]ir.Attr, len(its))
	for i, it := range its {
		attrs[i] = it.attr()
	}
	op.SetAttr(indexingMaps, ir.List(maps...)).SetAttr(iteratorTypes, ir.List(attrs...))
}

// NewIndex creates a linalg.index for loop dim.
func NewIndex(b *ir.Builder, dim int) *ir.Value {
	return b.New(Index, []*ir.Type{ir.Index}).SetAttr("dim", ir.IntAttr(ir.I64, int64(dim))).Result(0)
}

func addBody(op *ir.Op, body func(b *ir.Builder, args []*ir.Value) []*ir.Value) {
	block := op.AddRegion().AddBlock(bodyTypes(op.Args())...)
	b := ir.AtEnd(block, op.Loc)
	b.New(Yield, nil, body(b, block.Args())...)
}

func (it Iterator) attr() ir.Attr { return ir.DialectAttr{Name: iteratorType, Body: it.String()} }

// mapsOf returns the maps in a list, and nil if it holds anything else.
func mapsOf(a ir.Attr) (maps []*ir.AffineMap) {
	list, ok := a.(*ir.ListAttr)
	if !ok {
		return nil
	}
	for _, e := range list.Elems {
		m, ok := e.(*ir.AffineMap)
		if !ok {
			return nil
		}
		maps = append(maps, m)
	}
	return maps
}

func checkGeneric(op *ir.Op) error {
	if _, ok := op.Attr(indexingMaps).(*ir.ListAttr); !ok {
		return errors.New("needs indexing_maps, a list of affine maps")
	}
	list, ok := op.Attr(iteratorTypes).(*ir.ListAttr)
	if !ok || slices.ContainsFunc(list.Elems, func(a ir.Attr) bool { return a != Parallel.attr() && a != Reduction.attr() }) {
		return errors.New(`needs iterator_types, a list of "parallel" and "reduction"`)
	}
	return checkStructured(op)
}

func parseGeneric(p *ir.Parser, op *ir.Op) {
	loc := p.Loc()
	trait, ok := p.Attr().(*ir.DictAttr)
	if !ok {
		panic(loc.Errorf("expected a dictionary with indexing_maps and iterator_types"))
	}
	for _, e := range trait.Entries {
		op.SetAttr(e.Name, e.Value)
	}
	if list, ok := op.Attr(iteratorTypes).(*ir.ListAttr); ok {
		its := slices.Clone(list.Elems)
		for i, a := range its {
			// Older files call the loops over a convolution's filter "window".
			if a == ir.StringAttr("window") {
				its[i] = Reduction.attr()
			} else if name, ok := a.(ir.StringAttr); ok {
				its[i] = ir.DialectAttr{Name: iteratorType, Body: string(name)}
			}
		}
		op.SetAttr(iteratorTypes, ir.List(its...))
	}
	op.SetGroups(parseOperands(p, op))
	if p.Accept("attrs") {
		p.Expect("=")
		p.Attrs(op)
	}
	p.Region(op, nil)
	parseResults(p, op)
}

func printGeneric(p *ir.Printer, op *ir.Op) {
	var trait, others []ir.NamedAttr
	for _, e := range op.Attrs() {
		if e.Name == iteratorTypes {
			var names []ir.StringAttr
			for _, a := range e.Value.(*ir.ListAttr).Elems {
				names = append(names, ir.StringAttr(a.(ir.DialectAttr).Body))
			}
			e.Value = ir.List(names...)
		}
		if slices.Contains(genericProps, e.Name) {
			trait = append(trait, e)
		} else if e.Name != "operandSegmentSizes" {
			others = append(others, e)
		}
	}
	p.Printf(" %v", ir.Dict(trait...))
	printOperands(p, op.Group("inputs"), op.Group("outputs"))
	if len(others) > 0 {
		p.Printf(" attrs = %v", ir.Dict(others...))
	}
	p.Region(op.Region(0), 0)
	p.ResultTypes(ir.TypesOf(op.Results()))
}

// parseOperands reads "{attrs} ins(...) outs(...)", each part of which may be missing.
func parseOperands(p *ir.Parser, op *ir.Op) (ins, outs []*ir.Value) {
	if p.Accept("<") {
		p.Attrs(op)
		p.Expect(">")
	}
	p.Attrs(op)
	groups := make([][]*ir.Value, 2)
	for i, keyword := range []string{"ins", "outs"} {
		if p.Accept(keyword) {
			p.Expect("(")
			groups[i] = p.TypedValues()
			p.Expect(")")
		}
	}
	return groups[0], groups[1]
}

func printOperands(p *ir.Printer, ins, outs []*ir.Value) {
	for i, values := range [][]*ir.Value{ins, outs} {
		if len(values) > 0 {
			p.Printf(" %s(%v : %v)", [...]string{"ins", "outs"}[i], values, ir.TypesOf(values))
		}
	}
}

func parseResults(p *ir.Parser, op *ir.Op) {
	if p.Accept("->") {
		op.AddResults(p.ResultTypes()...)
	}
}

// RemoveInput removes an input that the body of a generic does not read.
func (s *Structured) RemoveInput(i int) {
	s.Body().RemoveArg(i)
	s.Inputs, s.Maps = slices.Delete(slices.Clone(s.Inputs), i, i+1), slices.Delete(slices.Clone(s.Maps), i, i+1)
	s.Generalize()
}

// Generalize makes the op a generic with the operands, maps and iterators that s now has.
// It works in place, as a named op holds its body already.
func (s *Structured) Generalize() {
	if s.Op.Def != Generic {
		for _, name := range s.Op.Def.Props {
			s.Op.SetAttr(name, nil)
		}
	}
	s.Op.Def = Generic
	s.Op.SetAttr(memoizedMaps, nil).SetGroups(s.Inputs, s.Outputs)
	setLoops(s.Op, s.Maps, s.Iterators)
}

package vector

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
)

// FMA is vector.fma, which is lhs * rhs + acc with one rounding.
var FMA = ir.Define(ir.OpDef{
	Name:     "vector.fma",
	Operands: "lhs:vector rhs:same(lhs) acc:same(lhs)",
	Results:  "result:same(lhs)",
	Traits:   ir.NoEffects | ir.Elementwise,
	Syntax:   "{lhs}, {rhs}, {acc} {attrs} : {type lhs}",
	Eval:     math.Fma.Eval,
	Check: func(op *ir.Op) error {
		if !op.Arg(0).Type().Elem().IsFloat() {
			return errors.New("needs vectors of floats")
		}
		return nil
	},
})

// Reduction is vector.reduction, which combines the elements of a vector of rank 0 or 1, and acc if there is one; see [Kind].
var Reduction = ir.Define(ir.OpDef{
	Name:     "vector.reduction",
	Operands: "vector:vector acc:elem(vector)?",
	Results:  "dest:elem(vector)",
	Traits:   ir.NoEffects,
	Syntax:   "{body kind vector.kind}, {vector}{?}, {acc}{/}" + arith.FastMath + " {attrs} : {type vector} into {type dest}",
	Check: func(op *ir.Op) error {
		if op.Arg(0).Type().Rank() > 1 {
			return errors.New("needs a vector of rank 0 or 1")
		}
		return checkKind(op)
	},
})

// MultiDimReduction is vector.multi_reduction, which combines acc with source along reduction_dims.
var MultiDimReduction = ir.Define(ir.OpDef{
	Name:     "vector.multi_reduction",
	Operands: "source:vector acc:same(dest)",
	Results:  "dest:any",
	Traits:   ir.NoEffects,
	Syntax:   "{body kind vector.kind}, {source}, {acc} {attrs} {ints reduction_dims} : {type source} to {type dest}",
	Check: func(op *ir.Op) error {
		if err := checkReduced(op.Arg(0).Type(), op.Arg(1).Type(), ir.Ints(op.Attr("reduction_dims"))...); err != nil {
			return err
		}
		return checkKind(op)
	},
})

// Scan is vector.scan. It returns the running combinations along reduction_dim, and the last of them.
var Scan = ir.Define(ir.OpDef{
	Name:     "vector.scan",
	Operands: "source:vector initial_value:vector",
	Results:  "dest:same(source) accumulated_value:same(initial_value)",
	Traits:   ir.NoEffects,
	Props:    []string{"inclusive", "reduction_dim"},
	Syntax:   "{body kind vector.kind}, {source}, {initial_value} {attrs} : {type source}, {type initial_value}",
	Check: func(op *ir.Op) error {
		if err := checkReduced(op.Arg(0).Type(), op.Arg(1).Type(), op.IntAttr("reduction_dim")); err != nil {
			return err
		}
		return checkKind(op)
	},
})

// OuterProduct is vector.outerproduct. If rhs is a scalar, it scales lhs.
var OuterProduct = ir.Define(ir.OpDef{
	Name:     "vector.outerproduct",
	Operands: "lhs:vector rhs:any acc:same(result)?",
	Results:  "result:vector",
	Traits:   ir.NoEffects,
	Props:    []string{"kind"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		refs := p.Refs()
		types := parseTypes(p, op, refs[:min(2, len(refs))])
		op.AddResults(outerType(types[0], types[len(types)-1]))
		op.AddArgs(p.ResolveAs(refs[len(types):], op.Result(0).Type())...)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v", op.Args())
		p.Attrs(op)
		p.Printf(" : %v", ir.TypesOf(op.Args()[:2]))
	},
	Check: func(op *ir.Op) error {
		x, y := op.Arg(0).Type(), op.Arg(1).Type()
		if x.Rank() != 1 || y != x.Elem() && y != x.WithShape(Rows(y)) {
			return fmt.Errorf("cannot multiply %v by %v", x, y)
		}
		return errors.Join(checkResult(op, outerType(x, y)), checkKind(op))
	},
})

func outerType(x, y *ir.Type) *ir.Type {
	return ir.VectorType(x.Elem(), slices.Concat(x.Shape(), y.Shape())...)
}

// Contraction is vector.contract, which combines into acc the products of lhs and rhs; see [ContractionLoops].
var Contraction = ir.Define(ir.OpDef{
	Name:     "vector.contract",
	Operands: "lhs:vector rhs:vector acc:any",
	Results:  "result:same(acc)",
	Traits:   ir.NoEffects,
	Props:    []string{"indexing_maps", "iterator_types", "kind"},
	Parse:    parseContraction,
	Print:    printContraction,
	Check:    checkContraction,
})

// ContractionLoops returns the maps of a vector.contract's three operands, and the size of each of its loops.
func ContractionLoops(op *ir.Op) (maps []*ir.AffineMap, sizes []int64) {
	for _, a := range op.Attr("indexing_maps").(*ir.ListAttr).Elems {
		maps = append(maps, a.(*ir.AffineMap))
	}
	sizes = make([]int64, maps[0].Dims)
	for i, m := range maps[:2] {
		for j, e := range m.Results {
			sizes[e.N] = op.Arg(i).Type().Shape()[j]
		}
	}
	return maps, sizes
}

// mapIterators returns the list of iterator types with f applied to each.
func mapIterators(a ir.Attr, f func(ir.Attr) ir.Attr) ir.Attr {
	its := slices.Clone(a.(*ir.ListAttr).Elems)
	for i, it := range its {
		its[i] = f(it)
	}
	return ir.List(its...)
}

func parseContraction(p *ir.Parser, op *ir.Op) {
	for _, e := range p.Attr().(*ir.DictAttr).Entries {
		if e.Name == "iterator_types" {
			e.Value = mapIterators(e.Value, func(a ir.Attr) ir.Attr {
				if name, ok := a.(ir.StringAttr); ok {
					return ir.DialectAttr{Name: "vector.iterator_type", Body: string(name)}
				}
				return a
			})
		}
		op.SetAttr(e.Name, e.Value)
	}
	refs := p.Refs()
	types := parseTypes(p, op, refs[:min(2, len(refs))])
	p.Expect("into")
	op.AddResults(p.Type())
	op.AddArgs(p.ResolveAs(refs[len(types):], op.Result(0).Type())...)
}

func printContraction(p *ir.Printer, op *ir.Op) {
	its := mapIterators(op.Attr("iterator_types"), func(a ir.Attr) ir.Attr { return ir.StringAttr(a.(ir.DialectAttr).Body) })
	p.Printf(" {indexing_maps = %v, iterator_types = %v, kind = #vector.kind<%s>} %v", op.Attr("indexing_maps"), its, Kind(op), op.Args())
	p.Attrs(op, op.Def.Props...)
	p.Printf(" : %v into %v", ir.TypesOf(op.Args()[:2]), op.Result(0).Type())
}

func checkContraction(op *ir.Op) error {
	list, ok := op.Attr("indexing_maps").(*ir.ListAttr)
	its, ok2 := op.Attr("iterator_types").(*ir.ListAttr)
	if !ok || !ok2 || len(list.Elems) != 3 {
		return errors.New("needs three indexing_maps, and iterator_types")
	}
	for i, a := range list.Elems {
		m := a.(*ir.AffineMap)
		if _, ok := m.Projected(); !ok || m.Dims != len(its.Elems) || len(m.Results) != op.Arg(i).Type().Rank() {
			return fmt.Errorf("needs indexing map %d to give a different loop for each dimension of %v", i, op.Arg(i).Type())
		}
	}
	maps, sizes := ContractionLoops(op)
	for i, m := range maps {
		for j, e := range m.Results {
			if op.Arg(i).Type().Shape()[j] != sizes[e.N] {
				return fmt.Errorf("needs size %d in dimension %d of operand %d", sizes[e.N], j, i)
			}
		}
	}
	for d, it := range its.Elems {
		if sizes[d] == 0 || maps[2].UsesDim(d) != (it.(ir.DialectAttr).Body == "parallel") {
			return fmt.Errorf("needs loop %d in a factor, and in the result if and only if it is parallel", d)
		}
	}
	return checkKind(op)
}

// Kind returns how a reducing op combines: add, mul, and, or, xor, or the name of one of arith's minima and maxima.
func Kind(op *ir.Op) string {
	if a, ok := op.Attr("kind").(ir.DialectAttr); ok {
		return strings.TrimSpace(a.Body)
	}
	return "add"
}

// Combiner returns the arith op for a [Kind] on elements of type t, or nil if there is none.
func Combiner(kind string, t *ir.Type) *ir.OpDef {
	suffix, kinds := "i", "add mul and or xor minsi minui maxsi maxui"
	if t.IsFloat() {
		suffix, kinds = "f", "add mul minnumf maxnumf minimumf maximumf"
	}
	if !t.IsScalar() || !slices.Contains(strings.Fields(kinds), kind) {
		return nil
	}
	return ir.LookupOp("arith." + strings.TrimSuffix(kind, suffix) + suffix)
}

func checkKind(op *ir.Op) error {
	if t := op.Result(0).Type().Elem(); Combiner(Kind(op), t) == nil {
		return fmt.Errorf("cannot combine %v by %s", t, Kind(op))
	}
	return nil
}

func checkReduced(source, result *ir.Type, dims ...int64) error {
	var kept []int64
	for d, n := range source.Shape() {
		if !slices.Contains(dims, int64(d)) {
			kept = append(kept, n)
		}
	}
	if !distinctBelow(dims, source.Rank()) || result != source.WithShape(kept...) && (len(kept) > 0 || result != source.Elem()) {
		return fmt.Errorf("cannot reduce %v along %v to %v", source, dims, result)
	}
	return nil
}

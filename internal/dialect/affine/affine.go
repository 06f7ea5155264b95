// Package affine defines the ops of MLIR's affine dialect.
//
// An op's operands for a map or set are its dimensions, then its symbols.
package affine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// Apply is affine.apply, the one result of its map; Min and Max are the least and greatest of several.
var (
	Apply = mapOp("affine.apply")
	Min   = mapOp("affine.min")
	Max   = mapOp("affine.max")
)

// DelinearizeIndex is affine.delinearize_index, the row-major coordinates of a position.
var DelinearizeIndex = ir.Define(ir.OpDef{
	Name:     "affine.delinearize_index",
	Operands: "linear_index:index basis:index...",
	Results:  "multi_index:index...",
	Traits:   ir.NoEffects,
	Props:    []string{staticBasis},
	Parse: func(p *ir.Parser, op *ir.Op) {
		op.AddArgs(p.Resolve(p.Ref(), ir.Index))
		p.Expect("into")
		op.AddArgs(parseBasis(p, op)...)
		op.AddResults(p.Types()...)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v into", op.Arg(0))
		printBasis(p, op)
	},
	Check: func(op *ir.Op) error { return checkBasis(op, op.NumResults()) },
})

// LinearizeIndex is affine.linearize_index, the row-major position of coordinates.
var LinearizeIndex = ir.Define(ir.OpDef{
	Name:     "affine.linearize_index",
	Operands: "multi_index:index... basis:index...",
	Results:  "linear_index:index",
	Traits:   ir.NoEffects,
	Props:    []string{staticBasis, "disjoint"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		if p.Accept("disjoint") {
			op.SetAttr("disjoint", ir.UnitAttr{})
		}
		at := parseIndices(p, "[", "]")
		p.Expect("by")
		op.SetGroups(at, parseBasis(p, op))
		op.AddResults(p.Type())
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		if op.Attr("disjoint") != nil {
			p.Printf(" disjoint")
		}
		p.Printf(" [%v] by", op.Group("multi_index"))
		printBasis(p, op)
	},
	Check: func(op *ir.Op) error { return checkBasis(op, len(op.Group("multi_index"))) },
})

const staticBasis = "static_basis"

func parseBasis(p *ir.Parser, op *ir.Op) []*ir.Value {
	refs, static := p.Mixed("(", ")")
	op.SetAttr(staticBasis, ir.Array(ir.I64, static...))
	p.Attrs(op)
	p.Expect(":")
	return p.ResolveAs(refs, ir.Index)
}

func printBasis(p *ir.Printer, op *ir.Op) {
	p.Printf(" (")
	p.Mixed(op.Group("basis"), ir.Ints(op.Attr(staticBasis)))
	p.Printf(")")
	p.Attrs(op, staticBasis, "disjoint")
	p.Printf(" : %v", ir.TypesOf(op.Results()))
}

func checkBasis(op *ir.Op, coordinates int) error {
	basis := ir.Ints(op.Attr(staticBasis))
	if coordinates == 0 || len(basis) != coordinates && len(basis) != coordinates-1 {
		return fmt.Errorf("has %d sizes for %d coordinates", len(basis), coordinates)
	}
	static := slices.DeleteFunc(slices.Clone(basis), func(n int64) bool { return n == ir.Dynamic })
	if len(basis)-len(static) != len(op.Group("basis")) || len(static) > 0 && slices.Min(static) <= 0 {
		return errors.New("needs a positive constant or an operand for each size")
	}
	return nil
}

func mapOf(op *ir.Op) *ir.AffineMap { return op.Attr("map").(*ir.AffineMap) }

// Applied returns the results and operands of the map of an affine.apply, min or max, or of an access.
func Applied(op *ir.Op) Bound {
	m := mapOf(op)
	return boundOf(m, op.Args()[op.NumArgs()-m.Dims-m.Symbols:])
}

func mapOp(name string) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     name,
		Operands: "mapOperands:index...",
		Results:  "result:index",
		Traits:   ir.NoEffects,
		Props:    []string{"map"},
		Parse: func(p *ir.Parser, op *ir.Op) {
			m, operands := parseApplied(p)
			op.SetAttr("map", m).AddArgs(operands...)
			op.AddResults(ir.Index)
			p.Attrs(op)
		},
		Print: func(p *ir.Printer, op *ir.Op) {
			printApplied(p, mapOf(op), mapOf(op).Dims, op.Args())
			p.Attrs(op, "map")
		},
		Check: func(op *ir.Op) error {
			if err := checkMap(op, "map", op.NumArgs()); err != nil {
				return err
			}
			if n := len(mapOf(op).Results); n == 0 || n > 1 && name == "affine.apply" {
				return fmt.Errorf("cannot have a map with %d results", n)
			}
			return nil
		},
	})
}

func checkMap(op *ir.Op, name string, operands int) error {
	m, ok := op.Attr(name).(*ir.AffineMap)
	if !ok {
		return fmt.Errorf("needs an affine map as its %s", name)
	}
	if m.Dims+m.Symbols != operands {
		return fmt.Errorf("has %d operands for %v", operands, m)
	}
	return checkDivisors(m.Results...)
}

// checkDivisors refuses what MLIR leaves undefined and can be seen in the text.
func checkDivisors(exprs ...*ir.AffineExpr) error {
	for _, e := range exprs {
		if e.L == nil {
			continue
		}
		if e.Kind >= ir.AffineMod && e.R.Kind == ir.AffineConst && e.R.N <= 0 {
			return fmt.Errorf("needs a positive divisor in %v", e)
		}
		if err := checkDivisors(e.L, e.R); err != nil {
			return err
		}
	}
	return nil
}

func parseIndices(p *ir.Parser, open, end string) []*ir.Value {
	p.Expect(open)
	values := p.ResolveAs(p.Refs(), ir.Index)
	p.Expect(end)
	return values
}

// parseApplied reads a map or set and its operands: #map(%dims)[%symbols].
func parseApplied(p *ir.Parser) (ir.Attr, []*ir.Value) {
	loc, a := p.Loc(), p.Attr()
	operands := parseIndices(p, "(", ")")
	m, isMap := a.(*ir.AffineMap)
	set, isSet := a.(*ir.AffineSet)
	if isMap && m.Dims != len(operands) || isSet && set.Dims != len(operands) {
		panic(loc.Errorf("there are %d operands for the dimensions of %v", len(operands), a))
	}
	if p.Peek("[") {
		operands = append(operands, parseIndices(p, "[", "]")...)
	}
	return a, operands
}

func printApplied(p *ir.Printer, a ir.Attr, dims int, operands []*ir.Value) {
	p.Printf(" %v(%v)", a, operands[:dims])
	if len(operands) > dims {
		p.Printf("[%v]", operands[dims:])
	}
}

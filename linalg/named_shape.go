package linalg

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/ir"
)

// shapeOp is a named op of any rank whose maps follow from a list of dimensions.
type shapeOp struct {
	name string
	// list names the attribute that holds the dimensions, if there is one.
	list string
	// hasBody tells the ops whose text gives a body from those that copy their input.
	hasBody bool
	// maps returns the map of the inputs and that of the outputs, given their ranks.
	maps func(dims []int, in, out int) (inMap, outMap *ir.AffineMap)
}

var shapeOps = []*ir.OpDef{
	shapeOp{"linalg.map", "", true, mapMaps}.define(),
	shapeOp{"linalg.reduce", "dimensions", true, reduceMaps}.define(),
	shapeOp{"linalg.broadcast", "dimensions", false, broadcastMaps}.define(),
	shapeOp{"linalg.transpose", "permutation", false, transposeMaps}.define(),
}

func mapMaps(_ []int, _, out int) (inMap, outMap *ir.AffineMap) {
	return ir.IdentityMap(out), ir.IdentityMap(out)
}

func reduceMaps(dims []int, in, _ int) (inMap, outMap *ir.AffineMap) {
	return ir.IdentityMap(in), mapWithout(in, dims...)
}

func broadcastMaps(dims []int, _, out int) (inMap, outMap *ir.AffineMap) {
	return mapWithout(out, dims...), ir.IdentityMap(out)
}

func transposeMaps(permutation []int, _, _ int) (inMap, outMap *ir.AffineMap) {
	return ir.Projection(len(permutation), perm.Inverse(permutation)...), ir.IdentityMap(len(permutation))
}

// mapWithout returns the map that selects all dimensions but the dropped ones.
func mapWithout(rank int, dropped ...int) *ir.AffineMap {
	var kept []int
	for d := range rank {
		if !slices.Contains(dropped, d) {
			kept = append(kept, d)
		}
	}
	return ir.Projection(rank, kept...)
}

func dimsAttr(op *ir.Op, name string) (dims []int) {
	for _, d := range ir.Ints(op.Attr(name)) {
		dims = append(dims, int(d))
	}
	return dims
}

// checkDims verifies that an attribute lists distinct dimensions below rank.
func checkDims(op *ir.Op, name string, rank int) error {
	dims := dimsAttr(op, name)
	for i, d := range dims {
		if d < 0 || d >= rank || slices.Contains(dims[:i], d) {
			return fmt.Errorf("needs distinct dimensions below %d in %s, not %v", rank, name, dims)
		}
	}
	return nil
}

func (o shapeOp) define() *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     o.name,
		Operands: "operands:shaped...",
		Results:  structuredResults,
		Regions:  1,
		Traits:   structuredTraits,
		Props:    []string{o.list},
		Parse:    o.parse,
		Print:    o.print,
		Check:    o.check,
		Info:     indexer(o.index),
	})
}

func (o shapeOp) split(op *ir.Op) (ins, outs []*ir.Value) {
	n := op.NumArgs() / 2
	if o.list == "" {
		n = op.NumArgs() - 1
	}
	args := op.Args()
	return args[:n:n], args[n:]
}

func (o shapeOp) index(s *Structured) {
	s.Inputs, s.Outputs = o.split(s.Op)
	in, out := o.maps(dimsAttr(s.Op, o.list), s.Op.Arg(0).Type().Rank(), s.Outputs[0].Type().Rank())
	s.Maps = slices.Concat(slices.Repeat([]*ir.AffineMap{in}, len(s.Inputs)), slices.Repeat([]*ir.AffineMap{out}, len(s.Outputs)))
	s.Iterators = iteratorsOf(out)
}

func (o shapeOp) check(op *ir.Op) error {
	n := op.NumArgs()
	if n == 0 || o.list != "" && n%2 != 0 || !o.hasBody && n != 2 {
		return fmt.Errorf("cannot have %d operands", n)
	}
	if o.list == "" {
		return checkStructured(op)
	}
	if _, ok := op.Attr(o.list).(*ir.ArrayAttr); !ok {
		return fmt.Errorf("needs the array %s", o.list)
	}
	rank := max(op.Arg(0).Type().Rank(), op.Arg(n-1).Type().Rank())
	if o.list == "permutation" && len(dimsAttr(op, o.list)) != rank {
		return errors.New("needs one entry in its permutation for each dimension")
	}
	if err := checkDims(op, o.list, rank); err != nil {
		return err
	}
	return checkStructured(op)
}

func (o shapeOp) parse(p *ir.Parser, op *ir.Op) {
	var scalar *ir.Op
	if o.hasBody && p.Accept("{") {
		scalar = parseScalarOp(p)
	}
	ins, outs := parseOperands(p, op)
	op.AddArgs(slices.Concat(ins, outs)...)
	if len(outs) == 0 || o.list == "" && len(outs) != 1 || o.list != "" && len(ins) != len(outs) {
		panic(op.Errorf("cannot have %d inputs and %d outputs", len(ins), len(outs)))
	}
	op.AddResults(tensorTypes(outs)...)
	if o.list != "" {
		p.Expect(o.list, "=")
		op.SetAttr(o.list, ir.Array(ir.I64, p.Ints()...))
	}
	p.Attrs(op)
	if o.hasBody && scalar == nil {
		o.parseBody(p, op)
		return
	}
	addBody(op, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		in, out := args[:len(ins)], args[len(args)-1]
		if scalar == nil {
			return in
		}
		if o.list != "" {
			scalar.AddArgs(out)
		}
		scalar.AddArgs(in...)
		scalar.AddResults(out.Type())
		return b.Insert(scalar).Results()
	})
}

// parseScalarOp reads the rest of "{ arith.addf {attrs} }", the short form of a body.
func parseScalarOp(p *ir.Parser) *ir.Op {
	loc, name := p.Loc(), p.Word()
	def := ir.LookupOp(name)
	if def == nil {
		panic(loc.Errorf("unknown or unsupported op '%s'", name))
	}
	op := ir.NewOp(def, loc, nil)
	p.Attrs(op)
	p.Expect("}")
	return op
}

func (o shapeOp) parseBody(p *ir.Parser, op *ir.Op) {
	params := []ir.Param{}
	p.List("(", ")", func() {
		params = append(params, p.Param())
		p.SkipLoc()
	})
	p.Region(op, params)
	// In older files, the body of a linalg.map does not take the output's element.
	if o.list == "" && len(params) == op.NumArgs()-1 {
		op.Body(0).AddArg(op.Arg(len(params)).Type().Elem())
	}
}

func (o shapeOp) print(p *ir.Printer, op *ir.Op) {
	ins, outs := o.split(op)
	printOperands(p, ins, outs)
	if o.list != "" {
		p.Printf(" %s = [%v]", o.list, ir.Ints(op.Attr(o.list)))
	}
	p.Attrs(op, o.list)
	if o.hasBody {
		p.Printf(" (")
		p.Params(op.Body(0).Args())
		p.Printf(")")
		p.Region(op.Region(0), ir.HideArgs)
	}
}

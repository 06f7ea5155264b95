package linalg

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spvgen/spvgen/ir"
)

// memoizedMaps is a cache that MLIR shows in the generic form of some named ops.
const memoizedMaps = "linalg.memoized_indexing_maps"

// A named op is defined when a file first uses it, which keeps start-up short.
func init() { ir.DefineDialect("linalg", ir.Dialect{Op: defineNamed}) }

func rowOf(name string) *row {
	if i := slices.IndexFunc(rows[:], func(r row) bool { return r.name == name }); i >= 0 {
		return &rows[i]
	}
	return nil
}

func defineNamed(name string) *ir.OpDef {
	r := rowOf(strings.TrimPrefix(name, "linalg."))
	if r == nil {
		return nil
	}
	return ir.Define(ir.OpDef{
		Name:     name,
		Operands: structuredOperands,
		Results:  structuredResults,
		Regions:  1,
		Traits:   structuredTraits,
		Props:    r.props(),
		Parse:    r.parse,
		Print:    r.print,
		Check:    r.check,
		Info:     indexer(r.index),
	})
}

func (r *row) has(flag rowFlags) bool { return r.flags&flag != 0 }

func (r *row) inputs() int { return strings.Count(r.maps, ",") }

func (r *row) props() (names []string) {
	if r.has(strided) {
		names = append(names, "strides", "dilations")
	}
	if r.has(casting) {
		names = append(names, "cast")
	}
	if r.has(remapped) {
		names = append(names, indexingMaps)
	}
	if r.name == "elementwise" {
		names = append(names, "kind")
	}
	return names
}

// windows returns the loops that run over a window.
func (r *row) windows() []rune {
	return slices.DeleteFunc([]rune(r.loops), unicode.IsLower)
}

func (r *row) index(s *Structured) {
	s.Inputs, s.Outputs = s.Op.Group("inputs"), s.Op.Group("outputs")
	if s.Maps = mapsOf(s.Op.Attr(indexingMaps)); s.Maps == nil || !r.has(remapped) {
		s.Maps = r.defaultMaps(s.Op)
	}
	s.Iterators = iteratorsOf(s.Maps[len(s.Maps)-1])
}

func (r *row) defaultMaps(op *ir.Op) (maps []*ir.AffineMap) {
	if r.loops == "" {
		return elementwiseMaps(op.Args())
	}
	for i, subscripts := range strings.Split(r.maps, ",") {
		maps = append(maps, r.operandMap(op, subscripts, i == 0))
	}
	return maps
}

func (r *row) operandMap(op *ir.Op, subscripts string, windowed bool) *ir.AffineMap {
	loop := func(letter rune) *ir.AffineExpr { return ir.Dim(strings.IndexRune(r.loops, letter)) }
	factor := func(name string, axis int) int64 {
		if r.has(strided) && op.Attr(name) != nil {
			return ir.Ints(op.Attr(name))[axis]
		}
		return 1
	}
	var results []*ir.AffineExpr
	for _, letter := range subscripts {
		e, window := loop(letter), unicode.ToUpper(letter)
		if axis := slices.Index(r.windows(), window); windowed && axis >= 0 {
			e = e.Mul(factor("strides", axis)).Add(loop(window).Mul(factor("dilations", axis)))
		}
		results = append(results, e)
	}
	return ir.Map(len(r.loops), 0, results...)
}

// elementwiseMaps indexes every operand like the last, except those that have a single element.
func elementwiseMaps(operands []*ir.Value) []*ir.AffineMap {
	rank := operands[len(operands)-1].Type().Rank()
	maps := slices.Repeat([]*ir.AffineMap{ir.IdentityMap(rank)}, len(operands))
	for i, v := range operands {
		if !isIndexed(v.Type()) || v.Type().Rank() == 0 {
			maps[i] = ir.Map(rank, 0)
		}
	}
	return maps
}

// iteratorsOf makes a reduction of each loop that an output's map leaves out.
func iteratorsOf(output *ir.AffineMap) []Iterator {
	its := make([]Iterator, output.Dims)
	for d := range its {
		if !output.UsesDim(d) {
			its[d] = Reduction
		}
	}
	return its
}

// checkForm verifies what the maps and the body are made from.
func (r *row) checkForm(op *ir.Op) error {
	ins, want := len(op.Group("inputs")), r.inputs()
	if r.maps == "" {
		want = max(ins, 1)
	}
	if ins != want || len(op.Group("outputs")) != 1 {
		return fmt.Errorf("needs %d inputs and one output", want)
	}
	for _, name := range []string{"strides", "dilations"} {
		if n := len(r.windows()); r.has(strided) && op.Attr(name) != nil && len(ir.Ints(op.Attr(name))) != n {
			return fmt.Errorf("needs %d integers as its %s", n, name)
		}
	}
	if cast := enumAttr(op, "cast"); r.has(casting) && op.Attr("cast") != nil && cast != "cast_signed" && cast != "cast_unsigned" {
		return errors.New("needs cast_signed or cast_unsigned as its cast")
	}
	if r.name == "contract" || r.has(remapped) && op.Attr(indexingMaps) != nil {
		return r.checkRemapped(op)
	}
	return nil
}

func (r *row) checkRemapped(op *ir.Op) error {
	maps := mapsOf(op.Attr(indexingMaps))
	if len(maps) != op.NumArgs() {
		return errors.New("needs one affine map for each operand in indexing_maps")
	}
	for i, m := range maps {
		if _, ok := m.Projected(); r.name != "elementwise" && (!ok || r.loops != "" && m.Dims != len(r.loops)) {
			return fmt.Errorf("needs distinct loops of its own as the results of indexing map %d", i)
		}
	}
	return nil
}

func (r *row) check(op *ir.Op) error {
	if err := r.checkForm(op); err != nil {
		return err
	}
	return checkStructured(op)
}

func (r *row) parse(p *ir.Parser, op *ir.Op) {
	for _, name := range []string{"kind", indexingMaps} {
		if slices.Contains(op.Def.Props, name) && p.Accept(name) {
			p.Expect("=")
			op.SetAttr(name, p.Attr())
		}
	}
	op.SetGroups(parseOperands(p, op))
	p.Attrs(op)
	parseResults(p, op)
	r.finish(op)
}

// finish gives an op that has its operands and attributes all that those imply.
func (r *row) finish(op *ir.Op) {
	if err := r.checkForm(op); err != nil {
		panic(op.Errorf("%v", err))
	}
	addBody(op, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		s, n := scalars{b, op, r.has(casting) && enumAttr(op, "cast") == "cast_unsigned"}, len(args)-1
		return []*ir.Value{r.body(s, args[:n], args[n])}
	})
	if r.has(remapped) && op.Attr(indexingMaps) == nil {
		op.SetAttr(indexingMaps, ir.List(r.defaultMaps(op)...))
	}
	if r.has(withdrawn) {
		s, _ := AsStructured(op.SetAttr("fun", nil))
		s.Generalize()
	}
}

func (r *row) print(p *ir.Printer, op *ir.Op) {
	shown := []string{memoizedMaps}
	if r.name == "elementwise" {
		p.Printf(" kind=%v", op.Attr("kind"))
		shown = append(shown, "kind")
	}
	if maps := mapsOf(op.Attr(indexingMaps)); r.has(remapped) {
		if maps != nil && (r.name == "contract" || !slices.Equal(maps, r.defaultMaps(op))) {
			p.Printf(" indexing_maps = %v", op.Attr(indexingMaps))
		}
		shown = append(shown, indexingMaps)
	}
	p.Attrs(op, shown...)
	printOperands(p, op.Group("inputs"), op.Group("outputs"))
	p.ResultTypes(ir.TypesOf(op.Results()))
}

// Generalize turns every named structured op under root into a linalg.generic. See also [Decompose].
func Generalize(root *ir.Op) {
	for op := range root.Walk() {
		if op.Def == Generic {
			continue
		}
		if s, ok := AsStructured(op); ok {
			s.Generalize()
		}
	}
}

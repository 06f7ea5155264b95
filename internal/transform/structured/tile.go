package structured

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var _ = define(rewriter{
	name: "tile_using_for", operands: "dynamic_sizes:any...", results: "tiled_linalg_op:ops loops:ops...",
	syntax: "{target} tile_sizes {mixed dynamic_sizes static_sizes}{fixed} {?}interchange = {ints interchange}{/} {attrs} : {functype}",
	fields: fixedSizes("static_sizes"),
	check:  func(op *ir.Op) error { return checkLoops(op, "static_sizes") },
	run: func(s *step) error {
		sizes, err := s.sizes("dynamic_sizes", "static_sizes")
		if err != nil {
			return err
		}
		tiled, err := s.tile(scf.For, sizes, nil, s.list("interchange"))
		s.addTiled(tiled)
		return err
	},
})

// fixedSizes returns a field that has no text. It says what MLIR's generic form must: that no entry of a list is scalable.
func fixedSizes(list string) map[string]ir.Field {
	return map[string]ir.Field{"fixed": {
		Attrs: []string{"scalable_sizes"},
		Parse: func(_ *ir.Parser, op *ir.Op) {
			op.SetAttr("scalable_sizes", ir.Array(ir.I1, make([]int64, len(ir.Ints(op.Attr(list))))...))
		},
		Print: func(*ir.Printer, *ir.Op) {},
	}}
}

func checkLoops(op *ir.Op, sizes string) error {
	n := len(slices.DeleteFunc(slices.Clone(ir.Ints(op.Attr(sizes))), func(n int64) bool { return n == 0 }))
	if n != op.NumResults()-1 {
		return fmt.Errorf("makes %d loops, but has results for %d", n, op.NumResults()-1)
	}
	return nil
}

func (s *step) addTiled(tiled linalg.Tiled) {
	s.AddOps(0, tiled.Op)
	for i, loop := range tiled.Loops {
		s.AddOps(1+i, loop)
	}
}

// tile replaces the target by loops over its tiles, given their sizes or their counts. A loop with neither stays whole.
func (s *step) tile(def *ir.OpDef, sizes, counts []shaped.Mixed, interchange []int64) (linalg.Tiled, error) {
	t, err := s.tileable()
	if err != nil {
		return linalg.Tiled{}, err
	}
	if def == scf.For && len(sizes) > t.Loops() {
		return linalg.Tiled{}, fmt.Errorf("has %d tile sizes, but the op has %d loops", len(sizes), t.Loops())
	}
	order, err := permutation("its interchange", interchange, t.Loops())
	if err != nil {
		return linalg.Tiled{}, err
	}
	nest := linalg.Nest{Def: def, Cuts: cutsOf(order, sizes, counts)}
	for _, c := range nest.Cuts {
		if def == scf.Forall && !t.Separates(c.Loop) && !once(s.b, t, c) {
			return linalg.Tiled{}, fmt.Errorf("cannot run the tiles of loop %d at once, as they update the same elements; see tile_reduction_using_forall", c.Loop)
		}
	}
	if err := s.prepare(t, nest); err != nil {
		return linalg.Tiled{}, err
	}
	tiled := nest.Replace(t, nil)
	s.mapLoops(tiled)
	return tiled, nil
}

func cutsOf(order []int, sizes, counts []shaped.Mixed) (cuts []linalg.Cut) {
	for _, loop := range order {
		if c := (linalg.Cut{Loop: loop, Size: entry(sizes, loop), Count: entry(counts, loop)}); c.Size.Static != 0 || c.Count.Static != 0 {
			cuts = append(cuts, c)
		}
	}
	return cuts
}

// once reports whether a cut leaves just one tile.
func once(b *ir.Builder, t linalg.Tileable, c linalg.Cut) bool {
	return c.Count.Static == 1 || c.Size.Static > 0 && linalg.Bounds(t.Range(b, c.Loop)).Hi <= c.Size.Static
}

func (s *step) mapping() []ir.Attr { return ir.Elems(s.Op.Attr("mapping")) }

func (s *step) prepare(t linalg.Tileable, nest linalg.Nest) error {
	if n := len(s.mapping()); n > 0 && n != len(nest.Cuts) && len(nest.Cuts) > 0 {
		return fmt.Errorf("has a mapping for %d loops, but makes %d", n, len(nest.Cuts))
	}
	var loops []int
	for _, c := range nest.Cuts {
		loops = append(loops, c.Loop)
	}
	if err := t.Prepare(loops); err != nil {
		return fmt.Errorf("cannot tile the op: %w", err)
	}
	return nil
}

func (s *step) mapLoops(tiled linalg.Tiled) {
	if len(s.mapping()) > 0 && len(tiled.Loops) > 0 {
		tiled.Loops[0].SetAttr("mapping", s.Op.Attr("mapping"))
	}
}

// forallLists are the two ways to say how an scf.forall cuts. Each is [%a, 4], or *(%all) for a handle that has the whole list.
var forallLists = [2]string{"num_threads", "tile_sizes"}

var _ = define(rewriter{
	name: "tile_using_forall", results: "tiled_op:ops forall_op:ops",
	operands: "num_threads:any... tile_sizes:any... packed_num_threads:any? packed_tile_sizes:any?",
	syntax:   "{target}{lists} {?}(mapping = {attr mapping}){/} {attrs} : {functype}",
	parse:    parseForall,
	fields: map[string]ir.Field{"lists": {Attrs: []string{"static_num_threads", "static_tile_sizes"}, Print: func(p *ir.Printer, op *ir.Op) {
		for _, name := range forallLists {
			if packed := op.Group("packed_" + name); len(packed) > 0 {
				p.Printf(" %s *(%v)", name, packed)
			} else if static := ir.Ints(op.Attr("static_" + name)); len(static) > 0 {
				p.Printf(" %s [", name)
				p.Mixed(op.Group(name), static)
				p.Printf("]")
			}
		}
	}}},
	lists: "static_num_threads static_tile_sizes",
	check: func(op *ir.Op) error {
		given := 0
		for _, name := range forallLists {
			static := ir.Ints(op.Attr("static_" + name))
			if shaped.CountDynamic(static) != len(op.Group(name)) {
				return fmt.Errorf("needs an operand for each dynamic entry of its %s", name)
			}
			given += min(len(static), 1) + len(op.Group("packed_"+name))
		}
		if given != 1 {
			return errors.New("needs either num_threads or tile_sizes")
		}
		return nil
	},
	run: func(s *step) (err error) {
		var lists [2][]shaped.Mixed
		for i, name := range forallLists {
			if packed := s.Op.Group("packed_" + name); len(packed) > 0 {
				lists[i], err = s.entries(packed[0], everyEntry)
			} else {
				lists[i], err = s.sizes(name, "static_"+name)
			}
			if err != nil {
				return err
			}
		}
		tiled, err := s.tile(scf.Forall, lists[1], lists[0], nil)
		s.addTiled(tiled)
		return err
	},
})

func parseForall(p *ir.Parser, op *ir.Op) {
	refs := [5][]ir.Ref{{p.Ref()}}
	for p.Peek(forallLists[0]) || p.Peek(forallLists[1]) {
		i := p.OneOf(forallLists[:]...)
		if p.Accept("*") {
			p.Expect("(")
			refs[3+i] = []ir.Ref{p.Ref()}
			p.Expect(")")
			continue
		}
		var static []int64
		refs[1+i], static = p.Mixed("[", "]")
		op.SetAttr("static_"+forallLists[i], ir.Array(ir.I64, static...))
	}
	if p.Accept("(") {
		p.Expect("mapping", "=")
		op.SetAttr("mapping", p.Attr())
		p.Expect(")")
	}
	parseSignature(p, op, refs[:])
}

// parseSignature reads "{attrs} : (types) -> types", and gives op its groups of operands.
func parseSignature(p *ir.Parser, op *ir.Op, refs [][]ir.Ref) {
	p.Attrs(op)
	p.Expect(":")
	t := p.FuncType()
	values, groups := p.ResolveAll(slices.Concat(refs...), t.Inputs()), make([][]*ir.Value, len(refs))
	for i := range refs {
		groups[i], values = values[:len(refs[i])], values[len(refs[i]):]
	}
	op.SetGroups(groups...)
	op.AddResults(t.Outputs()...)
}

var _ = define(rewriter{
	name: "scalarize",
	run: func(s *step) error {
		op, err := s.structured()
		if err != nil {
			return err
		}
		sizes := make([]shaped.Mixed, op.Loops())
		for loop, n := range op.StaticRanges() {
			if n == ir.Dynamic {
				sizes[loop] = shaped.Static(1)
			}
		}
		tiled, err := s.tile(scf.For, sizes, nil, nil)
		s.AddOps(0, tiled.Op)
		return err
	},
})

var _ = define(rewriter{
	name: "convert_to_loops",
	run: func(s *step) error {
		op, err := s.structured()
		if err != nil {
			return err
		}
		if s.target.NumResults() > 0 {
			return errors.New("needs an op on memrefs")
		}
		s.AddOps(0, op.ToLoops()...)
		return nil
	},
})

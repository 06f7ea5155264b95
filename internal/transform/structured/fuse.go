package structured

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var _ = define(rewriter{
	name: "fuse", operands: "tile_sizes:any... tile_interchange:any...", results: "transformed:ops loops:ops...",
	syntax: "{target} {?}tile_sizes {mixed tile_sizes static_tile_sizes}{/} {?}interchange {mixed tile_interchange static_tile_interchange}{/}" +
		" {attrs} : {functype}",
	parse: func(p *ir.Parser, op *ir.Op) {
		refs := [3][]ir.Ref{{p.Ref()}}
		for p.Peek("tile_sizes") || p.Peek("interchange") {
			i := p.OneOf("tile_sizes", "interchange")
			var static []int64
			refs[1+i], static = p.Mixed("[", "]")
			op.SetAttr([...]string{"static_tile_sizes", "static_tile_interchange"}[i], ir.Array(ir.I64, static...))
		}
		parseSignature(p, op, refs[:])
	},
	attrs: "apply_cleanup use_forall",
	check: func(op *ir.Op) error {
		if op.Attr("use_forall") == nil {
			return checkLoops(op, "static_tile_sizes")
		}
		if op.NumResults() != 2 {
			return errors.New("needs one result for its scf.forall")
		}
		return nil
	},
	run: func(s *step) error {
		sizes, err := s.sizes("tile_sizes", "static_tile_sizes")
		if err != nil {
			return err
		}
		order, err := s.sizes("tile_interchange", "static_tile_interchange")
		if err != nil {
			return err
		}
		def, fusion := scf.For, linalg.Fusion{}
		if s.flag("use_forall") {
			def = scf.Forall
		}
		if s.flag("apply_cleanup") {
			fusion.Through = sliceSource
		}
		tiled, err := s.tile(def, sizes, nil, shapeOf(order))
		fusion.Run(tiled)
		s.addTiled(tiled)
		return err
	},
})

// sliceSource replaces a slice of a slice, a cast or a reshape by one of that op's source, which it returns, or nil.
func sliceSource(slice *ir.Op) *ir.Op {
	for _, swap := range []func(*ir.Builder, *ir.Op) *ir.Op{sliceOfSlice, sliceOfCast, sliceOfExpand, sliceOfCollapse} {
		view := slice.Arg(0).Op()
		if earlier := swap(ir.Before(slice), slice); earlier != nil {
			if view.Unused() {
				view.Erase()
			}
			return earlier
		}
	}
	return nil
}

var _ = transform.Define(transform.Def{
	OpDef: ir.OpDef{
		Name: "transform.structured.fuse_into_containing_op", Operands: "producer_op:ops containing_op:ops", Results: "fused_op:ops new_containing_op:ops",
		Syntax: "{producer_op} into {containing_op} {attrs} : {functype}",
	},
	Consumes: "producer_op",
	Repeats:  true,
	Apply: func(c *transform.Call) error {
		containing, err := c.One(c.Op.Arg(1))
		if err != nil {
			return err
		}
		c.AddOps(1, containing)
		old := opsIn(scopeOf(containing))
		defer sweep(scopeOf(containing), old)
		// Fusing one producer may give the next its uses inside.
		for rest := c.Ops(c.Op.Arg(0)); len(rest) > 0; {
			i := slices.IndexFunc(rest, func(p *ir.Op) bool { return !containing.Contains(p) && nextUse(p, containing, nil) != nil })
			if i < 0 {
				return c.Fail(rest[0], "could not find next producer to fuse into container")
			}
			producer := rest[i]
			fused, err := fuseInto(producer, containing)
			if c.AddOps(0, fused...); err != nil {
				return c.Fail(producer, "%v", err)
			}
			rest = slices.DeleteFunc(rest, func(p *ir.Op) bool { return p == producer })
		}
		return nil
	},
})

// nextUse returns a use of producer by containing or by an op in it, other than those that are done.
func nextUse(producer, containing *ir.Op, done []*ir.Op) *ir.Use {
	for op := range containing.Walk() {
		if slices.Contains(done, op) {
			continue
		}
		for _, v := range op.Args() {
			if v.Op() != producer {
				continue
			}
			for use := range v.Uses() {
				if use.Op == op {
					return use
				}
			}
		}
	}
	return nil
}

// fuseInto makes each use of producer in containing compute the part that it takes, or else all. It returns the copies.
func fuseInto(producer, containing *ir.Op) (fused []*ir.Op, err error) {
	if producer.Effects() != ir.Pure {
		return nil, errors.New("cannot repeat an op that has effects")
	}
	if containing.Has(ir.Isolated) || len(containing.Regions()) == 0 {
		return nil, errors.New("needs a containing op with a body that may use values from outside")
	}
	_, tileable := linalg.AsTileable(producer)
	for _, v := range producer.Results() {
		fused = append(fused, fuseStart(v, containing)...)
	}
	for skip := []*ir.Op{containing}; ; {
		use := nextUse(producer, containing, skip)
		if use == nil {
			break
		}
		user, v := use.Op, use.Op.Arg(use.Index)
		var copied *ir.Op
		switch {
		case tileable && user.Is(tensor.Dim):
			skip = append(skip, user)
			continue
		case user.Is(tensor.ExtractSlice) && use.Index == 0 && containing.Is(scf.Forall):
			copied = linalg.FuseAndShare(user, containing)
		case user.Is(tensor.ExtractSlice) && use.Index == 0:
			copied = linalg.FuseSlice(user)
		}
		if copied == nil {
			at := user
			if at.Parent().Is(scf.InParallel) || at.Parent().Is(vector.Mask) {
				at = at.Parent()
			}
			copied = ir.Before(at).Clone(producer, ir.Mapping{})
			use.Set(copied.Result(v.Index()))
		}
		fused = append(fused, copied)
	}
	if fused == nil {
		return nil, errors.New("cannot fuse into the loop: it does not take each part of the producer's result once")
	}
	return fused, nil
}

// fuseStart fuses v where the loops in containing start from it.
func fuseStart(v *ir.Value, containing *ir.Op) (fused []*ir.Op) {
	for slice := range containing.Walk() {
		if !slice.Is(tensor.ExtractSlice) || slice.Block() == nil || slice.Arg(0) == v {
			continue
		}
		origin, loops := linalg.Origin(slice.Arg(0), containing)
		if origin != v {
			continue
		}
		arg := slice.Arg(0)
		copies := linalg.FuseCarried(slice, containing)
		// A trip of an scf.forall sees what the loop started from. But what no trip writes must still come from the whole producer.
		if copies == nil && len(loops) == 1 && loops[0].Is(scf.Forall) {
			slice.SetArg(0, v)
			if copied := linalg.FuseSlice(slice); copied != nil {
				copies = []*ir.Op{copied}
			} else {
				slice.SetArg(0, arg)
			}
		}
		fused = append(fused, copies...)
	}
	return fused
}

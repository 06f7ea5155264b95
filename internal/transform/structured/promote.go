package structured

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var _ = define(rewriter{
	name: "promote", ints: "alignment", lists: "operands_to_promote use_full_tile_buffers",
	attrs: "use_full_tiles_by_default use_original_subview_size use_alloca memory_space mapping",
	run:   (*step).promote,
})

func (s *step) promote() error {
	op, err := s.structured()
	if err != nil {
		return err
	}
	var chosen []int
	for i, v := range op.Operands() {
		if listed := s.list("operands_to_promote"); v.DefinedBy(memref.SubView) != nil && (len(listed) == 0 || slices.Contains(listed, int64(i))) {
			chosen = append(chosen, i)
		}
	}
	if chosen == nil {
		return errors.New("needs a memref.subview among the operands to promote")
	}
	if err := op.Reorderable(); err != nil {
		return fmt.Errorf("cannot promote: %w", err)
	}
	how, err := s.staging()
	if err != nil {
		return err
	}
	ends := make([]*shaped.Mixed, op.Loops())
	for loop := range ends {
		ends[loop] = new(op.Range(s.b, loop))
	}
	full := make([]*ir.Value, s.target.NumArgs())
	for _, i := range chosen {
		flags, how := s.list("use_full_tile_buffers"), how
		if entry(flags, i) != 0 || i >= len(flags) && s.flag("use_full_tiles_by_default") {
			how.Clear = func(b *ir.Builder, buffer *ir.Value) {
				full[i] = buffer
				newFill(b, arith.Zero(b, buffer.Type().Elem()), buffer)
			}
		}
		op.Stage(i, how)
	}
	op, _ = s.structured()
	useFullTiles(op, full, ends)
	s.AddOps(0, s.target)
	return nil
}

func (s *step) staging() (linalg.Staging, error) {
	how := linalg.Staging{Alloca: s.flag("use_alloca"), Space: s.Op.Attr("memory_space"), Alignment: s.Op.Attr("alignment"), Limit: linalg.Unbounded - 1,
		Copy: func(b *ir.Builder, from, to *ir.Value) { newCopy(b, from, to) }}
	if n := s.Op.IntAttr("alignment"); n < 0 || n&(n-1) != 0 {
		return how, fmt.Errorf("needs a power of two as its alignment, not %d", n)
	}
	if s.flag("use_original_subview_size") {
		how.Limit = -1
	}
	if mapping := s.mapping(); len(mapping) > 0 {
		space, _ := mapping[0].(ir.DialectAttr)
		if len(mapping) > 1 || space.Name != "gpu.memory_space" || space.Body != "workgroup" && space.Body != "private" {
			return how, errors.New("needs #gpu.memory_space<workgroup> or <private> as its mapping")
		}
		how.Space, how.Alloca = ir.DialectAttr{Name: "gpu.address_space", Body: space.Body}, space.Body == "private"
		how.Copy = func(b *ir.Builder, from, to *ir.Value) {
			synchronized := how.Space == gpu.WorkgroupSpace && s.target.Enclosing(gpu.Launch) != nil
			if synchronized {
				b.New(gpu.Barrier, nil)
			}
			if b.New(memref.Copy, nil, from, to); synchronized {
				b.New(gpu.Barrier, nil)
			}
		}
	}
	for loop := s.target.Enclosing(scf.Forall); loop != nil && how.Space == gpu.WorkgroupSpace; loop = loop.Enclosing(scf.Forall) {
		if m := loop.Attr("mapping"); m != nil && !strings.Contains(m.String(), "gpu.block") {
			return how, errors.New("cannot give the tile of one thread a buffer that the workgroup shares")
		}
	}
	return how, nil
}

// useFullTiles makes op work on whole buffers, which are zero past the tiles, if all operands then agree on the ranges of the loops.
func useFullTiles(op *linalg.Structured, full []*ir.Value, ends []*shaped.Mixed) {
	operands, fills := op.Operands(), make([]ir.Attr, len(full))
	for i, buffer := range full {
		if buffer != nil {
			operands[i], fills[i] = buffer, ir.ScalarAttr{Type: buffer.Type().Elem()}
		}
	}
	for loop, end := range ends {
		var sizes []int64
		grows := false
		for i, m := range op.Maps {
			for _, dim := range bareDims(m, loop) {
				sizes = append(sizes, operands[i].Type().Shape()[dim])
				grows = grows || full[i] != nil && sizes[len(sizes)-1] != end.Static
			}
		}
		if !grows {
			ends[loop] = nil
		} else if slices.Min(sizes) != slices.Max(sizes) || slices.ContainsFunc(op.Maps, func(m *ir.AffineMap) bool { return inSum(m, loop) }) {
			return
		}
	}
	confine(op, ends, fills)
	op.Op.SetArgs(operands...)
}

var _ = transform.Define(transform.Def{
	OpDef: ir.OpDef{
		Name: "transform.structured.promote_tensor", Operands: "tensor:values", Results: "promoted:same(tensor)",
		Syntax: "{?}to {attr memory_space}{/} {tensor} {attrs} : {type tensor}",
	},
	Apply: func(c *transform.Call) error {
		for _, v := range c.Values(c.Op.Arg(0)) {
			if !v.Type().IsTensor() || v.Type().IsUnranked() {
				return c.Fail(v.Op(), "needs a ranked tensor, not %v", v.Type())
			}
			b, uses := linear.AfterDefinition(v), slices.Collect(v.Uses())
			_, dynamic := shaped.Split(linalg.Sizes(b, v))
			promoted := b.NewGrouped(bufferization.AllocTensor, []*ir.Type{v.Type()}, dynamic, nil, nil).SetAttr("memory_space", c.Op.Attr("memory_space")).Result(0)
			if slices.ContainsFunc(uses, func(use *ir.Use) bool { return !overwrites(use) }) {
				promoted = b.Value(bufferization.MaterializeInDestination, v.Type(), v, promoted)
			}
			for _, use := range uses {
				use.Set(promoted)
			}
			c.AddValues(0, promoted)
		}
		return nil
	},
})

// overwrites reports whether a use takes nothing from a tensor but its shape.
func overwrites(use *ir.Use) bool {
	op, ok := linalg.AsStructured(use.Op)
	if !ok || use.Index < len(op.Inputs) || op.Reads(use.Index) {
		return false
	}
	loops, projected := op.Maps[use.Index].Projected()
	return projected && len(loops) == op.Loops()
}

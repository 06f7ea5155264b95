package structured

import (
	"errors"
	"fmt"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var _ = define(rewriter{
	name: "split", operands: "dynamic_chunk_sizes:any?", results: "split_list:ops",
	syntax: "{target} after {point} {attrs} : {type target}{?}, {type dynamic_chunk_sizes}{/}",
	fields: map[string]ir.Field{"point": {Attrs: []string{"static_chunk_sizes"}, Print: func(p *ir.Printer, op *ir.Op) {
		p.Mixed(op.Args()[1:], []int64{op.IntAttr("static_chunk_sizes")})
	}}},
	parse: func(p *ir.Parser, op *ir.Op) {
		refs, point := []ir.Ref{p.Ref()}, ir.Dynamic
		if p.Expect("after"); p.Peek("%") {
			refs = append(refs, p.Ref())
		} else {
			point = p.Int()
		}
		p.Attrs(op.SetAttr("static_chunk_sizes", ir.IntAttr(ir.I64, point)))
		p.Expect(":")
		op.AddArgs(p.ResolveAll(refs, p.Types())...)
		op.AddResults(op.Arg(0).Type())
	},
	ints: "dimension static_chunk_sizes", attrs: "multiway",
	check: func(op *ir.Op) error {
		if n := op.IntAttr("static_chunk_sizes"); (n == ir.Dynamic) != (op.NumArgs() > 1) || n != ir.Dynamic && n < 0 {
			return errors.New("needs either a handle or a number that is not negative as the place to split")
		}
		return nil
	},
	run: (*step).split,
	// The lower parts of all targets come first.
	finish: func(s *step) { s.AddOps(0, s.later...) },
})

// dimension returns the target and the loop of it that the script's op names.
func (s *step) dimension() (linalg.Tileable, int, error) {
	t, err := s.tileable()
	loop := s.Op.IntAttr("dimension")
	if err == nil && (s.Op.Attr("dimension") == nil || loop < 0 || loop >= int64(t.Loops())) {
		err = fmt.Errorf("needs one of the op's %d loops as its dimension", t.Loops())
	}
	return t, int(loop), err
}

func (s *step) split() error {
	t, loop, err := s.dimension()
	if err != nil {
		return err
	}
	chunks := []shaped.Mixed{shaped.Static(s.Op.IntAttr("static_chunk_sizes"))}
	switch {
	case s.flag("multiway") && s.turns > 1:
		err = errors.New("needs one target to split in many ways")
	case s.flag("multiway") && s.Op.NumArgs() > 1:
		chunks, err = s.entries(s.Op.Arg(1), everyEntry)
	case s.Op.NumArgs() > 1:
		chunks, err = s.entries(s.Op.Arg(1), s.turn)
	}
	if err != nil {
		return err
	}
	if err := t.Prepare([]int{loop}); err != nil {
		return fmt.Errorf("cannot split the op: %w", err)
	}
	whole, dests := t.Range(s.b, loop), t.Dests(s.b)
	offset, left := linear.Const(0), whole
	var parts []*ir.Op
	for i := 0; i <= len(chunks) && (left.Static != 0 || parts == nil); i++ {
		size := left
		if i < len(chunks) {
			size = mixed(s.b, linear.Min(s.b, linalg.Expr(left), atLeast(s.b, chunks[i], 0)))
		}
		if size.Static == 0 && left.Static != 0 {
			continue
		}
		tile := make([]*linalg.Span, t.Loops())
		tile[loop] = &linalg.Span{Offset: mixed(s.b, offset), Size: size, MayBeEmpty: size.Static <= 0}
		piece := t.Tile(s.b, dests, tile)
		if parts = append(parts, piece.Op); len(piece.Parts) > 0 {
			dests = piece.Insert(s.b, dests)
		}
		offset, left = offset.Add(linalg.Expr(size)), linalg.Sub(s.b, left, size)
	}
	s.target.ReplaceWith(dests[:s.target.NumResults()]...)
	s.AddOps(0, parts[0])
	s.later = append(s.later, parts[1:]...)
	return nil
}

func atLeast(b *ir.Builder, m shaped.Mixed, least int64) linear.Expr {
	switch {
	case linalg.Bounds(m).Lo >= least:
		return linalg.Expr(m)
	case m.Value == nil:
		return linear.Const(least)
	}
	return linear.Atom(arith.Binary(b, arith.MaxSI, m.Value, arith.Idx(b, least)))
}

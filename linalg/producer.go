package linalg

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// Fusion says which producers [Fusion.Run] moves into loops.
type Fusion struct {
	// Accept, if set, is asked about each tensor that could be computed in parts.
	Accept func(v *ir.Value) bool
	// Through, if set, may replace a slice of a view by one of the view's source, which it returns.
	Through func(slice *ir.Op) *ir.Op
}

// Run makes each tile compute the parts of its operands that it needs, and so on for the operands of those.
func (f Fusion) Run(tiled Tiled) {
	if len(tiled.Loops) == 0 {
		return
	}
	for work := tiled.Op.Args(); len(work) > 0; work = work[1:] {
		slice := work[0].DefinedBy(tensor.ExtractSlice)
		if slice == nil || slice.Block() == nil || !tiled.Loops[0].Contains(slice) {
			continue
		}
		if f.Through != nil {
			if earlier := f.Through(slice); earlier != nil {
				work = append(work, earlier.Result(0))
				continue
			}
		}
		v, _ := Origin(slice.Arg(0), tiled.Loops[0])
		if v.Op() == nil || v.DefinedIn(tiled.Loops[0]) || f.Accept != nil && !f.Accept(v) {
			continue
		}
		var fused []*ir.Op
		if v != slice.Arg(0) {
			fused = FuseCarried(slice, tiled.Loops[0])
		} else if op := FuseSlice(slice); op != nil {
			fused = []*ir.Op{op}
		}
		for _, op := range fused {
			work = append(work, op.Args()...)
		}
		if fused != nil && v.Op().Unused() {
			v.Op().Erase()
		}
	}
}

// Origin returns the tensor from which the loops in outermost start v, and those loops, the outermost first.
// If they do not carry v, that is v itself.
func Origin(v *ir.Value, outermost *ir.Op) (origin *ir.Value, loops []*ir.Op) {
	for v.Op() == nil {
		loop, i := carrier(v)
		if loop == nil || !outermost.Contains(loop) {
			break
		}
		init, _ := scf.Carried(loop, i)
		v, loops = loop.Arg(init), slices.Insert(loops, 0, loop)
	}
	return v, loops
}

// sliceProducer returns the op that makes v, if it can compute the box of slice in place of it.
func sliceProducer(v *ir.Value, slice *ir.Op) Tileable {
	t, ok := AsTileable(v.Op())
	box := shaped.SliceOf(slice)
	if !ok || v.Op().Effects() != ir.Pure || slices.ContainsFunc(box.Strides, func(m shaped.Mixed) bool { return Folded(m).Static != 1 }) {
		return nil
	}
	for dim := range box.Sizes {
		if t.loopOf(v.Index(), dim) < 0 && !spans(box, dim, v) {
			return nil
		}
	}
	return t
}

// spans reports whether box has all of one dimension of v.
func spans(box shaped.Slice, dim int, v *ir.Value) bool {
	return Folded(box.Offsets[dim]).Static == 0 && SameSize(box.Sizes[dim], v, dim)
}

// FuseSlice replaces a slice of an op's result by a copy of the op that computes only that. It returns the copy, or nil.
func FuseSlice(slice *ir.Op) *ir.Op {
	v := slice.Arg(0)
	t := sliceProducer(v, slice)
	if t == nil {
		return nil
	}
	return produce(t, v, slice, t.Dests(ir.Before(v.Op()))).Op
}

// produce replaces slice by a tile of t, which makes v.
func produce(t Tileable, v *ir.Value, slice *ir.Op, dests []*ir.Value) Piece {
	b, box, tile := ir.Before(slice), shaped.SliceOf(slice), make([]*Span, t.Loops())
	for dim, size := range box.Sizes {
		if !spans(box, dim, v) {
			tile[t.loopOf(v.Index(), dim)] = &Span{Offset: box.Offsets[dim], Size: size, MayBeEmpty: Bounds(size).Lo <= 0}
		}
	}
	piece := t.Tile(b, dests, tile)
	part, want := piece.Parts[v.Index()].Value, slice.Result(0).Type()
	if want.Rank() < len(box.Sizes) {
		part = NewSlice(b, part, shaped.Box(nil, box.Sizes), want.Shape())
	}
	slice.ReplaceWith(shaped.CastTo(b, part, want))
	return piece
}

// FuseCarried is [FuseSlice] for a slice of what the loops in outermost carry, starting from an op's result.
// They then start from that op's destination. So they must take each part of it once, and write it back; if not, it returns nil.
func FuseCarried(slice, outermost *ir.Op) (fused []*ir.Op) {
	arg := slice.Arg(0)
	v, loops := Origin(arg, outermost)
	t, p := sliceProducer(v, slice), newProver(loops[0])
	if t == nil || !p.partitions(loops, shaped.SliceOf(slice), v) {
		return nil
	}
	reads := p.updatesOnly(arg, shaped.SliceOf(slice))
	if reads == nil {
		return nil
	}
	_, i := carrier(arg)
	init, _ := scf.Carried(loops[len(loops)-1], i)
	for _, inner := range slices.Backward(loops[1:]) {
		outer, j := carrier(inner.Arg(init))
		if !outer.Is(scf.For) || outer.Body(0).Last().Arg(j) != inner.Result(i) || inner.Result(i).OnlyUse() == nil || len(elementUses(inner.Arg(init))) != 1 {
			return nil
		}
		i = j
		init, _ = scf.Carried(outer, i)
	}
	dests := slices.Clone(t.Dests(ir.Before(v.Op())))
	loops[0].SetArg(init, dests[v.Index()])
	dests[v.Index()] = arg
	for _, read := range reads {
		fused = append(fused, produce(t, v, read, dests).Op)
	}
	return fused
}

// elementUses returns the uses of v that take more than its sizes.
func elementUses(v *ir.Value) (uses []*ir.Use) {
	for use := range v.Uses() {
		if !use.Op.Is(tensor.Dim) {
			uses = append(uses, use)
		}
	}
	return uses
}

// updatesOnly returns the slices of arg, if its loop does nothing with it but to read box and to write that back.
func (p *prover) updatesOnly(arg *ir.Value, box shaped.Slice) (reads []*ir.Op) {
	loop, i := carrier(arg)
	writes := 0
	for _, use := range elementUses(arg) {
		op := use.Op
		if !op.Is(tensor.ExtractSlice, tensor.InsertSlice, tensor.ParallelInsertSlice) || !p.sameBox(shaped.SliceOf(op), box) {
			return nil
		}
		switch {
		case op.Is(tensor.ExtractSlice):
			reads = append(reads, op)
		case use.Index == 1 && op.Is(tensor.ParallelInsertSlice):
			writes++
		case use.Index == 1 && loop.Is(scf.For) && loop.Body(0).Last().Arg(i) == op.Result(0) && op.Result(0).OnlyUse() != nil:
			writes++
		default:
			return nil
		}
	}
	if writes != 1 {
		return nil
	}
	return reads
}

// FuseAndShare is [FuseSlice] for a slice in the body of an scf.forall. If the slices make up the op's result,
// the loop gains that as a result of its own, for the uses that follow it.
func FuseAndShare(slice, forall *ir.Op) *ir.Op {
	v, box := slice.Arg(0), shaped.SliceOf(slice)
	var later []*ir.Use
	for _, use := range elementUses(v) {
		if user := forall.Block().Ancestor(use.Op); user != nil && forall.Before(user) {
			later = append(later, use)
		}
	}
	t := sliceProducer(v, slice)
	if t == nil || later == nil || slice.Block() != forall.Body(0) || !newProver(forall).partitions([]*ir.Op{forall}, box, v) {
		return FuseSlice(slice)
	}
	dests := slices.Clone(t.Dests(ir.Before(v.Op())))
	forall.SetGroups(forall.Group("dynamicLowerBound"), forall.Group("dynamicUpperBound"), forall.Group("dynamicStep"),
		append(forall.Group("outputs"), dests[v.Index()]))
	forall.AddResults(v.Type())
	shared := forall.Body(0).AddArg(v.Type())
	dests[v.Index()] = shared
	piece := produce(t, v, slice, dests)
	part := piece.Parts[v.Index()]
	part.Box.New(ir.AtEnd(forall.Body(0).Last().Body(0), piece.Op.Loc), tensor.ParallelInsertSlice, nil, part.Value, shared)
	for _, use := range later {
		use.Set(forall.Result(forall.NumResults() - 1))
	}
	return piece.Op
}

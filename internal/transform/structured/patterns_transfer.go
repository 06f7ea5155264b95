package structured

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/internal/transform/vectors"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

func transferFolding() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.On(vector.TransferRead, "read-of-slice", readOfSlice), rewrite.On(tensor.InsertSlice, "insert-of-write", insertOfWrite)}
}

func padVectorization() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.On(vector.TransferRead, "read-of-pad", readOfPad),
		rewrite.On(tensor.ExtractSlice, "unpad-of-write", unpadOfWrite),
		rewrite.On(tensor.InsertSlice, "insert-of-pad", insertOfPad),
	}
}

func unmasked(op *ir.Op) bool { return len(op.Group("mask")) == 0 && !op.Parent().Is(vector.Mask) }

// rebase makes a transfer on a part of whole, whose box has no strides, one on whole.
func rebase(b *ir.Builder, op *ir.Op, whole *ir.Value, box shaped.Slice) {
	base, indices := op.Group("base")[0], op.Group("indices")
	at, kept := slices.Clone(box.Offsets), box.Kept(base.Type().Shape())
	for i, dim := range kept {
		at[dim] = mixed(b, linalg.Expr(at[dim]).Add(linear.Atom(indices[i])))
	}
	m := op.Attr("permutation_map").(*ir.AffineMap)
	op.SetAttr("permutation_map", m.Compose(ir.Projection(len(at), kept...)))
	op.SetAttr("in_bounds", ir.List(slices.Repeat([]ir.Attr{ir.BoolAttr(true)}, len(m.Results))...))
	if op.Is(vector.TransferRead) {
		op.SetGroups([]*ir.Value{whole}, emitAll(b, at), op.Group("padding"), op.Group("mask"))
		return
	}
	op.SetGroups(op.Args()[:1], []*ir.Value{whole}, emitAll(b, at), nil)
	op.Result(0).SetType(whole.Type())
}

func readOfSlice(b *ir.Builder, op *ir.Op) bool {
	slice := op.Arg(0).DefinedBy(tensor.ExtractSlice)
	if slice == nil || !allAre(shaped.SliceOf(slice).Strides, 1) || !inBounds(op) || op.Parent().Is(vector.Mask) {
		return false
	}
	rebase(b, op, slice.Arg(0), shaped.SliceOf(slice))
	return true
}

// fills reports whether a write leaves nothing of its base.
func fills(write *ir.Op) bool {
	return unmasked(write) && transform.Inside(write) && slices.Equal(vector.Reach(write), write.Arg(1).Type().Shape())
}

func insertOfWrite(b *ir.Builder, op *ir.Op) bool {
	write, box := op.Arg(0).DefinedBy(vector.TransferWrite), shaped.SliceOf(op)
	if write == nil || !allAre(box.Strides, 1) || !fills(write) {
		return false
	}
	direct := write.Clone(ir.Mapping{})
	rebase(b, direct, op.Arg(1), box)
	op.ReplaceWith(b.Insert(direct).Results()...)
	return true
}

// pastTheEnd returns the pad that makes v, if it pads only at the ends of the dimensions along which a transfer runs.
func pastTheEnd(v *ir.Value, transfer *ir.Op) *ir.Op {
	pad := v.DefinedBy(tensor.Pad)
	if pad == nil || !unmasked(transfer) || !inBounds(transfer) {
		return nil
	}
	low, high := tensor.Padding(pad)
	for dim := range high {
		if !allAre(low, 0) || linalg.Folded(high[dim]).Static != 0 && !slices.Contains(vector.TransferOf(transfer).Dims, dim) {
			return nil
		}
	}
	return pad
}

// unpromise lets a transfer run past the end of its base.
func unpromise(op *ir.Op) {
	t := vector.TransferOf(op)
	for i, dim := range t.Dims {
		t.InBounds[i] = dim == vector.Repeated
	}
	vectors.Describe(op, t)
}

func readOfPad(b *ir.Builder, read *ir.Op) bool {
	pad := pastTheEnd(read.Arg(0), read)
	if pad == nil {
		return false
	}
	padding := uniformPadding(b, pad)
	if padding != nil {
		read.SetGroups(pad.Args()[:1], read.Group("indices"), []*ir.Value{padding}, nil)
		unpromise(read)
	}
	return padding != nil
}

func unpadOfWrite(b *ir.Builder, slice *ir.Op) bool {
	write := slice.Arg(0).DefinedBy(vector.TransferWrite)
	if write == nil {
		return false
	}
	pad := pastTheEnd(write.Arg(1), write)
	if box, plain := plainBox(slice); pad == nil || !plain || !isWhole(box, pad.Arg(0)) {
		return false
	}
	direct := b.Clone(write, ir.Mapping{pad.Result(0): pad.Arg(0)})
	direct.Result(0).SetType(pad.Arg(0).Type())
	unpromise(direct)
	replace(b, slice, direct.Result(0))
	return true
}

func insertOfPad(b *ir.Builder, op *ir.Op) bool {
	pad, box, t := op.Arg(0).DefinedBy(tensor.Pad), shaped.SliceOf(op), op.Arg(0).Type()
	if pad == nil || !t.IsStatic() || t.NumElements() == 0 || !t.Elem().IsScalar() || !allAre(box.Strides, 1) {
		return false
	}
	padding := uniformPadding(b, pad)
	if low, _ := tensor.Padding(pad); padding == nil || !allAre(low, 0) {
		return false
	}
	all := lanes{t.Shape(), shaped.Statics(t.Shape()...)}
	value := all.readAll(b, pad.Arg(0), padding)
	unpromise(value.Op())
	op.ReplaceWith(all.write(b, value, op.Arg(1), box.Offsets, box.Kept(t.Shape())))
	return true
}

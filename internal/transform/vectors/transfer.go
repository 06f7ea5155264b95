package vectors

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

var (
	_ = set("lower_masked_transfers", UnmaskTransfers())
	_ = set("transfer_permutation_patterns", TransferPermutations())
	_ = transform.DefinePatterns("vector.lower_transfer", "{?}max_transfer_rank = {int max_transfer_rank i64}{/}", func(op *ir.Op) []rewrite.Pattern {
		rank := int(transform.Number(op, "max_transfer_rank", 1))
		return onTransfers("transfer-to-access", func(b *ir.Builder, t transfer) bool { return len(t.Dims) <= rank && t.toAccess(b) })
	})
	_ = transform.DefinePatterns("vector.transfer_to_scf",
		"{?}max_transfer_rank = {int max_transfer_rank i64}{/} {?}full_unroll = {attr full_unroll}{/}", func(op *ir.Op) []rewrite.Pattern {
			rank, unroll := int(max(transform.Number(op, "max_transfer_rank", 1), 1)), transform.Flag(op, "full_unroll", false)
			return onTransfers("transfer-by-rows", func(b *ir.Builder, t transfer) bool { return len(t.Dims) > rank && t.byRows(b, unroll) })
		})
	_ = transform.DefineChoice("vector.split_transfer_full_partial", "split_transfer_strategy",
		[]string{"none", "vector-transfer", "linalg-copy", "force-in-bounds"}, "linalg-copy", "", splitPatterns)
)

// transfer is a vector.transfer_read or transfer_write of scalars, in pieces that can be changed and emitted again.
type transfer struct {
	vector.Transfer
	op   *ir.Op
	base *ir.Value
	at   []*ir.Value
	// value is the padding of a read, or what a write stores. mask may be nil.
	value, mask *ir.Value
}

func transferOf(op *ir.Op) transfer {
	t := transfer{Transfer: vector.TransferOf(op), op: op, base: op.Group("base")[0], at: op.Group("indices"), value: op.Arg(0)}
	if op.Is(vector.TransferRead) {
		t.value = op.Group("padding")[0]
	}
	if mask := op.Group("mask"); len(mask) > 0 {
		t.mask = mask[0]
	}
	return t
}

func onTransfers(name string, f func(b *ir.Builder, t transfer) bool) []rewrite.Pattern {
	return on(name, func(b *ir.Builder, op *ir.Op) bool {
		return op.Group("base")[0].Type().Elem().IsScalar() && f(b, transferOf(op))
	}, vector.TransferRead, vector.TransferWrite)
}

func (t transfer) reads() bool { return t.op.Is(vector.TransferRead) }

func (t transfer) vectorType() *ir.Type { return ir.VectorType(t.base.Type().Elem(), t.Shape...) }

// emit returns the results of a new op.
func (t transfer) emit(b *ir.Builder) []*ir.Value {
	var mask []*ir.Value
	if t.mask != nil {
		mask = append(mask, t.mask)
	}
	var op *ir.Op
	if t.reads() {
		op = b.NewGrouped(t.op.Def, []*ir.Type{t.vectorType()}, []*ir.Value{t.base}, t.at, []*ir.Value{t.value}, mask)
	} else {
		op = b.NewGrouped(t.op.Def, ir.TypesOf(t.op.Results()), []*ir.Value{t.value}, []*ir.Value{t.base}, t.at, mask)
	}
	Describe(op, t.Transfer)
	return op.Results()
}

// only returns t for some dimensions of its vector. The value that it stores and its mask are left to the caller.
func (t transfer) only(dims []int) transfer {
	t.Shape, t.Dims, t.InBounds = perm.Pick(t.Shape, dims), perm.Pick(t.Dims, dims), perm.Pick(t.InBounds, dims)
	return t
}

// Describe sets the attributes of a transfer.
func Describe(op *ir.Op, t vector.Transfer) {
	var results []*ir.AffineExpr
	var inBounds []ir.Attr
	for i, d := range t.Dims {
		if results = append(results, ir.Const(0)); d != vector.Repeated {
			results[i] = ir.Dim(d)
		}
		inBounds = append(inBounds, ir.BoolAttr(t.InBounds[i]))
	}
	op.SetAttr("permutation_map", ir.Map(len(op.Group("indices")), 0, results...)).SetAttr("in_bounds", ir.List(inBounds...))
}

// SetMask gives a transfer one mask, or none.
func SetMask(op *ir.Op, mask ...*ir.Value) {
	if op.Is(vector.TransferRead) {
		op.SetGroups(op.Group("base"), op.Group("indices"), op.Group("padding"), mask)
	} else {
		op.SetGroups(op.Group("valueToStore"), op.Group("base"), op.Group("indices"), mask)
	}
}

// SameElements reports whether a read, if it follows a write to the same base, gives just the vector that was written.
func SameElements(read, write *ir.Op) bool {
	r, w := transferOf(read), transferOf(write)
	return r.mask == nil && w.mask == nil && !read.Parent().Is(vector.Mask) && !write.Parent().Is(vector.Mask) &&
		read.Result(0).Type() == w.value.Type() && slices.Equal(r.Dims, w.Dims) &&
		(!slices.Contains(r.InBounds, false) || !slices.Contains(w.InBounds, false)) &&
		slices.EqualFunc(r.at, w.at, transform.Same)
}

// UnmaskTransfers returns the pattern that moves the mask of a vector.mask into the transfer that it holds.
func UnmaskTransfers() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.On(vector.Mask, "unmask-transfer", func(b *ir.Builder, op *ir.Op) bool {
		inner := op.Body(0).First()
		if !inner.Is(vector.TransferRead, vector.TransferWrite) || op.NumArgs() > 1 {
			return false
		}
		SetMask(inner, op.Arg(0))
		op.ReplaceWith(b.MoveBody(op.Body(0))...)
		return true
	})}
}

// TransferPermutations returns patterns that make transfers follow the order of memory, with broadcasts and transposes beside them.
func TransferPermutations() []rewrite.Pattern {
	return onTransfers("transfer-in-order", func(b *ir.Builder, t transfer) bool {
		order := t.MaskDims()
		if slices.Equal(order, perm.UpTo(len(t.Dims))) || len(order) == 0 && t.mask != nil {
			return false
		}
		plain := t.only(order)
		if t.reads() {
			t.op.ReplaceWith(arrange(b, plain.emit(b)[0], order, perm.UpTo(len(t.Dims)), t.Shape))
		} else {
			plain.value = transpose(b, t.value, order)
			t.op.ReplaceWith(plain.emit(b)...)
		}
		return true
	})
}

// isMinor reports whether the vector runs along the last dimensions of the base, in their order.
func (t transfer) isMinor() bool {
	return slices.Equal(t.Dims, perm.UpTo(len(t.at))[max(len(t.at)-len(t.Dims), 0):])
}

// toAccess makes a vector.load or store, or a masked one.
func (t transfer) toAccess(b *ir.Builder) bool {
	strides, _, strided := t.base.Type().Strides()
	if !t.base.Type().IsMemRef() || !strided || len(strides) > 0 && strides[len(strides)-1] != 1 || !t.isMinor() ||
		slices.Contains(t.InBounds, false) || t.mask != nil && len(t.Dims) != 1 {
		return false
	}
	place := append([]*ir.Value{t.base}, t.at...)
	switch {
	case t.reads() && t.mask == nil:
		t.op.ReplaceWith(vector.NewLoad(b, t.vectorType(), t.base, t.at...))
	case t.reads():
		t.op.ReplaceWith(b.Value(vector.MaskedLoad, t.vectorType(), append(place, t.mask, convert(b, vector.Broadcast, t.value, t.Shape...))...))
	case t.mask == nil:
		t.op.ReplaceWith(vector.NewStore(b, t.value, t.base, t.at...).Results()...)
	default:
		t.op.ReplaceWith(b.New(vector.MaskedStore, nil, append(place, t.mask, t.value)...).Results()...)
	}
	return true
}

// byRows makes one transfer for each position in the first dimension, in a loop or one after another.
func (t transfer) byRows(b *ir.Builder, unroll bool) bool {
	d, rows := t.Dims[0], t.Shape[0]
	if unroll && rows > maxPieces || t.mask != nil && (len(t.MaskDims()) < 2 || d != vector.Repeated && t.MaskDims()[0] != 0) {
		return false
	}
	rest := t.only(perm.UpTo(len(t.Dims))[1:])
	step := func(b *ir.Builder, i *ir.Value, carried []*ir.Value) []*ir.Value {
		one := rest
		move := func(b *ir.Builder) []*ir.Value {
			if t.mask != nil && d != vector.Repeated {
				one.mask = rowOf(b, t.mask, i)
			}
			if t.reads() {
				return []*ir.Value{withRow(b, carried[0], i, one.emit(b)[0])}
			}
			if one.value = rowOf(b, t.value, i); len(carried) > 0 {
				one.base = carried[0]
			}
			return one.emit(b)
		}
		if d != vector.Repeated {
			one.at = slices.Clone(t.at)
			one.at[d] = arith.Binary(b, arith.AddI, t.at[d], i)
		}
		if t.InBounds[0] {
			return move(b)
		}
		inside := arith.Compare(b, arith.ULT, one.at[d], shaped.SizeOf(b, t.base, d))
		return scf.NewIf(b, inside, move, func(*ir.Builder) []*ir.Value { return carried }).Results()
	}
	var carried []*ir.Value
	if t.reads() {
		carried = append(carried, convert(b, vector.Broadcast, t.value, t.Shape...))
	} else if t.base.Type().IsTensor() {
		carried = append(carried, t.base)
	}
	if !unroll {
		t.op.ReplaceWith(scf.NewFor(b, arith.Idx(b, 0), arith.Idx(b, rows), arith.Idx(b, 1), carried, step).Results()...)
		return true
	}
	for i := range rows {
		carried = step(b, arith.Idx(b, i), carried)
	}
	t.op.ReplaceWith(carried...)
	return true
}

func rowOf(b *ir.Builder, v, i *ir.Value) *ir.Value {
	row := extract(b, v, shaped.Of(i).Static)
	if i.Constant() == nil {
		row.Op().AddArgs(i)
	}
	return row
}

func withRow(b *ir.Builder, v, i, row *ir.Value) *ir.Value {
	v = insert(b, row, v, shaped.Of(i).Static)
	if i.Constant() == nil {
		v.Op().AddArgs(i)
	}
	return v
}

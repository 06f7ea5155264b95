package byteview

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// cells is a memref of rank 1 that stands for the bytes of a buffer from origin on.
type cells struct {
	views  *view.Cache
	flat   *ir.Value
	origin int64
}

func (c cells) cell() *ir.Type { return c.flat.Type().Elem() }

// replace moves the accesses through windows to the cells.
func (c cells) replace(windows []window) {
	size := int64(c.cell().Bytes())
	for _, w := range windows {
		b, start := ir.After(w.Op()), w.start.Plus(-c.origin)
		if !start.MultipleOf(size) {
			cf.NewAssert(b, arith.Compare(b, arith.EQ, linear.Mod(b, start, linear.Const(size)).Emit(b), arith.Idx(b, 0)),
				fmt.Sprintf("the view %v does not start at a multiple of %d bytes", w.Type(), size))
		}
		first := linear.FloorDiv(b, start, linear.Const(size))
		if first.Is(0) && w.Type().Elem() == c.cell() {
			whole := c.views.Of(w.Value)
			whole.Root = c.flat
			w.ReplaceUses(whole.Emit(ir.Before(firstUser(w.Value)), w.Type()))
			continue
		}
		for _, use := range accesses(w.Value) {
			c.simplify(use)
		}
		for uses := accesses(w.Value); uses != nil; uses = accesses(w.Value) {
			c.redirect(uses[0], first)
		}
	}
}

// firstUser returns the first op of v's block that uses it.
func firstUser(v *ir.Value) (first *ir.Op) {
	for use := range v.Uses() {
		if user := v.Block().Ancestor(use.Op); first == nil || user.Before(first) {
			first = user
		}
	}
	return first
}

// simplify makes an op that takes a whole memref, of its own type, work on a copy. What is left are accesses by index, and generics.
func (c cells) simplify(use *ir.Use) {
	op := use.Op
	if op.Block() == nil {
		return // a copy within one window has come twice
	}
	b, v := ir.Before(op), op.Arg(use.Index)
	t := v.Type()
	for v.Type().IsUnranked() && view.IsView(v) {
		v = v.Op().Arg(0)
	}
	standIn := func() *ir.Value {
		sizes := c.views.Of(v).Sizes
		fresh := memref.NewAlloc(b, v.Type().WithLayout(nil), build.DynamicSizes(v.Type(), func(dim int) *ir.Value { return sizes[dim].Emit(b) })...)
		if use.Set(fresh); fresh.Type() != t && op.Def.Dialect() == "func" {
			if !memref.CanCast(fresh.Type(), t) {
				panic(op.Errorf("cannot take %v, a part of a memref.view", t))
			}
			use.Set(b.Value(memref.Cast, t, fresh))
		}
		return fresh
	}
	switch {
	case op.Is(memref.Prefetch):
		op.Erase()
	case op.Is(memref.Copy):
		build.Copy(b, op.Arg(0), op.Arg(1))
		op.Erase()
	case op.Is(funcs.Return, funcs.Call, bufferization.ToTensor, bufferization.Clone):
		build.Copy(b, v, standIn())
	case op.Is(bufferization.MaterializeInDestination):
		build.Copy(ir.After(op), standIn(), v)
	case t.Elem() != c.cell() && accumulates(use):
		// A reduction through casts could not be scheduled.
		fresh := standIn()
		build.Copy(b, v, fresh)
		build.Copy(ir.After(op), fresh, v)
	}
}

// accumulates reports whether a use is the output of a reduction that is a kernel of its own.
func accumulates(use *ir.Use) bool {
	s, ok := linalg.AsStructured(use.Op)
	return ok && use.Index >= len(s.Inputs) && slices.Contains(s.Iterators, linalg.Reduction) &&
		use.Op.Enclosing(scf.Parallel, scf.Forall, gpu.Launch, linalg.Generic) == nil
}

// redirect moves one access to the cells. first is the cell at which its window starts.
func (c cells) redirect(use *ir.Use, first linear.Expr) {
	op, b := use.Op, ir.Before(use.Op)
	v := op.Arg(use.Index)
	parts := c.parts(b, v, first)
	switch s, structured := linalg.AsStructured(op); {
	case op.Is(memref.Dim), v.Type().Elem() == c.cell() && (structured || op.Has(ir.Indexed)):
		use.Set(parts[0])
	case structured:
		operands := slices.Collect(slices.Chunk(op.Args(), 1))
		operands[use.Index] = parts
		op.ReplaceWith(build.InParts(b, s, operands, littleEndian{}).Results()...)
	case op.Is(memref.Load):
		for i, part := range parts {
			parts[i] = memref.NewLoad(b, part, op.Args()[1:]...)
		}
		op.ReplaceWith(littleEndian{}.Join(b, parts, v.Type().Elem()))
	case op.Is(memref.Store):
		for i, value := range (littleEndian{}).Split(b, op.Arg(0), slices.Repeat([]*ir.Type{c.cell()}, len(parts))) {
			memref.NewStore(b, value, parts[i], op.Args()[2:]...)
		}
		op.Erase()
	case op.Has(ir.Indexed):
		panic(op.Errorf("is not supported on %v, a memref.view whose bytes are also seen as a narrower or another type", v.Type()))
	default:
		panic(op.Errorf("cannot pass on %v, a memref.view that may share bytes with another; pass on its offset, and take the view there", v.Type()))
	}
}

// parts returns a view, in the shape of v, for each of the cells that an element of v takes.
func (c cells) parts(b *ir.Builder, v *ir.Value, first linear.Expr) []*ir.Value {
	n, elements := int64(v.Type().Elem().Bytes()/c.cell().Bytes()), c.views.Of(v)
	part := view.View{Root: c.flat, Sizes: elements.Sizes}
	for _, stride := range elements.Strides {
		part.Strides = append(part.Strides, stride.Scale(n))
	}
	parts := make([]*ir.Value, n)
	for i := range parts {
		part.Offset = first.Add(elements.Offset.Scale(n)).Plus(int64(i))
		t := part.Type()
		if !v.Type().IsUnranked() {
			t = t.WithShape(v.Type().Shape()...).WithLayout(t.Layout())
		}
		parts[i] = part.Emit(b, t)
	}
	return parts
}

// littleEndian is the [build.Parts] of a scalar in cells.
type littleEndian struct{}

func (littleEndian) Join(b *ir.Builder, parts []*ir.Value, t *ir.Type) *ir.Value {
	whole := bitsOf(t)
	v := convert(b, parts[0], whole)
	for i, part := range parts[1:] {
		shift := arith.Int(b, whole, int64(8*(i+1)*part.Type().Bytes()))
		v = arith.Binary(b, arith.OrI, v, arith.Binary(b, arith.ShLI, convert(b, part, whole), shift))
	}
	return convert(b, v, t)
}

func (littleEndian) Split(b *ir.Builder, v *ir.Value, types []*ir.Type) []*ir.Value {
	v = convert(b, v, bitsOf(v.Type()))
	parts := make([]*ir.Value, len(types))
	for i, t := range types {
		parts[i] = convert(b, arith.Binary(b, arith.ShRUI, v, arith.Int(b, v.Type(), int64(8*i*t.Bytes()))), t)
	}
	return parts
}

// bitsOf returns the integer type of the bytes that a scalar takes.
func bitsOf(t *ir.Type) *ir.Type { return ir.IntType(8*t.Bytes(), ir.Signless) }

// convert returns the scalar of type t that has the low bits of v, and zeros above them.
func convert(b *ir.Builder, v *ir.Value, t *ir.Type) *ir.Value {
	integer := func(t *ir.Type) *ir.Type { return ir.IntType(t.Width(), ir.Signless) }
	switch from := v.Type(); {
	case from == t:
		return v
	case from == ir.Index:
		return convert(b, b.Value(arith.IndexCast, ir.I64, v), t)
	case t == ir.Index:
		return b.Value(arith.IndexCast, t, convert(b, v, ir.I64))
	case from.IsFloat():
		return convert(b, b.Value(arith.Bitcast, integer(from), v), t)
	case t.IsFloat():
		return b.Value(arith.Bitcast, t, convert(b, v, integer(t)))
	case from.Width() < t.Width():
		return b.Value(arith.ExtUI, t, v)
	}
	return b.Value(arith.TruncI, t, v)
}

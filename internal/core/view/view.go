// Package view resolves memrefs to addresses in the buffers that own their memory.
package view

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// View says where the elements of a memref are in its root, counted in elements.
type View struct {
	Root           *ir.Value
	Offset         linear.Expr
	Sizes, Strides []linear.Expr
}

// Address returns the position in the root of the element at the given indices.
func (v View) Address(b *ir.Builder, at []linear.Expr) linear.Expr {
	address := v.Offset
	for d, i := range at {
		address = address.Add(linear.Mul(b, i, v.Strides[d]))
	}
	return address
}

// With returns the view with some values in its expressions replaced.
func (v View) With(values map[*ir.Value]linear.Expr) View {
	if len(values) == 0 {
		return v
	}
	all := slices.Concat(v.Sizes, v.Strides)
	for i, e := range all {
		all[i] = e.With(values)
	}
	return View{v.Root, v.Offset.With(values), slices.Clip(all[:len(v.Sizes)]), all[len(v.Sizes):]}
}

// Equal reports whether two views have the same elements at the same indices.
func (v View) Equal(w View) bool {
	return v.Root == w.Root && v.Offset.Equal(w.Offset) &&
		slices.EqualFunc(v.Sizes, w.Sizes, linear.Expr.Equal) && slices.EqualFunc(v.Strides, w.Strides, linear.Expr.Equal)
}

// IsView reports whether v shows elements of the first operand of its op.
func IsView(v *ir.Value) bool { return v.Op() != nil && v.Index() == 0 && v.Op().Has(ir.ViewLike) }

// source returns the memref that v is a view of, or nil. A view with elements of another type is a root.
func source(v *ir.Value) *ir.Value {
	if op := v.Op(); IsView(v) && v.Type().IsMemRef() && op.Attr(rootAttr) == nil && !op.Is(memref.View) {
		return op.Arg(0)
	}
	return nil
}

// Root returns the memref that owns the memory of v.
func Root(v *ir.Value) *ir.Value {
	for s := source(v); s != nil; s = source(v) {
		v = s
	}
	return v
}

// Of returns the view v. What must be computed is emitted with b.
func Of(b *ir.Builder, v *ir.Value) View {
	if s := source(v); s != nil {
		return derive(b, v, Of(b, s))
	}
	return ofRoot(b, v)
}

// Cache resolves each memref once, emitting just after its definition, so that equal addresses have equal expressions.
type Cache struct {
	views map[*ir.Value]View
	flats map[*ir.Value]*ir.Value
}

// NewCache returns an empty cache. It is valid until dead ops are next removed.
func NewCache() *Cache {
	return &Cache{map[*ir.Value]View{}, map[*ir.Value]*ir.Value{}}
}

// Of returns the view v.
func (c *Cache) Of(v *ir.Value) View {
	view, ok := c.views[v]
	if ok {
		return view
	}
	if s := source(v); s != nil {
		view = c.Of(s)
		view = derive(linear.AfterDefinition(v), v, view)
	} else {
		b := linear.AfterDefinition(v)
		view = ofRoot(b, v)
		// A dynamic one needs the sizes, so it is made now, behind them.
		if !v.Type().IsStatic() {
			c.flats[v] = flatten(b, view)
		}
	}
	view = view.With(c.dimensions(view))
	c.views[v] = view
	return view
}

// dimensions resolves the values in a view that only ask for the size of another memref.
func (c *Cache) dimensions(v View) map[*ir.Value]linear.Expr {
	sizes := map[*ir.Value]linear.Expr{}
	for _, e := range slices.Concat(v.Sizes, v.Strides, []linear.Expr{v.Offset}) {
		for _, t := range e.Terms {
			dim := t.V.DefinedBy(memref.Dim)
			if dim == nil || dim.Arg(0) == v.Root && c.views[v.Root].Root == nil || dim.Arg(0).Type().IsUnranked() {
				continue
			}
			if d, ok := dim.Arg(1).ConstantInt(); ok && d >= 0 && d < int64(dim.Arg(0).Type().Rank()) {
				sizes[t.V] = c.Of(dim.Arg(0)).Sizes[d]
			}
		}
	}
	return sizes
}

// Flat returns the view of rank 1 that covers a root.
func (c *Cache) Flat(root *ir.Value) *ir.Value {
	if whole := c.Of(root); c.flats[root] == nil {
		c.flats[root] = flatten(linear.AfterDefinition(root), whole)
	}
	return c.flats[root]
}

func flatten(b *ir.Builder, whole View) *ir.Value {
	t := whole.Root.Type()
	if t.Rank() == 1 && t.Layout() == nil || IsWindow(whole.Root) {
		return whole.Root
	}
	flat := View{Root: whole.Root, Sizes: []linear.Expr{linear.Product(b, whole.Sizes)}, Strides: []linear.Expr{linear.Const(1)}}
	return flat.Emit(b, t.WithShape(t.NumElements()))
}

// Type returns the memref type that says all that is static about the view.
func (v View) Type() *ir.Type {
	static := func(exprs ...linear.Expr) []int64 {
		values := make([]int64, len(exprs))
		for i, e := range exprs {
			if values[i] = e.C; !e.IsConst() {
				values[i] = ir.Dynamic
			}
		}
		return values
	}
	return v.Root.Type().WithShape(static(v.Sizes...)...).WithLayout(ir.Strided(static(v.Strides...), static(v.Offset)[0]))
}

// Emit returns a memref.reinterpret_cast of the root that is this view, with type t.
func (v View) Emit(b *ir.Builder, t *ir.Type) *ir.Value {
	strides, offset, _ := t.Strides()
	dynamic := func(static []int64, exprs []linear.Expr) (values []*ir.Value) {
		for i, n := range static {
			if n == ir.Dynamic {
				values = append(values, exprs[i].Emit(b))
			}
		}
		return values
	}
	return b.NewGrouped(memref.ReinterpretCast, []*ir.Type{t}, []*ir.Value{v.Root},
		dynamic([]int64{offset}, []linear.Expr{v.Offset}), dynamic(t.Shape(), v.Sizes), dynamic(strides, v.Strides)).
		SetAttr("static_offsets", ir.Array(ir.I64, offset)).
		SetAttr("static_sizes", ir.Array(ir.I64, t.Shape()...)).
		SetAttr("static_strides", ir.Array(ir.I64, strides...)).Result(0)
}

func ofRoot(b *ir.Builder, root *ir.Value) View {
	t := root.Type()
	if t.IsUnranked() {
		panic(b.Loc.Errorf("a buffer of type %v cannot be addressed: its rank is only known at run time", t))
	}
	sizes := Sizes(b, root)
	return View{Root: root, Sizes: sizes, Strides: rowMajor(b, sizes, linear.Const(1))}
}

// Sizes returns the sizes of a memref, in terms of values that exist already if it can.
func Sizes(b *ir.Builder, v *ir.Value) []linear.Expr {
	var given []*ir.Value
	if op := v.Op(); op.Is(memref.Alloc, memref.Alloca) {
		given = op.Group("dynamicSizes")
	} else if IsSized(v) || op.Is(memref.View) {
		given = op.Group("sizes")
	}
	return sizesOf(b, v, given)
}

// sizesOf returns the sizes of a root. The dynamic ones are read from it unless they are given.
func sizesOf(b *ir.Builder, root *ir.Value, given []*ir.Value) []linear.Expr {
	sizes := make([]linear.Expr, root.Type().Rank())
	for d, n := range root.Type().Shape() {
		switch {
		case n != ir.Dynamic:
			sizes[d] = linear.Const(n)
		case given != nil:
			sizes[d], given = linear.Of(given[0]), given[1:]
		default:
			sizes[d] = linear.Atom(memref.Size(b, root, d))
		}
	}
	return sizes
}

func rowMajor(b *ir.Builder, sizes []linear.Expr, stride linear.Expr) []linear.Expr {
	strides := make([]linear.Expr, len(sizes))
	for d := len(sizes) - 1; d >= 0; d-- {
		if strides[d] = stride; d > 0 {
			stride = linear.Mul(b, stride, sizes[d])
		}
	}
	return strides
}

// derive returns the view v, given that of its source.
func derive(b *ir.Builder, v *ir.Value, from View) View {
	op, t, to := v.Op(), v.Type(), from
	switch op.Def {
	case memref.SubView:
		to = subview(b, op, from)
	case memref.ReinterpretCast:
		to = View{from.Root, linear.Mixed(op, "offsets")[0], linear.Mixed(op, "sizes"), linear.Mixed(op, "strides")}
	case memref.ExtractStridedMetadata:
		to = View{Root: from.Root}
	case memref.CollapseShape:
		to.Sizes, to.Strides = nil, nil
		for _, group := range shaped.Groups(op) {
			// The stride of a dimension of size 1 means nothing.
			last := group[len(group)-1]
			for last > group[0] && from.Sizes[last].Is(1) {
				last--
			}
			to.Sizes = append(to.Sizes, linear.Product(b, from.Sizes[group[0]:last+1]))
			to.Strides = append(to.Strides, from.Strides[last])
		}
	case memref.ExpandShape:
		to.Sizes, to.Strides = linear.Mixed(op, "output_shape"), nil
		for d, group := range shaped.Groups(op) {
			to.Strides = append(to.Strides, rowMajor(b, to.Sizes[group[0]:][:len(group)], from.Strides[d])...)
		}
		if to.Strides == nil {
			to.Strides = rowMajor(b, to.Sizes, linear.Const(1))
		}
	case memref.Transpose:
		to.Sizes, to.Strides = nil, nil
		order, _ := op.Attr("permutation").(*ir.AffineMap).Projected()
		for _, d := range order {
			to.Sizes, to.Strides = append(to.Sizes, from.Sizes[d]), append(to.Strides, from.Strides[d])
		}
	case memref.Reshape:
		if !t.IsStatic() {
			panic(op.Errorf("is only supported with a static result"))
		}
		to.Sizes = make([]linear.Expr, t.Rank())
		to.Sizes = refine(to.Sizes, t.Shape())
		to.Strides = rowMajor(b, to.Sizes, linear.Const(1))
	case memref.Cast, memref.MemorySpaceCast, memref.AssumeAlignment:
	default:
		panic(op.Errorf("is a view whose addresses cannot be computed"))
	}
	if !t.IsUnranked() {
		if t.Rank() != len(to.Sizes) {
			panic(op.Errorf("gives rank %d to a buffer of rank %d", t.Rank(), len(to.Sizes)))
		}
		to.Sizes = refine(to.Sizes, t.Shape())
	}
	return to
}

// refine replaces sizes by those that a type knows.
func refine(sizes []linear.Expr, shape []int64) []linear.Expr {
	sizes = slices.Clone(sizes)
	for d, n := range shape {
		if n != ir.Dynamic {
			sizes[d] = linear.Const(n)
		}
	}
	return sizes
}

func subview(b *ir.Builder, op *ir.Op, from View) View {
	to := View{Root: from.Root, Offset: from.Address(b, linear.Mixed(op, "offsets"))}
	sizes, steps := linear.Mixed(op, "sizes"), linear.Mixed(op, "strides")
	for _, d := range shaped.SliceOf(op).Kept(op.Result(0).Type().Shape()) {
		to.Sizes = append(to.Sizes, sizes[d])
		to.Strides = append(to.Strides, linear.Mul(b, from.Strides[d], steps[d]))
	}
	return to
}

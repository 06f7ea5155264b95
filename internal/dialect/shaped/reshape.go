package shaped

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// Groups returns the reassociation of an expand_shape or collapse_shape:
// for each dimension of the collapsed type, those of the expanded type that make it up.
func Groups(op *ir.Op) [][]int {
	list := op.Attr("reassociation").(*ir.ListAttr)
	groups := make([][]int, len(list.Elems))
	for i, e := range list.Elems {
		for _, dim := range ir.Ints(e) {
			groups[i] = append(groups[i], int(dim))
		}
	}
	return groups
}

// GroupsAttr returns groups as a reassociation attribute.
func GroupsAttr(groups [][]int) ir.Attr {
	lists := make([]ir.Attr, len(groups))
	for i, group := range groups {
		dims := make([]ir.Attr, len(group))
		for j, dim := range group {
			dims[j] = ir.IntAttr(ir.I64, int64(dim))
		}
		lists[i] = ir.List(dims...)
	}
	return ir.List(lists...)
}

// OutputShape returns the sizes of the result of an expand_shape.
func OutputShape(op *ir.Op) []Mixed { return List(op, "output_shape", "static_output_shape") }

// Collapsed returns the product of the sizes in each group.
func Collapsed(shape []int64, groups [][]int) []int64 {
	sizes := make([]int64, len(groups))
	for i, group := range groups {
		sizes[i] = 1
		for _, dim := range group {
			if sizes[i] == ir.Dynamic || shape[dim] == ir.Dynamic {
				sizes[i] = ir.Dynamic
			} else {
				sizes[i] *= shape[dim]
			}
		}
	}
	return sizes
}

// NewCollapse creates a collapse_shape of def with a result of type t.
func NewCollapse(b *ir.Builder, def *ir.OpDef, t *ir.Type, src *ir.Value, groups [][]int) *ir.Value {
	return b.New(def, []*ir.Type{t}, src).SetAttr("reassociation", GroupsAttr(groups)).Result(0)
}

// NewExpand creates an expand_shape of def with a result of type t.
func NewExpand(b *ir.Builder, def *ir.OpDef, t *ir.Type, src *ir.Value, groups [][]int, sizes []Mixed) *ir.Value {
	static, values := Split(sizes)
	op := b.New(def, []*ir.Type{t}, src).SetAttr("reassociation", GroupsAttr(groups))
	op.SetAttr("static_output_shape", ir.Array(ir.I64, static...)).AddArgs(values...)
	return op.Result(0)
}

// DefineCollapse defines the collapse_shape of the dialect "tensor" or "memref".
func DefineCollapse(dialect string) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     dialect + ".collapse_shape",
		Operands: "src:" + dialect,
		Results:  "result:" + dialect,
		Traits:   ir.NoEffects | ir.ViewLike,
		Syntax:   "{src} {attr reassociation} {attrs} : {type src} into {type result}",
		Check:    checkCollapse,
		Fold:     foldReshape,
	})
}

func checkCollapse(op *ir.Op) error {
	t := op.Arg(0).Type()
	if err := checkReshape(op, t, op.Result(0).Type()); err != nil || !t.IsMemRef() {
		return err
	}
	strides, _, ok := t.Strides()
	if !ok {
		return fmt.Errorf("needs a strided memref, not %v", t)
	}
	for _, group := range Groups(op) {
		want := ir.Dynamic
		for _, dim := range slices.Backward(group) {
			if size := t.Shape()[dim]; size != 1 {
				if size > 1 && !Agree(strides[dim], want) && t.NumElements() != 0 {
					return fmt.Errorf("joins dimensions of %v that are not contiguous", t)
				}
				want = Mul(strides[dim], size)
			}
		}
	}
	return nil
}

// DefineExpand defines the expand_shape of the dialect of dim, which is tensor.dim or memref.dim.
func DefineExpand(dim *ir.OpDef) *ir.OpDef {
	dialect := dim.Dialect()
	return ir.Define(ir.OpDef{
		Name:     dialect + ".expand_shape",
		Operands: "src:" + dialect + " output_shape:index...",
		Results:  "result:" + dialect,
		Traits:   ir.NoEffects | ir.ViewLike,
		Syntax:   "{src} {attr reassociation} output_shape {mixed output_shape static_output_shape} {attrs} : {type src} into {type result}",
		Parse:    func(p *ir.Parser, op *ir.Op) { parseExpand(p, op, dim) },
		Check:    checkExpand,
		Fold:     foldReshape,
	})
}

// parseExpand also reads the older form, which has no output_shape.
func parseExpand(p *ir.Parser, op *ir.Op, dim *ir.OpDef) {
	src := p.Ref()
	op.SetAttr("reassociation", p.Attr())
	var refs []ir.Ref
	var static []int64
	given := p.Accept("output_shape")
	if given {
		refs, static = p.Mixed("[", "]")
	}
	p.Attrs(op)
	p.Expect(":")
	op.AddArgs(p.Resolve(src, p.Type()))
	p.Expect("into")
	op.AddResults(p.Type())
	op.AddArgs(p.ResolveAs(refs, ir.Index)...)
	if !given {
		static = op.Result(0).Type().Shape()
		inferSizes(op, dim)
	}
	op.SetAttr("static_output_shape", ir.Array(ir.I64, static...))
}

func inferSizes(op *ir.Op, dim *ir.OpDef) {
	t := op.Result(0).Type()
	if err := checkReshape(op, t, op.Arg(0).Type()); err != nil {
		panic(op.Errorf("%v", err))
	}
	b := ir.Before(op)
	for i, group := range Groups(op) {
		known, unknown := int64(1), 0
		for _, d := range group {
			if size := t.Shape()[d]; size == ir.Dynamic {
				unknown++
			} else {
				known *= size
			}
		}
		if unknown > 1 {
			panic(op.Errorf("needs an output_shape to split one dimension into several dynamic ones"))
		}
		if unknown == 1 {
			op.AddArgs(arith.Binary(b, arith.DivSI, Size(b, dim, op.Arg(0), i), arith.Idx(b, known)))
		}
	}
}

func checkExpand(op *ir.Op) error {
	t := op.Result(0).Type()
	given := ir.Ints(op.Attr("static_output_shape"))
	if !slices.EqualFunc(given, t.Shape(), func(n, size int64) bool { return n == size || size == ir.Dynamic && n >= 0 }) {
		return fmt.Errorf("has an output_shape that is not that of %v", t)
	}
	return checkReshape(op, t, op.Arg(0).Type())
}

func checkReshape(op *ir.Op, expanded, collapsed *ir.Type) error {
	if _, ok := op.Attr("reassociation").(*ir.ListAttr); !ok || expanded.IsUnranked() || collapsed.IsUnranked() {
		return fmt.Errorf("needs ranked types and a list of groups")
	}
	groups := Groups(op)
	dims := slices.Concat(groups...)
	ok := len(dims) == expanded.Rank() || len(groups) == 0 && expanded.NumElements() == 1
	for i, dim := range dims {
		ok = ok && dim == i
	}
	if !ok || slices.ContainsFunc(groups, func(group []int) bool { return len(group) == 0 }) {
		return fmt.Errorf("needs groups that list the dimensions of %v in order", expanded)
	}
	shape := Collapsed(expanded.Shape(), groups)
	if !slices.Equal(shape, collapsed.Shape()) || expanded.Elem() != collapsed.Elem() || expanded.Space() != collapsed.Space() {
		return fmt.Errorf("has groups that join %v into %v, not %v", expanded, expanded.WithShape(shape...), collapsed)
	}
	return nil
}

// foldReshape folds a reshape that, alone or with the one before it, leaves the shape as it was.
func foldReshape(op *ir.Op) *ir.Value {
	src, t := op.Arg(0), op.Result(0).Type()
	if src.Type() == t {
		return src
	}
	inner := src.Op()
	if inner == nil || inner.Name() != op.Def.Dialect()+".expand_shape" && inner.Name() != op.Def.Dialect()+".collapse_shape" {
		return nil
	}
	if inner.Arg(0).Type() == t && CountDynamic(t.Shape()) <= 1 && !slices.Contains(t.Shape(), 0) {
		return inner.Arg(0)
	}
	return nil
}

// CheckReshapeBy is the Check of tensor.reshape and memref.reshape, whose second operand holds the new sizes.
func CheckReshapeBy(op *ir.Op) error {
	from, sizes, to := op.Arg(0).Type(), op.Arg(1).Type(), op.Result(0).Type()
	if sizes.Rank() != 1 || !sizes.Elem().IsIntOrIndex() || !to.IsUnranked() && sizes.Shape()[0] != int64(to.Rank()) {
		return fmt.Errorf("needs one integer for each dimension of %v, not %v", to, sizes)
	}
	if from.Elem() != to.Elem() || !Agree(from.NumElements(), to.NumElements()) {
		return fmt.Errorf("cannot turn %v into %v", from, to)
	}
	return nil
}

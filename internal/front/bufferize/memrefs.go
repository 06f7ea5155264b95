package bufferize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// inKernel reports whether op will be run by the invocations of a kernel.
func inKernel(op *ir.Op) bool {
	for op = op.Parent(); op != nil; op = op.Parent() {
		if op.Is(scf.Parallel, scf.Forall, gpu.Launch) || op.Def.Dialect() == "linalg" {
			return true
		}
	}
	return false
}

func hasLayout(v *ir.Value) bool { return v.Type().IsMemRef() && v.Type().Layout() != nil }

// finishMemRefs brings all memref ops, the program's own too, to the form that later passes expect.
func finishMemRefs(fn *ir.Op) {
	for op := range fn.Walk() {
		switch op.Def {
		case memref.Dealloc, memref.Prefetch:
			op.Erase()
		case memref.Copy:
			lowerCopy(op)
		case bufferization.Clone:
			b := ir.Before(op)
			clone := newBufferLike(b, op.Arg(0))
			build.Copy(b, op.Arg(0), clone)
			op.ReplaceWith(shaped.CastTo(b, clone, op.Result(0).Type()))
		case memref.Alloc, memref.Alloca:
			if hasLayout(op.Result(0)) {
				rowMajorAlloc(op)
			}
		case arith.Select:
			if hasLayout(op.Result(0)) {
				selectToIf(op)
			}
		}
	}
	for op := range fn.Walk() {
		if op.Is(memref.Alloc) && op.Result(0).Type().IsStatic() && inKernel(op) {
			op.Def = memref.Alloca
		}
	}
	splitCarriedViews(fn)
	branchOnSelectedBuffers(fn)
}

func lowerCopy(op *ir.Op) {
	if op.Arg(0).Type().IsUnranked() || op.Arg(1).Type().IsUnranked() {
		panic(op.Errorf("needs memrefs whose rank is known at compile time"))
	}
	if op.Arg(0) != op.Arg(1) {
		build.Copy(ir.Before(op), op.Arg(0), op.Arg(1))
	}
	op.Erase()
}

// acceptsRowMajor reports whether a row-major buffer can be cast to t.
func acceptsRowMajor(t *ir.Type) bool {
	if t.Layout() == nil {
		return true
	}
	strides, offset, ok := t.Strides()
	rowMajor, _, _ := t.WithLayout(nil).Strides()
	return ok && (offset == 0 || offset == ir.Dynamic) &&
		slices.EqualFunc(strides, rowMajor, func(have, want int64) bool { return have == want || have == ir.Dynamic })
}

// ignoresLayout reports whether v is used only by ops that take any layout.
func ignoresLayout(v *ir.Value) bool {
	for use := range v.Uses() {
		if _, ok := linalg.AsStructured(use.Op); !ok && !use.Op.Is(memref.Load, memref.Store, memref.Dim, memref.Copy, memref.Dealloc) {
			return false
		}
	}
	return true
}

// newStrided returns new memory of a type with static strides, and with the sizes of like.
func newStrided(b *ir.Builder, t *ir.Type, like *ir.Value) *ir.Value {
	strides, offset, ok := t.Strides()
	if !ok || slices.ContainsFunc(strides, func(n int64) bool { return n < 0 }) {
		panic(b.Loc.Errorf("cannot make a buffer of type %v: its layout is neither row-major nor static strides", t))
	}
	v := view.View{Offset: linear.Const(max(offset, 0))}
	extent := v.Offset.Plus(1)
	for dim, stride := range strides {
		v.Sizes = append(v.Sizes, linear.Of(size(b, like, dim)))
		extent = extent.Add(v.Sizes[dim].Scale(stride))
	}
	if extent.IsConst() {
		v.Root = memref.NewAlloc(b, t.WithShape(extent.C))
	} else {
		v.Root = memref.NewAlloc(b, t.WithShape(ir.Dynamic), extent.Emit(b))
	}
	return v.Emit(b, t)
}

// makeRowMajor takes the layout off a root's type. If its uses then
// need other memory to see the layout that they expect, it returns that.
func makeRowMajor(b *ir.Builder, root *ir.Value) (standIn *ir.Value) {
	t, uses := root.Type(), slices.Collect(root.Uses())
	direct := ignoresLayout(root) && !view.Repeats(t)
	root.SetType(t.WithLayout(nil))
	seen := root
	switch {
	case direct:
	case acceptsRowMajor(t):
		seen = shaped.CastTo(b, root, t)
	default:
		standIn = newStrided(b, t, root)
		seen = standIn
	}
	for _, use := range uses {
		use.Set(seen)
	}
	return standIn
}

func rowMajorAlloc(op *ir.Op) {
	op.SetGroups(op.Group("dynamicSizes"), nil)
	makeRowMajor(ir.After(op), op.Result(0))
}

// rowMajorSignature makes a function take and return row-major memrefs, as its caller has only those.
func rowMajorSignature(fn *ir.Op) {
	body := fn.Body(0)
	end := body.Last()
	if !end.Is(funcs.Return) {
		return
	}
	entering, leaving := ir.AtStart(body, fn.Loc), ir.Before(end)
	for _, arg := range body.Args() {
		if !hasLayout(arg) {
			continue
		}
		if standIn := makeRowMajor(entering, arg); standIn != nil {
			build.Copy(entering, arg, standIn)
			build.Copy(leaving, standIn, arg)
		}
	}
	for i, v := range end.Args() {
		if hasLayout(v) {
			result := newBufferLike(leaving, v)
			build.Copy(leaving, v, result)
			end.SetArg(i, result)
		}
	}
	funcs.UpdateType(fn)
}

package distribute

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

func isAllocation(op *ir.Op) bool { return op.Is(memref.Alloc, memref.Alloca) }

func isSharedAllocation(op *ir.Op) bool {
	return isAllocation(op) && gpu.IsShared(op.Result(0).Type())
}

// placeBuffers makes each allocation outside the mapped loops one for the workgroup, and keeps those inside apart.
func (t *team) placeBuffers() {
	t.sinkShared()
	var shared, others []*ir.Op
	for _, op := range t.around(t.Op) {
		switch {
		case isSharedAllocation(op):
			shared = append(shared, op)
		case isAllocation(op) && t.invocations() > 1:
			others = append(others, op)
		case isOverThreads(op):
			makePrivate(op)
		}
	}
	room := t.SharedBytes
	for i, op := range append(shared, others...) {
		sizes, elem := sizesOf(op), op.Result(0).Type().Elem()
		count := mostElements(sizes)
		bytes := count * elem.NumElements() * int64(max(elem.Elem().Bytes(), 4))
		// What asks for workgroup memory gets it, or is refused later by the target's limit.
		if count < linear.MaxSize && (i < len(shared) || bytes <= room) {
			room -= bytes
			t.toWorkgroup(op)
		} else {
			t.toScratch(op, sizes)
		}
	}
}

// sinkShared moves into the launch the workgroup memory that is allocated before it, for it alone.
func (t *team) sinkShared() {
	for _, v := range t.Captures() {
		if !v.Type().IsMemRef() {
			continue
		}
		alloc := view.Root(v).Op()
		if !isSharedAllocation(alloc) || alloc.Block() != t.Block() {
			continue
		}
		if chain, ok := t.viewsOf(alloc); ok {
			for _, op := range slices.Backward(chain) {
				t.Start().Insert(op)
			}
		}
	}
}

// viewsOf returns op and the views of its result outside the launch, if nothing else there uses them but a dealloc.
func (t *team) viewsOf(op *ir.Op) (chain []*ir.Op, ok bool) {
	chain = []*ir.Op{op}
	for use := range op.Result(0).Uses() {
		switch user := use.Op; {
		case t.Contains(user) && user != t.Op, user.Is(memref.Dealloc):
		case user.Has(ir.ViewLike) && user.NumResults() == 1 && user.Block() == t.Block() && user.Before(t.Op):
			more, ok := t.viewsOf(user)
			if chain = append(chain, more...); !ok {
				return nil, false
			}
		default:
			return nil, false
		}
	}
	return chain, true
}

// makePrivate gives each trip of a loop its own buffer where it allocates workgroup memory, which all trips would share.
func makePrivate(loop *ir.Op) {
	for _, op := range outermost(loop, isSharedAllocation) {
		b := ir.Before(op)
		own := b.Clone(op, ir.Mapping{}).Result(0)
		own.SetType(own.Type().WithSpace(nil))
		replaceAllocation(b, op, own)
	}
}

func sizesOf(alloc *ir.Op) []linear.Expr { return view.NewCache().Of(alloc.Result(0)).Sizes }

// mostElements returns a bound on the product of sizes, or MaxSize.
func mostElements(sizes []linear.Expr) int64 {
	count := int64(1)
	for _, size := range sizes {
		count = min(count*mostOf(size), linear.MaxSize)
	}
	return count
}

// mostOf is [most] for a sum. It also sees through affine.min.
func mostOf(size linear.Expr) int64 {
	bound := min(max(size.Bounds().Hi, 0), linear.MaxSize)
	if len(size.Terms) == 1 && size.Equal(linear.Atom(size.Terms[0].V)) && size.Terms[0].V.Op().Is(affine.Min) {
		for _, e := range affine.Applied(size.Terms[0].V.Op()).Exprs {
			if e.Kind == ir.AffineConst {
				bound = min(bound, max(e.N, 0))
			}
		}
	}
	return bound
}

// isBounded reports whether each size of an allocation has a constant bound, or is known before the launch.
func (t *team) isBounded(alloc *ir.Op) bool {
	return alloc.Result(0).Type().Layout() == nil && !slices.ContainsFunc(sizesOf(alloc), func(size linear.Expr) bool {
		return mostOf(size) == linear.MaxSize && !t.knownToHost(size)
	})
}

func (t *team) knownToHost(size linear.Expr) bool {
	return !slices.ContainsFunc(size.Terms, func(term linear.Term) bool { return !canHoist(term.V, t.Op) })
}

func (t *team) toWorkgroup(alloc *ir.Op) {
	shared, at := alloc.Result(0).Type(), t.Start().Builder
	if !gpu.IsShared(shared) {
		shared = shared.WithSpace(gpu.WorkgroupSpace)
	}
	if !shared.IsStatic() {
		at = ir.Before(alloc)
	}
	buffer := memref.NewAlloca(at, shared, alloc.Args()...)
	replaceAllocation(ir.Before(alloc), alloc, buffer)
}

// toScratch gives each workgroup its part of a buffer of the host.
func (t *team) toScratch(alloc *ir.Op, sizes []linear.Expr) {
	host, b, was := t.Host(), ir.Before(alloc), alloc.Result(0).Type()
	part := host.Const(1)
	for _, size := range sizes {
		bound := host.Const(mostOf(size))
		if t.knownToHost(size) {
			for _, term := range size.Terms {
				hoist(term.V, t.Op)
			}
			bound = size.Emit(host.Builder)
		}
		part = host.Mul(part, bound)
	}
	grid, _ := gpu.Sizes(t.Op)
	scratch := host.Alloc(was.Elem(), host.Mul(part, host.Mul(grid[:]...)))
	offset := arith.Binary(b, arith.MulI, launch.Math{Builder: b}.Linear(t.BlockIDs(), grid[:]), part)
	// The ops that use the buffer expect an offset of 0, so its views need their types anew.
	own := dense(b, scratch, linear.Atom(offset), sizes)
	strides, _, _ := was.Strides()
	retype(alloc, own.Emit(b, was.WithSpace(nil).WithLayout(ir.Strided(strides, ir.Dynamic))))
}

func dense(b *ir.Builder, root *ir.Value, offset linear.Expr, sizes []linear.Expr) view.View {
	strides := make([]linear.Expr, len(sizes))
	for d := range sizes {
		strides[d] = linear.Product(b, sizes[d+1:])
	}
	return view.View{Root: root, Offset: offset, Sizes: sizes, Strides: strides}
}

// replaceAllocation replaces an allocation by a buffer that differs at most in its memory space, and needs no dealloc.
func replaceAllocation(b *ir.Builder, alloc *ir.Op, buffer *ir.Value) {
	if t := alloc.Result(0).Type(); t != buffer.Type() {
		buffer = b.Value(memref.MemorySpaceCast, t, buffer)
	}
	eraseDeallocs(alloc)
	alloc.ReplaceWith(buffer)
}

func eraseDeallocs(alloc *ir.Op) {
	for use := range alloc.Result(0).Uses() {
		if use.Op.Is(memref.Dealloc) {
			use.Op.Erase()
		}
	}
}

// retype replaces an allocation by a buffer with a dynamic offset, and gives the views of it that offset and memory space.
func retype(alloc *ir.Op, buffer *ir.Value) {
	eraseDeallocs(alloc)
	alloc.ReplaceWith(buffer)
	for pending := []*ir.Value{buffer}; len(pending) > 0; pending = pending[1:] {
		for use := range pending[0].Uses() {
			if use.Op.Is(memref.ReinterpretCast, memref.View, memref.Reshape) || use.Op.Def.Dialect() == "scf" || use.Op.Def.Dialect() == "func" {
				panic(use.Op.Errorf("takes a buffer that is too large for workgroup memory, and that threads share"))
			}
			if v := use.Op.Results(); use.Op.Has(ir.ViewLike) {
				strides, _, _ := v[0].Type().Strides()
				v[0].SetType(v[0].Type().WithSpace(nil).WithLayout(ir.Strided(strides, ir.Dynamic)))
				pending = append(pending, v[0])
			}
		}
	}
}

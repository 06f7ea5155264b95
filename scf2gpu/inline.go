package scf2gpu

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// Inline rewrites the hand-written GPU code of module in the terms that generated code has. A
// gpu.launch_func becomes a gpu.launch, attributions become memref.alloca, and the host's gpu ops
// become memref ops, since all buffers are on the device and all work is in order.
// Calls must have been inlined, and branches made structured.
func Inline(module *ir.Op) (err error) {
	defer pass.Recover("inline-gpu", &err)
	for op := range module.WalkPost() {
		b := ir.Before(op)
		switch op.Def {
		case gpu.LaunchFunc:
			kernel := gpu.Kernel(op)
			l := relaunch(op, kernel, func(launch.Launch) []*ir.Value { return op.Group("kernelOperands") })
			l.SetAttr(launch.NameAttr, kernel.Attr("sym_name"))
		case gpu.Launch:
			relaunch(op, op, func(l launch.Launch) []*ir.Value { return l.Body(0).Args() })
		case gpu.Alloc:
			t := op.Result(0).Type()
			op.Result(0).ReplaceUses(memref.NewAlloc(b, t, op.Group("dynamicSizes")...))
		case gpu.Memcpy:
			b.New(memref.Copy, nil, op.Group("src")[0], op.Group("dst")[0])
		case gpu.Memset:
			build.Elementwise(b, nil, op.Group("dst")[0], func(*ir.Builder, []*ir.Value) *ir.Value { return op.Group("value")[0] })
		case gpu.Wait, gpu.Dealloc, gpu.HostRegister, gpu.HostUnregister:
		default:
			continue
		}
		eraseAsync(op)
	}
	for op := range module.Walk() {
		if op.Is(gpu.Module) {
			op.Erase()
		} else if op.Is(gpu.DynamicSharedMemory) {
			return op.Errorf("must be in a kernel")
		} else if slices.Contains(ir.TypesOf(op.Args()), gpu.Token) {
			return op.Errorf("passes on an asynchronous token, which is not supported")
		}
	}
	return nil
}

// eraseAsync erases op, and leaves the ops that wait for it with a token from nowhere until their turn comes.
func eraseAsync(op *ir.Op) {
	for _, v := range op.Results() {
		v.ReplaceUses(ir.NewBlock(v.Type()).Arg(0))
	}
	op.Erase()
}

// relaunch builds a launch in place of op. Its body is a copy of kernel's, which gets args.
func relaunch(op, kernel *ir.Op, args func(launch.Launch) []*ir.Value) launch.Launch {
	if !kernel.Is(gpu.Func, gpu.Launch) || len(kernel.Region(0).Blocks()) != 1 {
		panic(op.Errorf("needs a gpu.func with structured control flow as its kernel"))
	}
	b := ir.Before(op)
	grid, threads := gpu.Sizes(op)
	known := gpu.DeclaredSize(kernel)
	for axis := range 3 {
		grid[axis], threads[axis] = arith.AsIndex(b, grid[axis]), arith.AsIndex(b, threads[axis])
		if known != nil && threads[axis].Constant() == nil {
			threads[axis] = arith.Idx(b, known[axis])
		}
	}
	l := launch.New(b, grid[:], threads[:])
	if known != nil && !slices.EqualFunc(threads[:], known, launch.Is) {
		l.SetAttr(launch.DeclaredSizeAttr, ir.Array(ir.I64, known...))
	}
	body := l.End()
	values := slices.Clone(args(l))
	askSlots(l, kernel, values)
	_, shared, private := gpu.Params(kernel)
	for _, v := range slices.Concat(shared, private) {
		if slices.Contains(shared, v) && v.Type().Space() == nil {
			panic(kernel.Errorf("needs #gpu.address_space<workgroup> in the type of its workgroup buffer %v", v.Type()))
		}
		values = append(values, memref.NewAlloca(body.Builder, v.Type()))
	}
	body.CloneBody(kernel.Body(0), values...)
	useLaunchArgs(l)
	allocateDynamicShared(l, gpu.SharedSize(op))
	return l
}

// allocateDynamicShared makes one allocation of what each gpu.dynamic_shared_memory in l gives. It has no bytes if size is nil.
func allocateDynamicShared(l launch.Launch, size *ir.Value) {
	var bytes *ir.Value
	for op := range l.Walk() {
		if !op.Is(gpu.DynamicSharedMemory) {
			continue
		}
		if t := op.Result(0).Type(); bytes == nil {
			b, count := ir.AtStart(l.Body(0), op.Loc), linear.Const(0)
			if size != nil {
				count = linear.Through(size, func(*ir.Op) bool { return true })
			}
			if count.IsConst() {
				bytes = b.Value(memref.Cast, t, memref.NewAlloca(b, t.WithShape(max(ir.I32.IntValue(uint64(count.C)), 0))))
			} else {
				host := l.Host().Builder
				bytes = memref.NewAlloca(b, t, arith.Binary(host, arith.MaxSI, arith.AsIndex(host, size), arith.Idx(host, 0)))
			}
		}
		op.ReplaceWith(bytes)
	}
}

// askSlots passes on the bindings that kernel declares for its arguments. A scalar with one is put in a buffer, and loaded from there.
func askSlots(l launch.Launch, kernel *ir.Op, args []*ir.Value) {
	taken := map[launch.Slot]int{}
	for i, arg := range args {
		slot, ok := launch.SlotOf(kernel, launch.Attrs(kernel, "arg_attrs", i))
		if !ok {
			continue
		}
		if first, twice := taken[slot]; twice {
			panic(kernel.Errorf("has arguments %d and %d both at %v", first, i, slot))
		}
		taken[slot] = i
		switch t := arg.Type(); {
		case t.IsScalar():
			cell := memref.NewAlloc(l.Host().Builder, ir.MemRefType(t))
			memref.NewStore(l.Host().Builder, arg, cell)
			arg, args[i] = cell, memref.NewLoad(l.End().Builder, cell)
		case !t.IsMemRef() || t.IsUnranked() || !t.Elem().IsScalar():
			panic(kernel.Errorf("has a binding for argument %d, but %v is neither a scalar nor a buffer of scalars", i, t))
		}
		launch.AskSlot(l.End().Builder, arg, slot)
	}
}

// useLaunchArgs makes the body of l read positions from its arguments and sizes from the host, so
// that later passes can change the grid under it.
func useLaunchArgs(l launch.Launch) {
	for i, arg := range l.SizeArgs() {
		arg.ReplaceUses(l.Arg(i))
	}
	for op := range l.Walk() {
		switch op.Def {
		case gpu.BlockID:
			op.ReplaceWith(l.BlockIDs()[gpu.Axis(op)])
		case gpu.ThreadID:
			op.ReplaceWith(l.ThreadIDs()[gpu.Axis(op)])
		case gpu.GridDim:
			op.ReplaceWith(l.Grid()[gpu.Axis(op)])
		case gpu.BlockDim:
			op.ReplaceWith(l.Threads()[gpu.Axis(op)])
		case gpu.GlobalID:
			m, axis := launch.Math{Builder: ir.Before(op)}, gpu.Axis(op)
			op.ReplaceWith(m.Add(m.Mul(l.BlockIDs()[axis], l.Threads()[axis]), l.ThreadIDs()[axis]))
		}
	}
}

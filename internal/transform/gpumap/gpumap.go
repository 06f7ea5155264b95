// Package gpumap has the ops of a script that map loops to blocks and threads.
package gpumap

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/device/distribute"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

// Limits that no device exceeds. Those of the target are checked when the launch is compiled.
const (
	maxThreads = 1024
	maxBlocks  = 1<<31 - 1
)

func checkDims(op *ir.Op, name string, limit int64) error {
	dims, total := ir.Ints(op.Attr(name)), int64(1)
	for _, n := range dims {
		total = min(total*min(max(n, 0), limit+1), limit+1)
	}
	if len(dims) != 3 || total < 1 || total > limit {
		return op.Errorf("needs three positive sizes for %s, whose product is at most %d", name, limit)
	}
	return nil
}

// refusal turns what package distribute says of a loop into a silenceable failure.
func refusal(c *transform.Call, err error) error {
	if fault, ok := errors.AsType[*ir.Error](err); ok {
		return c.Fail(nil, "cannot map the payload: %s", fault.Message).Note(fault.Loc, "when applied to this op")
	}
	return err
}

var _ = transform.Define(transform.Def{
	OpDef: ir.OpDef{
		Name: "transform.gpu.map_forall_to_blocks", Operands: "target:ops", Results: "result:ops",
		Syntax: "{target} {flag generate_gpu_launch generate_gpu_launch} {?}grid_dims = {ints grid_dims}{/} {attrs} : {functype}",
		Check: func(op *ir.Op) error {
			if len(ir.Ints(op.Attr("grid_dims"))) == 0 {
				return nil
			}
			return checkDims(op, "grid_dims", maxBlocks)
		},
	},
	Consumes: "target",
	Each: func(c *transform.Call, target *ir.Op) error {
		if c.Op.Attr("generate_gpu_launch") == nil && !target.Is(gpu.Launch) {
			return c.Fail(target, "needs a gpu.launch, or generate_gpu_launch")
		}
		tops := slices.DeleteFunc(slices.Collect(target.Walk()), func(op *ir.Op) bool { return !op.Is(scf.Forall) || op.Enclosing(scf.Forall) != nil })
		if len(tops) != 1 {
			return c.Fail(target, "could not find a unique topLevel scf.forall: there are %d", len(tops))
		}
		var grid []int64
		launch, err := distribute.Blocks(tops[0], append(grid, ir.Ints(c.Op.Attr("grid_dims"))...))
		c.AddOps(0, launch)
		return refusal(c, err)
	},
})

var _ = transform.Define(transform.Def{
	OpDef: ir.OpDef{
		Name: "transform.gpu.map_nested_forall_to_threads", Operands: "target:ops", Results: "result:ops",
		Syntax: "{target} block_dims = {ints block_dims} {?}sync_after_distribute = {attr sync_after_distribute}{/} " +
			"{?}warp_size = {int warp_size i64}{/} {attrs} : {functype}",
		Check: func(op *ir.Op) error {
			if n := transform.Number(op, "warp_size", 1); n < 1 || n > maxThreads {
				return op.Errorf("needs a warp_size from 1 to %d", maxThreads)
			}
			return checkDims(op, "block_dims", maxThreads)
		},
	},
	Consumes: "target",
	Each: func(c *transform.Call, target *ir.Op) error {
		if !target.Is(gpu.Launch) {
			return c.Fail(target, "needs a gpu.launch")
		}
		c.AddOps(0, target)
		return refusal(c, distribute.Threads(target, distribute.Workgroup{
			Size:        ir.Ints(c.Op.Attr("block_dims")),
			Warp:        transform.Number(c.Op, "warp_size", distribute.DefaultWarp),
			NoBarriers:  !transform.Flag(c.Op, "sync_after_distribute", true),
			SharedBytes: int64(c.Context.Target.MaxSharedBytes),
		}))
	},
})

var _ = transform.DefineSet("gpu.eliminate_barriers", func() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.On(gpu.Barrier, "idle-barrier", func(_ *ir.Builder, op *ir.Op) bool {
		if !isIdle(op, (*ir.Op).Prev) && !isIdle(op, (*ir.Op).Next) {
			return false
		}
		op.Erase()
		return true
	})}
})

// isIdle reports whether nothing touches memory on one side of a barrier, up to another barrier or that end of the kernel.
func isIdle(barrier *ir.Op, step func(*ir.Op) *ir.Op) bool {
	for op := step(barrier); op != nil; op = step(op) {
		if op.Is(gpu.Barrier) || op.Effects() != ir.Pure && !op.Is(memref.Alloc, memref.Alloca) {
			return op.Is(gpu.Barrier)
		}
	}
	return barrier.Parent().Is(gpu.Launch, gpu.Func) && len(barrier.Block().Region().Blocks()) == 1
}

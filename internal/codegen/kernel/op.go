package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// In the IR a kernel is an scf.execute_region, which mlir-opt reads as the ops inside it:
//
//	scf.execute_region {
//	  linalg.generic ...    // a stage
//	  linalg.generic ...    // the next
//	  scf.yield
//	} {spvgen.kernel, spvgen.schedule = "{...}"}
//
// The op of a [Chain] holds the ops of its parts instead.
const (
	opAttr = "spvgen.kernel"
	// ScheduleAttr holds a kernel's schedule, as JSON. One on a generic passes to the kernel that the generic joins.
	ScheduleAttr = "spvgen.schedule"
)

// IsOp reports whether op is a kernel.
func IsOp(op *ir.Op) bool { return op.Is(scf.ExecuteRegion) && op.Attr(opAttr) != nil }

// wrap moves ops, in their order, into a new kernel op.
func wrap(b *ir.Builder, ops []*ir.Op) *ir.Op {
	op := b.New(scf.ExecuteRegion, nil).SetAttr(opAttr, ir.UnitAttr{})
	end := ir.AtEnd(op.AddRegion().AddBlock(), op.Loc).New(scf.Yield, nil)
	for _, part := range slices.Backward(ops) {
		if text := part.Attr(ScheduleAttr); text != nil {
			op.SetAttr(ScheduleAttr, text)
			part.SetAttr(ScheduleAttr, nil)
		}
	}
	for _, part := range ops {
		part.MoveBefore(end)
	}
	return op
}

// parts returns the ops in a kernel op.
func parts(op *ir.Op) []*ir.Op {
	ops := slices.Collect(op.Body(0).Ops())
	return ops[:len(ops)-1]
}

// unwrap puts the parts of a kernel op in its place, and gives its schedule to the first.
func unwrap(op *ir.Op) {
	for i, part := range parts(op) {
		if part.MoveBefore(op); i == 0 && op.Attr(ScheduleAttr) != nil {
			part.SetAttr(ScheduleAttr, op.Attr(ScheduleAttr))
		}
	}
	op.Erase()
}

// Unwrap frees the stages of the kernel ops in a program that was printed halfway, so that it can start from the top.
func Unwrap(root *ir.Op) error {
	for op := range root.WalkPost() {
		if IsOp(op) {
			if err := checkRegion(op); err != nil {
				return err
			}
			unwrap(op)
		}
	}
	return nil
}

func checkRegion(op *ir.Op) error {
	if op.NumResults() > 0 || len(op.Region(0).Blocks()) != 1 || op.Body(0).First() == op.Body(0).Last() {
		return op.Errorf("is marked %s, so it needs no results, and one block that is not empty", opAttr)
	}
	return nil
}

// Of returns the kernel that op holds. It fails unless one launch can run the stages.
func Of(op *ir.Op, views *view.Cache) (*Kernel, error) {
	if err := checkRegion(op); err != nil {
		return nil, err
	}
	var group []*Kernel
	chained := IsOp(op.Body(0).First())
	for _, part := range parts(op) {
		k, err := ofPart(part, chained, views)
		if err != nil {
			return nil, err
		}
		group = append(group, k)
	}
	var k *Kernel
	if chained {
		k = chain(group, views)
	} else {
		k = join(group)
	}
	if k == nil {
		return nil, op.Errorf("is marked %s, but its ops cannot run as one", opAttr)
	}
	k.Op = op
	return k, nil
}

func ofPart(part *ir.Op, chained bool, views *view.Cache) (*Kernel, error) {
	if chained && IsOp(part) {
		return Of(part, views)
	}
	if k := New(part, views); k != nil && !chained {
		return k, nil
	}
	return nil, part.Errorf("cannot be a stage of a kernel, which takes generics on buffers whose points are independent")
}

// All returns the kernels under root. Like other code deep in a pass, it refuses a bad one by panicking with an *ir.Error.
func All(root *ir.Op, views *view.Cache) (kernels []*Kernel) {
	var ops []*ir.Op
	for _, block := range hostBlocks(root) {
		for op := range block.Ops() {
			if IsOp(op) {
				ops = append(ops, op)
			}
		}
	}
	for _, op := range ops {
		k, err := Of(op, views)
		if err != nil {
			panic(err)
		}
		kernels = append(kernels, k)
	}
	return kernels
}

// Verify checks the kernel ops under root, which it leaves unchanged.
func Verify(root *ir.Op) error {
	for op := range root.Walk() {
		if IsOp(op) {
			return verifyAll(root.Clone(ir.Mapping{}))
		}
	}
	return nil
}

func verifyAll(root *ir.Op) (err error) {
	defer pass.Recover("verify", &err)
	All(root, view.NewCache())
	return nil
}

// hostBlocks returns the blocks under root whose code does not yet run inside a kernel.
func hostBlocks(root *ir.Op) (blocks []*ir.Block) {
	if root.Is(scf.Parallel, scf.Forall, gpu.Launch, gpu.Module, linalg.Generic) || IsOp(root) {
		return nil
	}
	for _, r := range root.Regions() {
		for _, block := range r.Blocks() {
			blocks = append(blocks, block)
			for op := range block.Ops() {
				blocks = append(blocks, hostBlocks(op)...)
			}
		}
	}
	return blocks
}

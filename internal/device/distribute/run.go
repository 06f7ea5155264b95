package distribute

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/sum"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// DefaultWarp is the number of threads that #gpu.warp stands for unless a script says otherwise. Nothing depends on
// its being the size of a subgroup.
const DefaultWarp = 32

// Directed reports whether a mapping or a script has a say in how some loop under root runs.
func Directed(root *ir.Op) bool {
	return holds(root, func(op *ir.Op) bool { return isScripted(op) || loopOf(op).level != "" })
}

func isScripted(op *ir.Op) bool { return op != nil && op.Attr(pass.ScriptedAttr) != nil }

// isDirected reports whether a loop or launch, which may be nil, came of a mapping or is in a function with a script.
func isDirected(op *ir.Op) bool {
	return op != nil && (isScripted(op) || isScripted(op.Enclosing(funcs.Func)))
}

// Run removes the scf.forall ops under root, which is bufferized. Those with mappings become launches, and the others
// scf.parallel. A mapping that cannot be followed is dropped, with a remark.
func Run(c *pass.Context, root *ir.Op) error {
	r := runner{c}
	for op := range root.Walk() {
		if list, ok := op.Attr("mapping").(*ir.ListAttr); ok && op.Is(scf.Forall) && len(list.Elems) > 0 && loopOf(op).level == "" {
			r.unmap(op, fmt.Sprintf("%v names no block, warp, thread or lane", list.Elems[0]))
		}
	}
	gatherTiles(root)
	for _, op := range outermost(root, func(op *ir.Op) bool { return op.Is(scf.Forall, scf.Parallel, gpu.Launch) }) {
		// A GPU has too few tiles of this size to give each to one invocation.
		if op.Is(scf.Forall) && isScripted(op) && loopOf(op).level == "" && !r.Target.CPU && !r.NoOpt && widest(op) >= 2*launch.GroupSize {
			r.asBlocks(op)
		}
	}
	for _, step := range []struct {
		takes func(*ir.Op) bool
		run   func(*ir.Op) error
	}{{isOverBlocks, r.blocks}, {isOverThreads, r.threads}} {
		for loops := outermost(root, step.takes); len(loops) > 0; loops = outermost(root, step.takes) {
			for _, op := range loops {
				if op.Block() != nil && step.takes(op) {
					r.drop(op, step.run(op))
				}
			}
		}
	}
	for op := range root.WalkPost() {
		switch {
		case op.Is(linalg.Generic) && isDirected(op.Enclosing(scf.Forall, gpu.Launch)):
			fuseSums(op)
		case isAllocation(op) && isDirected(op.Enclosing(scf.Forall, gpu.Launch)):
			makeStatic(op)
		case op.Is(scf.Forall):
			toParallel(op)
		case op.Is(scf.If) && op.Attr(onceAttr) != nil:
			shareOut(op)
		case op.Is(gpu.Launch) && isDirected(op) && op.Body(0).Last().Prev().Is(gpu.Barrier):
			op.Body(0).Last().Prev().Erase()
		}
	}
	return nil
}

type runner struct{ *pass.Context }

// drop takes the mapping off the loop that err is about, which is op unless it is one with a mapping in op.
func (r runner) drop(op *ir.Op, err error) {
	fault, ok := errors.AsType[*ir.Error](err)
	if !ok {
		return
	}
	for inner := range op.Walk() {
		if inner.Loc == fault.Loc && inner != op && loopOf(inner).level != "" && (loopOf(inner).level == block) == isOverBlocks(op) {
			op = inner
		}
	}
	r.unmap(op, fault.Message)
}

func (r runner) unmap(op *ir.Op, why string) {
	op.SetAttr("mapping", nil)
	r.remark(op, "the mapping is not followed: "+why)
}

func (r runner) remark(op *ir.Op, message string) {
	if r.Remark != nil {
		r.Remark(op.Loc, message)
	}
}

func (r runner) blocks(op *ir.Op) error {
	if found := outermost(op, needsHost); len(found) > 0 {
		return op.Errorf("holds a '%s', which only the host can run", found[0].Name())
	}
	var grid []int64
	if around := op.Enclosing(gpu.Launch); around != nil {
		if grid = constants(launch.Launch{Op: around}.Grid()); grid == nil {
			return op.Errorf("is in a launch whose grid is not constant")
		}
		if slices.Max(grid) == 1 {
			grid = nil
		}
	}
	l, err := Blocks(op, grid)
	if err != nil {
		return err
	}
	// No mapping asks for threads, but the linalg ops have work for them. If they cannot be shared out, one invocation does it.
	if points := widest(l.SetAttr(pass.ScriptedAttr, ir.UnitAttr{})); points > 1 && !r.NoOpt && isSolo(launch.Launch{Op: l}) && !holds(l, isOverThreads) {
		w := r.workgroup()
		w.Size = r.fit(op, []int64{min(points, launch.GroupSize), 1, 1})
		_ = Threads(l, w)
	}
	return nil
}

func (r runner) workgroup() Workgroup {
	return Workgroup{Warp: DefaultWarp, SharedBytes: int64(r.Target.MaxSharedBytes), cyclic: true}
}

// asBlocks gives each trip of a loop without a mapping a workgroup, if it can.
func (r runner) asBlocks(op *ir.Op) {
	var mapping []ir.Attr
	for d := range slices.Backward(op.Body(0).Args()) {
		mapping = append(mapping, ir.DialectAttr{Name: string(block), Body: fmt.Sprint("linear_dim_", d)})
	}
	if fitsKernel(op) && r.blocks(op.SetAttr("mapping", ir.List(mapping...))) != nil {
		op.SetAttr("mapping", nil)
	}
}

// fuseSums lets the sums of products in a tile use multiply-adds, as they may in the compiler's own kernels.
func fuseSums(generic *ir.Op) {
	s, _ := linalg.AsStructured(generic)
	for i := range s.Outputs {
		if combiner, _ := s.Combiner(i); combiner == arith.AddF && slices.Contains(s.Iterators, linalg.Reduction) {
			sum.Fusable(s.Body().Last().Arg(i))
		}
	}
}

func constants(values []*ir.Value) (list []int64) {
	for _, v := range values {
		n, ok := v.ConstantInt()
		if !ok || n < 1 || n > linear.MaxSize {
			return nil
		}
		list = append(list, n)
	}
	return list
}

// threads maps op and the other loops over threads of its launch. If it is in none, the loop without a mapping around it
// is taken for one over blocks, or failing that it gets one workgroup.
func (r runner) threads(op *ir.Op) error {
	if around := op.Enclosing(scf.Forall); around != nil && op.Enclosing(gpu.Launch) == nil {
		r.asBlocks(around)
	}
	if op.Enclosing(gpu.Launch) == nil && (!fitsKernel(op) || op.Enclosing(gpu.Func) != nil) {
		return op.Errorf("cannot be made a launch: it is in a gpu.func, or holds work of the host, a choice among buffers or an allocation with no bound")
	}
	l := enclose(op)
	w := r.workgroup()
	if w.Size = constants(l.Threads()); w.Size == nil {
		return op.Errorf("is in a launch whose workgroup size is not constant")
	}
	if slices.Max(w.Size) == 1 && isSolo(l) {
		w.Size = r.fit(op, w.needs(outermost(l.Op, isOverThreads)))
	}
	// One loop may be at fault, and it is the one to lose its mapping.
	for _, inner := range outermost(l.Op, isOverThreads) {
		r.drop(inner, (&team{Workgroup: w}).check(inner))
	}
	if op.Attr("mapping") == nil {
		return nil
	}
	return Threads(l.SetAttr(pass.ScriptedAttr, ir.UnitAttr{}), w)
}

// needs returns the size of a workgroup in which each trip of the loops has its own invocations.
func (w Workgroup) needs(loops []*ir.Op) []int64 {
	// No workgroup is as large as roomy, so a looser bound on a dynamic count says nothing.
	const unbounded, roomy = 16, 1024
	size, total := []int64{1, 1, 1}, int64(1)
	for _, op := range loops {
		n, _ := nestAt(op, isOverThreads)
		for _, l := range n {
			if l.fault != nil {
				continue
			}
			// A loop over warps takes at least one.
			width := w.width(l)
			size[0] = max(size[0], width)
			for _, c := range l.claims(launch.Math{Builder: ir.Before(l.Op)}) {
				count := most(c.count)
				if count > roomy && c.count.Constant() == nil {
					count = unbounded
				}
				switch {
				case c.slot == laneSlot:
				case l.linear:
					total = max(total, count*width)
				case c.slot == 0:
					size[0] = max(size[0], count*width)
				default:
					size[c.slot] = max(size[c.slot], count)
				}
			}
		}
	}
	rows := size[1] * size[2]
	size[0] = max(size[0], (total+rows-1)/rows)
	for _, op := range loops {
		width := w.width(loopOf(op))
		size[0] = (size[0] + width - 1) / width * width
	}
	return size
}

// fit shrinks a workgroup to what the target allows. Its invocations then take several trips each.
func (r runner) fit(op *ir.Op, asked []int64) []int64 {
	size, room := slices.Clone(asked), int64(r.Target.MaxWorkgroupInvocations)
	for axis := range size {
		size[axis] = min(size[axis], room, int64(r.Target.MaxWorkgroupSize[axis]))
		room /= size[axis]
	}
	if !slices.Equal(size, asked) {
		r.remark(op, fmt.Sprintf("the mapping asks for workgroups of %v, and %s allows only %v", asked, r.Target.Name, size))
	}
	return size
}

func toParallel(op *ir.Op) {
	b, body := ir.Before(op), op.Body(0)
	if len(body.Args()) == 0 {
		b.MoveBody(body)
	} else {
		lo, hi, step := Bounds(b, op)
		loop := scf.NewParallel(b, lo, hi, step, func(b *ir.Builder, ivs []*ir.Value) { b.MoveBody(body, ivs...) })
		if loop.SetAttr(pass.ScriptedAttr, op.Attr(pass.ScriptedAttr)); loop.Enclosing(gpu.Launch) == nil {
			makePrivate(loop)
		}
	}
	op.Erase()
}

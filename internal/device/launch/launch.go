// Package launch builds and edits gpu.launch ops for the passes between mapping and outlining.
package launch

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// NameAttr is the attribute, on a parallel loop or a launch, that its kernel is named after.
const NameAttr = "spvgen.name"

// InBoundsAttr marks a load or store that cannot leave its buffer, whatever the data.
const InBoundsAttr = "spvgen.in_bounds"

// TexelAttr marks an aligned load of 16 bytes that is to go through the texel view that the target prefers.
const TexelAttr = "spvgen.texel"

// AliasedAttr marks a gpu.func that may get one buffer as two arguments, and write to it.
const AliasedAttr = "spvgen.aliased"

// GroupSize is the number of invocations for a workgroup where nothing asks for another.
const GroupSize = 64

// The positions of the triples among the arguments of a launch's body.
const (
	blockIDs  = 0
	threadIDs = 3
	gridDims  = 6
	blockDims = 9
)

// Launch is a synchronous gpu.launch without attributions. Triples are in the order x, y, z.
type Launch struct{ *ir.Op }

// New returns a launch whose body holds only its terminator.
func New(b *ir.Builder, grid, threads []*ir.Value) Launch {
	return Launch{gpu.NewLaunch(b, grid, threads)}
}

// All returns the launches under root.
func All(root *ir.Op) []Launch {
	var all []Launch
	for op := range root.Walk() {
		if op.Is(gpu.Launch) {
			all = append(all, Launch{op})
		}
	}
	return all
}

// SetSizes sets the number of workgroups and the size of each.
func (l Launch) SetSizes(grid, threads []*ir.Value) {
	const operandGroups = 11 // the tokens to wait for come first, and the optional sizes last
	groups := make([][]*ir.Value, operandGroups)
	for i, size := range slices.Concat(grid, threads) {
		groups[1+i] = []*ir.Value{size}
	}
	l.SetGroups(groups...)
}

// KernelName returns the name that the kernel of l starts from.
func (l Launch) KernelName() string {
	if name := l.StringAttr(NameAttr); name != "" {
		return name
	}
	return l.Enclosing(funcs.Func).StringAttr("sym_name") + "_kernel"
}

// Grid returns the numbers of workgroups.
func (l Launch) Grid() []*ir.Value { return l.Args()[:3] }

// Threads returns the size of a workgroup.
func (l Launch) Threads() []*ir.Value { return l.Args()[3:6] }

// WorkgroupSize is Threads as constants. It refuses a launch for which they are not.
func (l Launch) WorkgroupSize() []int64 {
	var size []int64
	for _, v := range l.Threads() {
		n, ok := v.ConstantInt()
		if !ok || n < 1 || n >= 1<<20 {
			panic(l.Errorf("needs a workgroup size that is a positive constant, as Vulkan fixes it when a kernel is compiled"))
		}
		size = append(size, n)
	}
	return size
}

// Invocations returns the number of invocations in a workgroup.
func (l Launch) Invocations() int64 {
	size := l.WorkgroupSize()
	return size[0] * size[1] * size[2]
}

func (l Launch) triple(first int) []*ir.Value { return l.Body(0).Args()[first : first+3 : first+3] }

// BlockIDs returns the position of the workgroup in the grid.
func (l Launch) BlockIDs() []*ir.Value { return l.triple(blockIDs) }

// ThreadIDs returns the position of the invocation in its workgroup.
func (l Launch) ThreadIDs() []*ir.Value { return l.triple(threadIDs) }

// SizeArgs returns the arguments of the body that stand for Grid and then for Threads.
func (l Launch) SizeArgs() []*ir.Value { return slices.Concat(l.triple(gridDims), l.triple(blockDims)) }

// Start returns a builder at the start of the body.
func (l Launch) Start() Math { return Math{ir.AtStart(l.Body(0), l.Loc)} }

// End returns a builder before the body's terminator.
func (l Launch) End() Math { return Math{ir.Before(l.Body(0).Last())} }

// Host returns a builder just before the launch.
func (l Launch) Host() Math { return Math{ir.Before(l.Op)} }

// Replace makes the uses of v inside op refer to w.
func Replace(op *ir.Op, v, w *ir.Value) {
	for u := range v.Uses() {
		if u.Op != op && op.Contains(u.Op) {
			u.Set(w)
		}
	}
}

// If builds an scf.if without results, and returns a builder for its body.
func If(b *ir.Builder, cond *ir.Value) Math {
	op := scf.NewIf(b, cond, func(*ir.Builder) []*ir.Value { return nil }, nil)
	return Math{ir.Before(op.Body(0).Last())}
}

// For builds an scf.for without results, and returns a builder for its body and its induction variable.
func For(b *ir.Builder, lo, hi, step *ir.Value) (Math, *ir.Value) {
	op := scf.NewFor(b, lo, hi, step, nil, func(*ir.Builder, *ir.Value, []*ir.Value) []*ir.Value { return nil })
	return Math{ir.Before(op.Body(0).Last())}, op.Body(0).Arg(0)
}

// MoveFrom moves first and the ops that follow it, less their terminator, to b.
func MoveFrom(b *ir.Builder, first *ir.Op) {
	for op := first; op.Next() != nil; {
		next := op.Next()
		b.Insert(op)
		op = next
	}
}

// Cooperates reports whether op holds a barrier or a subgroup operation, which invocations must reach together.
func Cooperates(op *ir.Op) bool {
	for inner := range op.Walk() {
		if inner.Def.Dialect() == "gpu" && !inner.Is(gpu.Launch, gpu.Terminator) && (inner.NumArgs() > 0 || inner.Is(gpu.Barrier)) {
			return true
		}
	}
	return false
}

package bufferize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// A tensor that a loop carries either has a fixed buffer for the whole loop, or the loop carries
// a root in its place. The buffer is fixed if the body only updates the tensor, and in
// kernels, which cannot carry memrefs. In the code below a nil placement means a carried root.

// updatedIn follows an operand of block's terminator back through the updates in block, to the tensor that they start from.
func updatedIn(block *ir.Block, operand int) *ir.Value {
	v := block.Last().Arg(operand)
	for v.Op() != nil && v.Block() == block {
		before := updatedBy(v.Op(), v.Index())
		if before == nil {
			break
		}
		v = before
	}
	return v
}

// updatedBy returns the tensor that op updates to give a result, or nil.
func updatedBy(op *ir.Op, result int) *ir.Value {
	switch op.Def {
	case tensor.Insert, tensor.InsertSlice, vector.TransferWrite:
		return op.Arg(1)
	case tensor.Cast:
		if op.Attr(takesAttr) != nil {
			return op.Arg(0)
		}
	case bufferization.ToTensor:
		return copiedInto(op.Arg(0))
	case scf.Forall:
		return op.Group("outputs")[result]
	case scf.For:
		if updatedIn(op.Body(0), result) == op.Body(0).Arg(result+1) {
			return op.Arg(forBounds + result)
		}
	case scf.While:
		if i := whileSource(op, result); i >= 0 {
			return op.Arg(i)
		}
	case scf.If:
		if v := updatedIn(op.Body(0), result); v == updatedIn(op.Body(1), result) {
			return v
		}
	}
	if s, ok := linalg.AsStructured(op); ok && !overwrites(s, len(s.Inputs)+result) {
		return s.Outputs[result]
	}
	return nil
}

// keepsShape reports whether a tensor that an scf.for carries has the same sizes in each trip, even if it is overwritten.
func keepsShape(loop *ir.Op, i int) bool {
	body := loop.Body(0)
	for v := body.Last().Arg(i); v != body.Arg(1+i); {
		op := v.Op()
		switch s, structured := linalg.AsStructured(op); {
		case op == nil || op.Block() != body:
			return false
		case structured:
			v = s.Outputs[v.Index()]
		case op.Is(tensor.ExtractSlice):
			sizes := shaped.SliceOf(op).Sizes
			for d, size := range sizes {
				if len(sizes) != v.Type().Rank() || !linalg.SameSize(size, loop.Arg(forBounds+i), d) && !linalg.SameSize(size, body.Arg(1+i), d) {
					return false
				}
			}
			return true
		case op.Is(tensor.Cast):
			v = op.Arg(0)
		case op.Is(bufferization.MaterializeInDestination):
			v = op.Arg(1)
		case op.Is(scf.For) && keepsShape(op, v.Index()):
			v = op.Arg(forBounds + v.Index())
		default:
			if v = updatedBy(op, v.Index()); v == nil {
				return false
			}
		}
	}
	return true
}

// whileSource returns the operand of a while loop that its two regions only update to give a result, or -1.
func whileSource(op *ir.Op, result int) int {
	before, after := op.Body(0), op.Body(1)
	v := updatedIn(before, result+1)
	if v.Op() != nil || v.Block() != before || updatedIn(after, v.Index()) != after.Arg(result) {
		return -1
	}
	return v.Index()
}

// forBounds is the number of operands of scf.for before the initial values.
const forBounds = 3

func (c *converter) forLoop(op *ir.Op) {
	body := op.Body(0)
	args := body.Args()[1:]
	fixed := c.enter(op, forBounds, func(i int) bool { return updatedIn(body, i) == args[i] })
	c.bindArgs(args, fixed)
	c.block(body)
	c.pass(body.Last(), 0, fixed)
	c.bindResults(op, fixed)
}

func (c *converter) whileLoop(op *ir.Op) {
	before, after := op.Body(0), op.Body(1)
	sources := make([]int, op.NumResults())
	for j, v := range op.Results() {
		if sources[j] = -1; v.Type().IsTensor() {
			sources[j] = whileSource(op, j)
		}
	}
	entering := c.enter(op, 0, func(i int) bool { return slices.Contains(sources, i) })
	leaving := make([]*placement, op.NumResults())
	for j, v := range op.Results() {
		if sources[j] >= 0 {
			leaving[j] = entering[sources[j]]
		} else if v.Type().IsTensor() && inKernel(op) {
			leaving[j] = privateBuffer(op, v.Type())
		}
	}
	c.bindArgs(before.Args(), entering)
	c.block(before)
	c.pass(before.Last(), 1, leaving)
	c.bindArgs(after.Args(), leaving)
	c.block(after)
	c.pass(after.Last(), 0, entering)
	c.bindResults(op, leaving)
}

// privateBuffer makes room before op, which is in a kernel, for a tensor that op gives.
func privateBuffer(op *ir.Op, t *ir.Type) *placement {
	checkStaticInKernel(op, t)
	return owned(newBuffer(ir.Before(op), t, nil))
}

func checkStaticInKernel(op *ir.Op, t *ir.Type) {
	if !t.IsStatic() {
		panic(op.Errorf("gives a new %v inside a parallel loop, where sizes must be static", t))
	}
}

// enter gives a loop its own copy of each tensor among its operands from first on, and returns the fixed buffers.
func (c *converter) enter(op *ir.Op, first int, onlyUpdated func(i int) bool) []*placement {
	b := ir.Before(op)
	fixed := make([]*placement, op.NumArgs()-first)
	for i, v := range op.Args()[first:] {
		if !c.isTensor(v) {
			continue
		}
		if v.Type().IsUnranked() {
			panic(op.Errorf("cannot carry %v: the rank must be known at compile time", v.Type()))
		}
		p := c.writable(b, op, first+i)
		switch {
		// The loops of a script may yet become a kernel.
		case onlyUpdated(i), op.Is(scf.For) && op.Attr(pass.ScriptedAttr) != nil && (v.Type().IsStatic() || keepsShape(op, i)):
			fixed[i] = p
		case inKernel(op):
			if !op.Is(scf.For) || !keepsShape(op, i) {
				checkStaticInKernel(op, v.Type())
			}
			fixed[i] = p
		default:
			op.SetArg(first+i, c.root(b, p).buffer)
		}
	}
	c.dropOperands(op, first, fixed)
	return fixed
}

// bindArgs places the tensors that enter a region of a loop. Nothing else in their memory is read meanwhile.
func (c *converter) bindArgs(args []*ir.Value, fixed []*placement) {
	for i, arg := range args {
		switch {
		case fixed[i] != nil:
			// With no home, the memory is never handed to the next iteration as a carried root.
			c.place(arg, &placement{buffer: fixed[i].buffer, memories: []*memory{{writable: true, fixed: true}}})
			c.cleanups = append(c.cleanups, func() { arg.Block().RemoveArg(arg.Index()) })
		case arg.Type().IsTensor():
			arg.SetType(bufferType(arg.Type()))
			c.place(arg, owned(arg))
		}
	}
}

func (c *converter) bindResults(op *ir.Op, fixed []*placement) {
	for i, v := range op.Results() {
		switch {
		case fixed[i] != nil:
			c.dropResult(v, fixed[i])
		case v.Type().IsTensor():
			v.SetType(bufferType(v.Type()))
			c.place(v, owned(v))
		}
	}
}

func (c *converter) dropResult(v *ir.Value, p *placement) {
	c.place(v, p)
	c.cleanups = append(c.cleanups, func() { v.Op().RemoveResult(v.Index()) })
}

func (c *converter) dropOperands(op *ir.Op, first int, fixed []*placement) {
	c.cleanups = append(c.cleanups, func() {
		kept := op.Args()[:first]
		for i, p := range fixed {
			if p == nil {
				kept = append(kept, op.Arg(first+i))
			}
		}
		op.SetArgs(kept...)
	})
}

// pass hands the operands of a loop's terminator, from first on, to the region that runs next.
func (c *converter) pass(end *ir.Op, first int, fixed []*placement) {
	b, loop := ir.Before(end), end.Parent()
	madeInLoop := func(m *memory) bool { return m.writable && m.home != nil && loop.Contains(m.home.Parent()) }
	taken := map[*memory]bool{}
	var moves [][2]*ir.Value
	for i, v := range end.Args()[first:] {
		switch p := c.tensors[v]; {
		case p == nil:
		case fixed[i] == nil:
			end.SetArg(first+i, c.exclusiveRoot(b, p, taken, madeInLoop))
		case !isReshapedBack(p.buffer, fixed[i].buffer):
			// The moves happen at once, so one must not read what another has written.
			if slices.ContainsFunc(p.memories, func(m *memory) bool { return m.fixed }) {
				p = c.copyOf(b, p)
			}
			moves = append(moves, [2]*ir.Value{p.buffer, fixed[i].buffer})
		}
	}
	for _, move := range moves {
		build.Copy(b, move[0], move[1])
	}
	c.dropOperands(end, first, fixed)
}

func (c *converter) branch(op *ir.Op) {
	c.regions(op)
	ends := [2]*ir.Op{op.Body(0).Last(), op.Body(1).Last()}
	fixed := make([]*placement, op.NumResults())
	for i, v := range op.Results() {
		if !v.Type().IsTensor() {
			continue
		}
		if v.Type().IsUnranked() {
			panic(op.Errorf("cannot give %v: the rank must be known at compile time", v.Type()))
		}
		then, otherwise := c.tensors[ends[0].Arg(i)], c.tensors[ends[1].Arg(i)]
		switch {
		case then.buffer == otherwise.buffer:
			fixed[i] = then.written()
			c.dropResult(v, fixed[i])
		case inKernel(op):
			if updated := updatedBy(op, i); updated != nil {
				fixed[i] = owned(newBufferLike(ir.Before(op), c.buffer(updated)))
			} else {
				fixed[i] = privateBuffer(op, v.Type())
			}
			for _, end := range ends {
				build.Copy(ir.Before(end), c.buffer(end.Arg(i)), fixed[i].buffer)
			}
			c.dropResult(v, fixed[i])
		default:
			c.joinRoots(v, ends)
		}
	}
	for _, end := range ends {
		c.dropOperands(end, 0, fixed)
	}
}

// joinRoots makes the result of a branch a root that may be in the memory of either side.
func (c *converter) joinRoots(result *ir.Value, ends [2]*ir.Op) {
	joined := &placement{buffer: result}
	for _, end := range ends {
		p := c.root(ir.Before(end), c.tensors[end.Arg(result.Index())])
		end.SetArg(result.Index(), p.buffer)
		for _, m := range p.memories {
			if !slices.Contains(joined.memories, m) {
				joined.memories = append(joined.memories, m)
			}
		}
	}
	result.SetType(bufferType(result.Type()))
	c.place(result, joined)
}

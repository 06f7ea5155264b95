package scf2spirv

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// hider keeps a driver from finding that an operand of float arithmetic is zero. Whatever it is told, Mesa then takes
// x*0, x/0 and 0/x for 0, and x+0 for x, also if it takes the unrolling of a loop to find the zero.
//
// A value is hidden by a choice that the driver cannot decide:
//
//	select(NumWorkgroups.x == 0, 2, v)
//
// That is done where the value comes from, which is mostly a constant, so that it costs nothing in a loop.
type hider struct {
	*converter
	never *ir.Value
	// hidden gives what stands for a value. It is the value itself once its sources are hidden.
	hidden map[*ir.Value]*ir.Value
	// dynamic remembers the answers of isDynamic.
	dynamic map[*ir.Value]bool
	// doubtful remembers those of maySeemPositive.
	doubtful map[*ir.Value]bool
	// written has the variables of the buffers from which a load may get a constant that the kernel stored.
	written map[*ir.Value]bool

	add, sub, mul, div, fma, sqrt, choose, load, chain *ir.OpDef
}

func (c *converter) hideZeros() {
	h := &hider{
		converter: c, hidden: map[*ir.Value]*ir.Value{}, dynamic: map[*ir.Value]bool{}, doubtful: map[*ir.Value]bool{},
		written: map[*ir.Value]bool{},
		add:     spirv.Inst(spec.OpFAdd), sub: spirv.Inst(spec.OpFSub), mul: spirv.Inst(spec.OpFMul), div: spirv.Inst(spec.OpFDiv),
		fma: spirv.GL(spec.GLFma), sqrt: spirv.GL(spec.GLSqrt),
		choose: spirv.Inst(spec.OpSelect), load: spirv.Inst(spec.OpLoad), chain: spirv.Inst(spec.OpAccessChain),
	}
	if c.isWebGPU() {
		h.hideNonFinite()
	}
	for _, buf := range c.buffers {
		for _, v := range buf.views {
			h.written[v.base] = buf.written && (buf.class != spec.StorageClassWorkgroup || !c.hasBarrier)
		}
	}
	abs, store, barrier := spirv.GL(spec.GLFAbs), spirv.Inst(spec.OpStore), spirv.Inst(spec.OpControlBarrier)
	// No driver carries a stored value past a barrier, so a load from a panel in workgroup memory needs no hiding.
	sinceBarrier := map[*ir.Value]bool{}
	for op := range c.function.Walk() {
		switch {
		case op.Def == store:
			sinceBarrier[h.variable(op)] = true
		case op.Def == barrier:
			clear(sinceBarrier)
		case op.Def == h.load && sinceBarrier[h.variable(op)]:
			h.dynamic[op.Result(0)] = false
		case h.isArithmetic(op):
			h.protect(op)
		case op.Def == abs && h.maySeemPositive(op.Arg(0)):
			op.SetArg(0, h.veil(ir.Before(op), op.Arg(0), -2))
		}
	}
	h.hideStuckResults()
	h.hideLimits()
}

func (h *hider) isArithmetic(op *ir.Op) bool {
	return op.Is(h.fma, h.add, h.mul, h.sub, h.div) && op.Result(0).Type().IsFloat()
}

func (h *hider) protect(op *ir.Op) {
	exact := op.Attr("no_contraction") != nil
	if op.Is(h.sub) && (op.Arg(0) == op.Arg(1) || exact && h.mayCancel(op.Arg(0), op.Arg(1))) {
		// Another number than in hide, or the two operands might again be the same.
		op.SetArg(1, h.veil(ir.Before(op), h.hide(op.Arg(1)), 3))
	}
	for i := range op.NumArgs() {
		// A term of a sum that may be reordered need not be traced, since all it could change is the sign of a zero.
		v := op.Arg(i)
		isLoose := !exact && (i == 2 || op.Is(h.add, h.sub) && v.Constant() == nil)
		if !isNonZero(v) && !isLoose {
			op.SetArg(i, h.hide(v))
		}
	}
}

// mayCancel reports whether a driver might find x and y equal, and be free to take x - y for 0 although they are infinite.
func (h *hider) mayCancel(x, y *ir.Value) bool {
	return !h.keepsSpecials(x.Type()) && h.areAlike(x, y, 3)
}

// areAlike reports whether x and y are computed in the same way from the same buffers, as far as depth ops back.
func (h *hider) areAlike(x, y *ir.Value, depth int) bool {
	a, b := x.Op(), y.Op()
	switch {
	case x == y:
		return true
	case a == nil || b == nil || a.Def != b.Def || a.NumArgs() == 0 || a.NumArgs() != b.NumArgs():
		return false
	case a.Is(h.load):
		return h.variable(a) == h.variable(b)
	}
	return depth == 0 || h.areAlike(a.Arg(0), b.Arg(0), depth-1) || h.areAlike(a.Arg(0), b.Arg(b.NumArgs()-1), depth-1)
}

// maySeemPositive reports whether the float v may be -0 where Mesa finds it not negative, and so drops an FAbs.
// That takes a square root or a constant zero.
func (h *hider) maySeemPositive(v *ir.Value) bool {
	doubtful, ok := h.doubtful[v]
	if ok {
		return doubtful
	}
	switch op := v.Op(); {
	case op == nil || len(op.Regions()) > 0 || op.Is(h.sqrt):
		doubtful = true
	case op.NumArgs() == 0:
		doubtful = !isNonZero(v)
	default:
		doubtful = slices.ContainsFunc(op.Args(), func(arg *ir.Value) bool { return arg.Type().IsFloat() && h.maySeemPositive(arg) })
	}
	h.doubtful[v] = doubtful
	return doubtful
}

// literal returns the value of a scalar constant.
func literal(v *ir.Value) (ir.ScalarAttr, bool) {
	c, ok := v.Constant().(ir.ScalarAttr)
	return c, ok
}

func isNonZero(v *ir.Value) bool {
	c, ok := literal(v)
	return ok && c.Bits != 0 && (!c.Type.IsFloat() || c.Float() != 0)
}

// hide returns a float that equals v, and that no driver can compute.
func (h *hider) hide(v *ir.Value) *ir.Value {
	if h.isDynamic(v) {
		return v
	}
	if w := h.hidden[v]; w != nil {
		return w
	}
	h.dynamic[v] = true // for a loop that leads back to it
	op := v.Op()
	switch {
	case op == nil:
		h.hideIncoming(v)
	case len(op.Regions()) > 0:
		blocks := op.Region(0).Blocks()
		h.hideOperand(blocks[len(blocks)-1].Last(), v.Index())
	case op.Is(h.choose):
		h.hideOperand(op, 1)
		h.hideOperand(op, 2)
	case h.isArithmetic(op) && slices.ContainsFunc(op.Args(), func(arg *ir.Value) bool { return !isNonZero(arg) }):
		for i, arg := range op.Args() {
			if !isNonZero(arg) {
				h.hideOperand(op, i)
			}
		}
	case op.NumArgs() == 1 && op.Arg(0).Type().IsFloat():
		h.hideOperand(op, 0)
	default:
		place := ir.After(op)
		if op.Block() == h.prologue.Block() {
			place = h.prologue
		}
		h.dynamic[v], h.hidden[v] = false, h.veil(place, v, 2)
		return h.hidden[v]
	}
	return v
}

// hideIncoming hides what each branch passes for the block argument v.
func (h *hider) hideIncoming(v *ir.Value) {
	for _, block := range v.Block().Region().Blocks() {
		branch := block.Last()
		first := 0
		if branch.Is(spirv.BranchConditional) {
			first = 1
		}
		for _, to := range branch.Successors {
			if to == v.Block() {
				h.hideOperand(branch, first+v.Index())
			}
			first += len(to.Args())
		}
	}
}

func (h *hider) hideOperand(op *ir.Op, i int) { op.SetArg(i, h.hide(op.Arg(i))) }

func (h *hider) veil(b *ir.Builder, v *ir.Value, other float64) *ir.Value {
	if h.never == nil {
		groups := h.builtIn(spec.BuiltInNumWorkgroups, ir.VectorType(ir.I32, 3))
		h.at(h.prologue, func() { h.never = h.emit(spec.OpIEqual, ir.I1, h.member(groups, 0), h.word(0)) })
	}
	unused := ir.IntAttr(v.Type(), int64(other))
	if v.Type().IsFloat() {
		unused = ir.FloatAttr(v.Type(), other)
	}
	veiled := b.Value(h.choose, v.Type(), h.never, h.constant(unused), v)
	h.dynamic[veiled] = true
	return veiled
}

// isDynamic reports whether v comes from memory, in a way that leaves a driver nothing to fold.
func (h *hider) isDynamic(v *ir.Value) bool {
	dynamic, ok := h.dynamic[v]
	if ok {
		return dynamic
	}
	switch op := v.Op(); {
	case op == nil || op.NumArgs() == 0:
	case op.Is(h.load):
		_, class := spirv.Pointee(op.Arg(0).Type())
		dynamic = class != spec.StorageClassInput && !h.written[h.variable(op)]
	case op.Is(h.choose):
		dynamic = h.isDynamic(op.Arg(1)) && h.isDynamic(op.Arg(2)) || h.hasDynamicOperands(op)
	case op.Arg(0).Op().Is(h.load) && !op.Arg(0).Type().IsScalar(), op.Def == spirv.Inst(spec.OpGroupNonUniformShuffle),
		op.Def == spirv.Inst(spec.OpGroupNonUniformShuffleXor), op.Def == spirv.Inst(spec.OpGroupNonUniformQuadSwap):
		dynamic = h.isDynamic(op.Arg(0)) // the other operands only say which texel or lane
	default:
		dynamic = h.hasDynamicOperands(op)
	}
	h.dynamic[v] = dynamic
	return dynamic
}

// hasDynamicOperands reports whether some operands are dynamic, and the rest are constants that do not decide the result.
func (h *hider) hasDynamicOperands(op *ir.Op) (some bool) {
	for i := range op.NumArgs() {
		v := op.Arg(i)
		if _, ok := literal(v); ok && (isNonZero(v) || op.Result(0).Type() == ir.I1) {
			continue
		}
		if some = h.isDynamic(v); !some {
			return false
		}
	}
	return some
}

// variable returns the pointer to the variable of a load or a store.
func (h *hider) variable(access *ir.Op) *ir.Value {
	pointer := access.Arg(0)
	for pointer.Op().Is(h.chain) {
		pointer = pointer.Op().Arg(0)
	}
	return pointer
}

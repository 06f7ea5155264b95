package amd64

import (
	"math/bits"

	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/driver/internal/executor/native/regalloc"
	"github.com/spvgen/spvgen/driver/internal/executor/native/x86"
)

// These are indexed by the bytes of an element.
var (
	scalarLoads  = [...]x86.General{1: x86.Load8, 2: x86.Load16, 4: x86.Load}
	scalarStores = [...]x86.General{1: x86.Store8, 2: x86.Store16, 4: x86.Store}
	vectorLoads  = [...]x86.Vector{1: x86.Vpmovzxbd, 2: x86.Vpmovzxwd, 4: x86.Vmovups}
	signedLoads  = [...]x86.Vector{1: x86.Vpmovsxbd, 2: x86.Vpmovsxwd}
	vectorStores = [...]x86.Vector{1: x86.VpmovdbTo, 2: x86.VpmovdwTo, 4: x86.VmovupsTo}
)

// within returns the memory at some bytes from the origin of an open window.
func within(open regalloc.Place, bytes int64) x86.Operand {
	return x86.At(reg(open), int(bytes-open.Window.Hi))
}

func (e *emitter) access(to regalloc.Place, args []regalloc.Place) {
	switch r := reg(to); to.Op {
	case low.Open:
		e.open(r, to.Window, args[0])
	case low.Load:
		if to.Class == low.Scalar {
			e.Do(scalarLoads[to.Bytes], r, within(args[0], to.N), 0)
		} else {
			e.unary(vectorLoads[to.Bytes], r, within(args[0], to.N))
		}
	case low.LoadSigned:
		e.unary(signedLoads[to.Bytes], r, within(args[0], to.N))
	case low.LoadHalf:
		e.unary(x86.Vcvtph2ps, r, within(args[0], to.N))
	case low.LoadSplat:
		e.unary(x86.Vbroadcastss, r, within(args[0], to.N))
	case low.LoadQuads:
		e.loadQuads(r, func(quad int) x86.Operand { return within(args[0], to.N+int64(int32(to.Lanes[quad]))) })
	case low.Gather:
		e.gather(r, int(to.N), args[0], args[1])
	case low.GatherQuads:
		e.unary(x86.VmovupsTo, reg(args[0]), e.inFrame(e.own+stagedOffsets))
		e.Do(x86.Load.Wide(), x86.AX, e.inFrame(low.RegionAt(int(to.N))), 0)
		e.loadQuads(r, func(quad int) x86.Operand {
			e.Do(x86.Load, x86.CX, e.inFrame(e.own+stagedOffsets+4*int(to.Lanes[quad])), 0)
			return x86.At(x86.AX, 0).Plus(x86.CX, 1)
		})
	case low.Get:
		e.unary(x86.Vmovups, r, e.exchange(int(to.N)))
	case low.Put:
		e.unary(x86.VmovupsTo, reg(args[0]), e.exchange(int(to.N)))
	case low.Store:
		e.store(to.Node, args)
	case low.StoreLanes:
		e.storeLanes(to.Node, to.Lanes, args)
	case low.Scatter:
		e.scatter(to.Node, args)
	case low.Atomic:
		atomic{e, to.Node}.emit(args)
	case low.Close:
		e.Do(x86.Cmp.With(0), 0, e.inFrame(low.FrameDetour), 0)
		e.seldom(x86.Equal^1, func(back x86.Label) { e.request(low.WriteBack, back) })
	case low.Call:
		back := e.NewLabel()
		e.request(to.N, back)
		e.Set(back)
	}
}

func (e *emitter) exchange(vector int) x86.Operand {
	return e.inFrame(low.FrameExchange + vector*low.VectorBytes)
}

func (e *emitter) loadQuads(r x86.Reg, place func(quad int) x86.Operand) {
	e.Vec(x86.Vmovups, x86.Args{Size: 16, First: r, O: place(0)})
	for quad := 1; quad < e.lanes/4; quad++ {
		e.binary(x86.Vinsertf32x4, r, r, place(quad), byte(quad))
	}
}

// stagedOffset returns that of the lane in DX.
func (e *emitter) stagedOffset() x86.Operand { return e.inFrame(e.own+stagedOffsets).Plus(x86.DX, 4) }

// seldom adds a jump to cold code, which comes back to the label that it is given.
func (e *emitter) seldom(c x86.Cond, write func(back x86.Label)) {
	there := e.NewLabel()
	e.JumpIf(c, there)
	back := e.NewLabel()
	e.Set(back)
	e.cold = append(e.cold, func() {
		e.Set(there)
		write(back)
	})
}

// open computes the end of a window in 64 bits, where it cannot wrap, and compares that with the size of the region.
func (e *emitter) open(r x86.Reg, w *low.Window, index regalloc.Place) {
	start, region := e.inRegister(index, x86.AX), low.RegionAt(w.Region)
	if bias := int32(w.Bias + uint32(w.Start())); bias != 0 {
		e.Do(x86.Lea, x86.AX, x86.At(start, int(bias)), 0)
		start = x86.AX
	}
	scaled, scale := start, int(w.Stride)
	if scale > 8 || scale&(scale-1) != 0 {
		e.Do(x86.ImulBy.Wide(), r, x86.R(start), int32(scale))
		scaled, scale = r, 1
	}
	e.Do(x86.Lea.Wide(), r, x86.Scaled(scaled, scale, int(w.End())), 0)
	if !w.Proved(index.Max) {
		e.Do(x86.Cmp.Wide(), r, e.inFrame(region+8), 0)
		e.seldom(x86.Above, func(back x86.Label) {
			served := e.NewLabel()
			e.Do(x86.Store.Wide(), r, e.inFrame(low.FrameWindow), 0)
			e.request(low.Windows+int64(w.Number), served)
			e.Set(served)
			e.Do(x86.Load.Wide(), r, e.inFrame(low.FrameWindow), 0)
			e.Do(x86.Sub.Wide(), r, e.inFrame(region), 0)
			e.Jump(back)
		})
	}
	e.Do(x86.Add.Wide(), r, e.inFrame(region), 0)
}

func (e *emitter) gather(r x86.Reg, region int, at, lanes regalloc.Place) {
	e.Do(x86.Load.Wide(), x86.AX, e.inFrame(low.RegionAt(region)), 0)
	e.zero(r)
	// The instruction clears its mask.
	args := x86.Args{Size: e.size, First: r, O: x86.At(x86.AX, 0).Plus(reg(at), 4)}
	if e.wide() {
		args.Mask = spareMask
		e.Vec(x86.Kmovw, x86.Args{First: spareMask, O: e.operand(lanes)})
	} else {
		args.Second = e.spare
		e.loadVector(e.spare, lanes)
	}
	e.Vec(x86.Vpgatherdd, args)
}

// maskRegister returns that of a mask, which may be a constant in memory.
func (e *emitter) maskRegister(lanes regalloc.Place) x86.Reg {
	if lanes.Reg != regalloc.Memory {
		return reg(lanes)
	}
	spare := regalloc.Place{Node: lanes.Node, Reg: regalloc.Reg(e.spare)}
	if e.wide() {
		spare.Reg = regalloc.Reg(spareMask)
	}
	e.move(low.Mask, spare, lanes)
	return reg(spare)
}

func (e *emitter) store(n *low.Node, args []regalloc.Place) {
	lanes, x, at := args[1], reg(args[2]), within(args[0], n.N)
	switch all := isConstant(lanes) && lanes.N == 1<<e.lanes-1; {
	case all && (e.wide() || n.Bytes == 4):
		e.unary(vectorStores[n.Bytes], x, at)
	case e.wide():
		e.Vec(vectorStores[n.Bytes], x86.Args{Size: e.size, First: x, O: at, Mask: e.maskRegister(lanes)})
	case n.Bytes == 4:
		e.binary(x86.VmaskmovpsTo, x, e.maskRegister(lanes), at, 0)
	case all && n.Bytes == 2:
		e.toHalves(e.spare, x)
		e.Vec(x86.VmovupsTo, x86.Args{Size: 16, First: e.spare, O: at})
	case all:
		e.toHalves(e.spare, x)
		e.binary(x86.Vpackuswb, e.spare, e.spare, x86.R(e.spare), 0)
		e.Vec(x86.VmovqTo, x86.Args{Size: 16, First: e.spare, O: at})
	default:
		var offsets low.Lanes
		for lane := range offsets {
			offsets[lane] = uint32(lane) * uint32(n.Bytes)
		}
		e.storeLanes(n, &offsets, args)
	}
}

// stage puts the values in the frame, so that lane l's is at l times their number of words.
func (e *emitter) stage(values []regalloc.Place) {
	for i, x := range values {
		for quad := 0; len(values) > 1 && quad < e.lanes/4; quad++ {
			e.binary(x86.Vextractf32x4, reg(x), 0, e.inFrame(e.own+staging+16*(4*quad+i)), byte(quad))
		}
	}
	if len(values) == 1 {
		e.unary(x86.VmovupsTo, reg(values[0]), e.inFrame(e.own+staging))
	}
}

func (e *emitter) storeLanes(n *low.Node, offsets *low.Lanes, args []regalloc.Place) {
	open, lanes, values := args[0], args[1], args[2:]
	if !isConstant(lanes) {
		e.stage(values)
		e.eachLane(lanes, n, func() x86.Operand {
			e.Do(x86.Lea.Wide(), x86.CX, e.pooled(offsets), 0)
			e.Do(x86.LoadSigned, x86.CX, x86.At(x86.CX, 0).Plus(x86.DX, 4), 0)
			return within(open, n.N).Plus(x86.CX, 1)
		})
		return
	}
	if n.Bytes < 4 || n.Bytes == 4 && lanes.N != 1 {
		e.stage(values)
	}
	for set := uint32(lanes.N); set != 0; set &= set - 1 {
		switch lane := bits.TrailingZeros32(set); {
		case n.Bytes > 4:
			e.binary(x86.Vextractf32x4, reg(values[lane%4]), 0, within(open, n.N+int64(int32(offsets[lane]))), byte(lane/4))
		case n.Bytes == 4 && lane == 0:
			e.Vec(x86.VmovdTo, x86.Args{Size: 16, First: reg(values[0]), O: within(open, n.N+int64(int32(offsets[0])))})
		default:
			e.Do(x86.Load, x86.AX, e.inFrame(e.own+staging+4*lane), 0)
			e.Do(scalarStores[n.Bytes], x86.AX, within(open, n.N+int64(int32(offsets[lane]))), 0)
		}
	}
}

func (e *emitter) scatter(n *low.Node, args []regalloc.Place) {
	lanes, values, region := args[1], args[2:], e.inFrame(low.RegionAt(int(n.N)))
	e.unary(x86.VmovupsTo, reg(args[0]), e.inFrame(e.own+stagedOffsets))
	if len(values) == 1 {
		e.stage(values)
		e.eachLane(lanes, n, func() x86.Operand {
			e.Do(x86.Load, x86.CX, e.stagedOffset(), 0)
			e.Do(x86.Add.Wide(), x86.CX, region, 0)
			return x86.At(x86.CX, 0)
		})
		return
	}
	// Quads go straight from their registers, those of idle lanes to a place where they do no harm.
	e.laneBits(lanes)
	e.Do(x86.Lea.Wide(), x86.DX, e.inFrame(e.own+staging), 0)
	for lane := range e.lanes {
		e.Do(x86.Load, x86.CX, e.inFrame(e.own+stagedOffsets+4*lane), 0)
		e.Do(x86.Add.Wide(), x86.CX, region, 0)
		e.Do(x86.TestConstant, 0, x86.R(x86.AX), 1<<lane)
		e.Do(x86.MoveIf(x86.Equal).Wide(), x86.CX, x86.R(x86.DX), 0)
		e.binary(x86.Vextractf32x4, reg(values[lane%4]), 0, x86.At(x86.CX, 0), byte(lane/4))
	}
}

// laneBits puts a mask in AX.
func (e *emitter) laneBits(lanes regalloc.Place) {
	if mask := x86.R(e.maskRegister(lanes)); e.wide() {
		e.Vec(x86.KmovwToGeneral, x86.Args{First: x86.AX, O: mask})
	} else {
		e.unary(x86.Vmovmskps, x86.AX, mask)
	}
}

// eachLane stores the staged value of each lane in a mask, in order. place finds the memory for the lane in DX, and may use CX.
func (e *emitter) eachLane(lanes regalloc.Place, n *low.Node, place func() x86.Operand) {
	e.laneBits(lanes)
	next, done := e.NewLabel(), e.NewLabel()
	e.Do(x86.Test, x86.AX, x86.R(x86.AX), 0)
	e.JumpIf(x86.Equal, done)
	e.Set(next)
	e.Do(x86.Tzcnt, x86.DX, x86.R(x86.AX), 0)
	to, staged := place(), e.inFrame(e.own+staging)
	if n.Bytes > 4 {
		e.Do(x86.Add, x86.DX, x86.R(x86.DX), 0)
		e.Vec(x86.Vmovups, x86.Args{Size: 16, First: e.spare, O: staged.Plus(x86.DX, 8)})
		e.Vec(x86.VmovupsTo, x86.Args{Size: 16, First: e.spare, O: to})
	} else {
		e.Do(x86.Load, x86.DX, staged.Plus(x86.DX, 4), 0)
		e.Do(scalarStores[n.Bytes], x86.DX, to, 0)
	}
	e.Vec(x86.Blsr, x86.Args{First: x86.AX, O: x86.R(x86.AX)})
	e.JumpIf(x86.Equal^1, next)
	e.Set(done)
}

// Package amd64 writes the machine code of a wave for x86-64, with AVX2 or AVX-512.
//
// The code uses no stack and calls nothing. It is entered at the address in [low.FrameResume], with its frame in R15, and may change every
// register but SP. When it needs the host it puts all its registers in the frame, with a request, and returns.
package amd64

import (
	"math/bits"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/driver/internal/executor/native/regalloc"
	"github.com/spvgen/spvgen/driver/internal/executor/native/x86"
)

// The machines.
var (
	AVX2   = low.Machine{Lanes: 8, Registers: 15}
	AVX512 = low.Machine{Lanes: 16, Registers: 31, Scales: true}
)

// AX, CX, DX, the last vector register and the last mask hold nothing from one step to the next.
const (
	frame     = x86.R15
	spareMask = x86.Reg(7)
)

// Offsets in the part of the frame that is the code's own.
const (
	savedVectors = 0
	savedScalars = savedVectors + 32*low.VectorBytes
	savedMasks   = savedScalars + 16*8
	savedResume  = savedMasks + 8*4
	sparePlace   = savedMasks + low.VectorBytes
	// staging has four vectors to be taken apart, and stagedOffsets one that says where their lanes go.
	staging       = sparePlace + low.VectorBytes
	stagedOffsets = staging + 4*low.VectorBytes
	slots         = stagedOffsets + low.VectorBytes
)

type emitter struct {
	x86.Assembler
	*regalloc.Code
	lanes, size int
	spare       x86.Reg
	// own is where its part of the frame starts.
	own    int
	blocks []x86.Label
	// leave saves the registers and returns, to go on at the address in AX.
	leave x86.Label
	// cold writes the code that seldom runs, after the rest.
	cold      []func()
	constants []*low.Lanes
	labels    map[low.Lanes]x86.Label
}

// Compile returns the code, which starts at its first byte, and the size of its frame. The first bytes of that are not its own.
func Compile(f *low.Func, m low.Machine, reserved int) (code []byte, frameBytes int) {
	e := &emitter{Code: Allocate(f, m), lanes: m.Lanes, size: 4 * m.Lanes, spare: x86.Reg(m.Registers), own: reserved, labels: map[low.Lanes]x86.Label{}}
	e.leave = e.NewLabel()
	for range f.Blocks {
		e.blocks = append(e.blocks, e.NewLabel())
	}
	e.steps(e.Steps)
	for i := 0; i < len(e.cold); i++ {
		e.cold[i]()
	}
	e.leaveAndResume()
	e.Align(low.VectorBytes)
	for _, lanes := range e.constants {
		e.Set(e.labels[*lanes])
		for _, x := range lanes[:e.lanes] {
			e.Word(x)
		}
	}
	return e.Bytes(), reserved + slots + e.SlotBytes
}

func (e *emitter) wide() bool { return e.lanes == AVX512.Lanes }

func (e *emitter) inFrame(offset int) x86.Operand { return x86.At(frame, offset) }

func (e *emitter) pooled(lanes *low.Lanes) x86.Operand {
	l, ok := e.labels[*lanes]
	if !ok {
		l = e.NewLabel()
		e.labels[*lanes], e.constants = l, append(e.constants, lanes)
	}
	return x86.InCode(l)
}

// operand returns a place. A constant scalar or mask gets one in memory.
func (e *emitter) operand(p regalloc.Place) x86.Operand {
	switch {
	case p.Reg != regalloc.Memory:
		return x86.R(reg(p))
	case p.Node == nil:
		return e.inFrame(e.own + sparePlace)
	case p.Op == low.Input:
		return e.inFrame(int(p.N))
	case p.Op != low.Const:
		return e.inFrame(e.own + slots + e.Slots[p.ID] - 1)
	case p.Class == low.Vector:
		return e.pooled(p.Lanes)
	}
	lanes := low.Lanes{uint32(p.N)}
	for i := 0; p.Class == low.Mask && !e.wide() && i < e.lanes; i++ {
		lanes[i] = -uint32(p.N >> i & 1)
	}
	return e.pooled(&lanes)
}

func reg(p regalloc.Place) x86.Reg { return x86.Reg(p.Reg) }

func (e *emitter) steps(steps []regalloc.Step) {
	for i := 0; i < len(steps); i++ {
		switch s := &steps[i]; s.Kind {
		case regalloc.Run:
			e.run(s.To, s.Args)
			e.keep(s.To)
		case regalloc.Move:
			e.move(s.Class, s.To, s.Args[0])
		case regalloc.Label:
			if l := s.Block.Loop; l != nil && l.Header == s.Block {
				e.Align(32)
			}
			e.Set(e.blocks[s.Block.Index])
			for _, p := range s.Args {
				e.keep(p)
			}
		case regalloc.Branch:
			side := steps[i+1:]
			side = side[:1+slices.IndexFunc(side, func(s regalloc.Step) bool { return s.Kind == regalloc.Jump })]
			i += len(side)
			e.branch(s, side)
		case regalloc.Jump:
			e.jump(s.Block, i+1 < len(steps) && steps[i+1].Block == s.Block.Next)
		}
	}
}

// keep stores a value that has just been made, if it is ever spilled.
func (e *emitter) keep(p regalloc.Place) {
	if p.Reg != regalloc.Memory && e.Slots[p.ID] != 0 {
		e.move(p.Class, regalloc.Place{Node: p.Node, Reg: regalloc.Memory}, p)
	}
}

func (e *emitter) branch(s *regalloc.Step, side []regalloc.Step) {
	to := s.Block.Side
	cond := e.test(s.Block.Test.Cond, s.Args)
	if len(side) == 2 && to.Next != nil {
		to = to.Next
	} else {
		e.cold = append(e.cold, func() { e.steps(side) })
	}
	e.JumpIf(cond, e.blocks[to.Index])
}

func (e *emitter) jump(b *low.Block, falls bool) {
	switch {
	case b.Next == nil:
		e.Do(x86.StoreConstant, 0, e.inFrame(low.FrameRequest), int32(low.Done))
		e.Return()
	case b.Next.Index <= b.Index:
		// Go can only stop a goroutine, for its garbage collector, while that runs Go.
		cost := int32(1)
		for _, block := range e.Blocks[b.Next.Index : b.Index+1] {
			cost += int32(len(block.Nodes))
		}
		e.Do(x86.Sub.With(cost), 0, e.inFrame(low.FrameFuel), cost)
		e.JumpIf(x86.Negative^1, e.blocks[b.Next.Index])
		e.request(low.Yield, e.blocks[b.Next.Index])
	case !falls:
		e.Jump(e.blocks[b.Next.Index])
	}
}

// request leaves for the host, to go on at a label.
func (e *emitter) request(r low.Request, then x86.Label) {
	e.Do(x86.StoreConstant, 0, e.inFrame(low.FrameRequest), int32(r))
	e.Do(x86.Lea.Wide(), x86.AX, x86.InCode(then), 0)
	e.Jump(e.leave)
}

func (e *emitter) leaveAndResume() {
	each := func(scalar x86.General, vector, mask x86.Vector) {
		for bank, used := range e.Used {
			for ; used != 0; used &= used - 1 {
				switch r := bits.TrailingZeros32(used); low.Scalar + low.Class(bank) {
				case low.Scalar:
					e.Do(scalar.Wide(), x86.Reg(r), e.inFrame(e.own+savedScalars+8*r), 0)
				case low.Vector:
					e.unary(vector, x86.Reg(r), e.inFrame(e.own+savedVectors+low.VectorBytes*r))
				default:
					e.Vec(mask, x86.Args{First: x86.Reg(r), O: e.inFrame(e.own + savedMasks + 4*r)})
				}
			}
		}
	}
	resume := e.NewLabel()
	e.Set(e.leave)
	e.Do(x86.Store.Wide(), x86.AX, e.inFrame(e.own+savedResume), 0)
	e.Do(x86.Lea.Wide(), x86.AX, x86.InCode(resume), 0)
	e.Do(x86.Store.Wide(), x86.AX, e.inFrame(low.FrameResume), 0)
	each(x86.Store, x86.VmovupsTo, x86.KmovwTo)
	e.Return()
	e.Set(resume)
	each(x86.Load, x86.Vmovups, x86.Kmovw)
	e.Do(x86.JumpTo, 0, e.inFrame(e.own+savedResume), 0)
}

func (e *emitter) move(class low.Class, to, from regalloc.Place) {
	spare := e.spare
	load, store := func(r x86.Reg) { e.loadVector(r, from) }, func(r x86.Reg) { e.unary(x86.VmovupsTo, r, e.operand(to)) }
	switch {
	case class == low.Scalar:
		spare, load, store = x86.AX, func(r x86.Reg) { e.loadScalar(r, from) }, func(r x86.Reg) { e.Do(x86.Store.Wide(), r, e.operand(to), 0) }
	case class == low.Mask && e.wide():
		spare, load = spareMask, func(r x86.Reg) { e.Vec(x86.Kmovw, x86.Args{First: r, O: e.operand(from)}) }
		store = func(r x86.Reg) { e.Vec(x86.KmovwTo, x86.Args{First: r, O: e.operand(to)}) }
	}
	switch {
	case to.Reg != regalloc.Memory:
		load(reg(to))
	case from.Reg != regalloc.Memory:
		store(reg(from))
	default:
		load(spare)
		store(spare)
	}
}

func (e *emitter) run(to regalloc.Place, args []regalloc.Place) {
	switch {
	case !to.Op.Pure():
		e.access(to, args)
	case to.Class == low.Scalar:
		e.scalar(to, args)
	case to.Class == low.Mask && e.wide():
		e.mask(to, args)
	default:
		e.vector(to, args)
	}
}

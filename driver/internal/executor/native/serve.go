package native

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/spirv/spec"
)

// exchange is the vectors in which a frame holds the arguments of a request, each in two halves, and last its mask.
type exchange [low.ExchangeVectors]low.Lanes

func (e *exchange) get(arg, lane int) uint64 {
	return uint64(e[2*arg][lane]) | uint64(e[2*arg+1][lane])<<32
}

func (e *exchange) set(lane int, result uint64) {
	e[0][lane], e[1][lane] = uint32(result), uint32(result>>32)
}

// serve runs an instruction that has no machine code.
func (w *worker) serve(f frame, in *code.Inst) {
	e := (*exchange)(unsafe.Pointer(&f[low.FrameExchange]))
	if in.Kind == code.Compute {
		for lane := range w.lanes {
			w.operands[1][lane], w.operands[2][lane], w.operands[3][lane] = e.get(0, lane), e.get(1, lane), e.get(2, lane)
		}
		w.span = alu.Operands{D: w.operands[0][:], A: w.operands[1][:], B: w.operands[2][:], C: w.operands[3][:]}
		in.Op.Run(alu.Span{Operands: &w.span, Hi: w.lanes})
		for lane := range w.lanes {
			e.set(lane, w.operands[0][lane])
		}
		return
	}
	for lane, running := range e[len(e)-1][:w.lanes] {
		if running == 0 {
			continue
		}
		switch place := w.place(in, e.get(0, lane)); {
		case in.Kind == code.Load || place == nil:
			e.set(lane, decode(place))
		case in.Kind == code.Store:
			encode(place, e.get(1, lane))
		default:
			e.set(lane, w.update(in, place, e.get(1, lane), e.get(2, lane)))
		}
	}
}

// place returns the bytes that an index stands for, or nil if they are out of bounds.
func (w *worker) place(in *code.Inst, index uint64) []byte {
	region := in.Region
	if in.Choice != nil {
		if region, index = in.Choice.At(index), uint64(uint32(index)); region == nil {
			return nil
		}
	}
	data, at := w.regions[region.Index], index*in.Stride+in.Offset
	if at >= uint64(len(data)) || uint64(len(data))-at < uint64(in.Bytes) {
		return nil
	}
	return data[at:][:in.Bytes]
}

func decode(place []byte) uint64 {
	var bytes [8]byte
	copy(bytes[:], place)
	return binary.LittleEndian.Uint64(bytes[:])
}

func encode(place []byte, x uint64) {
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], x)
	copy(place, bytes[:])
}

// odd serializes the atomics that are narrow or not aligned.
var odd sync.Mutex

// update runs an atomic, and returns the old value.
func (w *worker) update(in *code.Inst, place []byte, x, y uint64) (old uint64) {
	at := unsafe.Pointer(&place[0])
	switch shared := in.Region.Space == code.Shared; {
	case shared || len(place) < 4 || uintptr(at)%uintptr(len(place)) != 0:
		if !shared {
			odd.Lock()
			defer odd.Unlock()
		}
		old = decode(place)
		encode(place, w.scalar.Apply(in.Op.Run, old, x, y))
		return old
	case len(place) == 4 && in.Op.Core == spec.OpIAdd:
		return uint64(atomic.AddUint32((*uint32)(at), uint32(x)) - uint32(x))
	}
	for done := false; !done; {
		if len(place) == 4 {
			old = uint64(atomic.LoadUint32((*uint32)(at)))
		} else {
			old = atomic.LoadUint64((*uint64)(at))
		}
		switch updated := w.scalar.Apply(in.Op.Run, old, x, y); {
		case updated == old:
			done = true
		case len(place) == 4:
			done = atomic.CompareAndSwapUint32((*uint32)(at), uint32(old), uint32(updated))
		default:
			done = atomic.CompareAndSwapUint64((*uint64)(at), old, updated)
		}
	}
	return old
}

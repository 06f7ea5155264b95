package native

import (
	"encoding/binary"
	"sync/atomic"
	"unsafe"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/machine"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
)

// fuel is about how many instructions the code runs before Go has a chance to stop it.
const fuel = 1 << 18

// worker runs workgroups on one core.
type worker struct {
	share
	crew   *Crew
	number int
	awake  atomic.Bool

	*Kernel
	launch *machine.Launch
	// state has the frames and the shared variables.
	state []byte
	// regions keeps alive what the frames point to. It lacks the private ones.
	regions  [][]byte
	finished []bool
	polls    uint
	detours
	operands [4][low.MaxLanes]uint64
	span     alu.Operands
	scalar   alu.Scalar
}

// frame is the memory of a wave.
type frame []byte

func (f frame) word(at int) uint32 { return binary.LittleEndian.Uint32(f[at:]) }

func (f frame) setWord(at int, x uint32) { binary.LittleEndian.PutUint32(f[at:], x) }

func (f frame) setWide(at int, x uintptr) { binary.LittleEndian.PutUint64(f[at:], uint64(x)) }

// addressOf is for memory on the heap, which Go does not move.
func addressOf(data []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(data))) }

func (w *worker) frame(i int) frame { return w.state[i*w.frameBytes:][:w.frameBytes] }

func (w *worker) bind(k *Kernel, l *machine.Launch) {
	w.Kernel, w.launch = k, l
	if len(w.state) < k.stateBytes {
		w.state = make([]byte, k.stateBytes+low.VectorBytes)
		w.state = w.state[-addressOf(w.state)%low.VectorBytes:]
	}
	for i, r := range k.program.Regions {
		var data []byte
		if r.Space == code.Shared {
			data = w.state[k.offsets[i]:][:k.sizes[i]]
		} else if r.Space != code.Private {
			data = l.Bytes(r)
		}
		w.regions = append(w.regions, data)
	}
	w.finished = append(w.finished[:0], make([]bool, k.frames)...)
	for i := range k.frames {
		f := w.frame(i)
		push := f[low.FramePush:][:low.PushBytes]
		clear(push[copy(push, l.PushConstants):])
		for axis, n := range l.Groups {
			f.setWord(low.FrameGrid+4*axis, n)
		}
		for r := range w.regions {
			data := w.region(f, r)
			f.setWide(low.RegionAt(r), addressOf(data))
			f.setWide(low.RegionAt(r)+8, uintptr(len(data)))
		}
		f.setWord(low.FrameDetour, 0)
	}
}

func (w *worker) region(f frame, index int) []byte {
	if w.program.Regions[index].Space == code.Private {
		return f[w.offsets[index]:][:w.sizes[index]]
	}
	return w.regions[index]
}

// unbind lets go of the launch's buffers.
func (w *worker) unbind() {
	clear(w.regions)
	w.trim()
	w.Kernel, w.launch, w.regions = nil, nil, w.regions[:0]
}

func (w *worker) runGroups(first, count uint64) {
	id, grid := w.launch.GroupID(first), w.launch.Groups
	for range count {
		if w.polls++; w.polls%64 == 0 && w.mustStop() || !w.runGroup(&id) {
			return
		}
		for axis := range id {
			if id[axis]++; id[axis] < uint64(grid[axis]) {
				break
			}
			id[axis] = 0
		}
	}
}

func (w *worker) mustStop() bool {
	select {
	case <-w.launch.Stop:
		w.crew.stopped.Store(true)
		return true
	default:
		return false
	}
}

func (w *worker) start(f frame, wave int, group *[3]uint64) {
	f.setWide(low.FrameResume, w.text.start)
	f.setWord(low.FrameFuel, fuel)
	f.setWord(low.FrameWave, uint32(wave))
	for axis, at := range group {
		f.setWord(low.FrameGroup+4*axis, uint32(at))
	}
}

// runGroup returns false if the launch is to stop.
func (w *worker) runGroup(id *[3]uint64) bool {
	for _, i := range w.zeroed {
		clear(w.regions[i])
	}
	if w.frames == 1 {
		for wave := range w.waves {
			if w.start(w.frame(0), wave, id); w.runWave(w.frame(0)) != low.Done {
				return false
			}
		}
		return true
	}
	for wave := range w.waves {
		w.start(w.frame(wave), wave, id)
		w.finished[wave] = false
	}
	for left := w.waves; left > 0; {
		for wave, finished := range w.finished {
			if finished {
				continue
			}
			switch w.runWave(w.frame(wave)) {
			case low.Yield:
				return false
			case low.Done:
				w.finished[wave], left = true, left-1
			}
		}
	}
	return true
}

// runWave returns at the end of a wave, at a barrier, or with Yield if the launch is to stop.
func (w *worker) runWave(f frame) low.Request {
	for {
		enter(&f[0])
		switch request := low.Request(f.word(low.FrameRequest)); {
		case request == low.Done, request == low.Barrier:
			return request
		case request == low.Yield:
			if f.setWord(low.FrameFuel, fuel); w.mustStop() {
				return request
			}
		case request == low.WriteBack:
			w.writeBack(f)
		case request < low.Services:
			w.detour(f, w.windows[request-low.Windows])
		default:
			w.serve(f, w.services[request-low.Services])
		}
	}
}

package native

import (
	"encoding/binary"

	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
)

// detours has the copies that stand in for windows which are not wholly in bounds.
type detours struct {
	// copies has one for each window's number, whatever the kernel.
	copies [][]byte
	// written is the window whose copy is being stored to, and before has what its pieces held.
	written *low.Window
	index   uint32
	before  []byte
}

// maxKeptBytes bounds the copies that a worker keeps from one launch to the next. Most of their pages are never touched.
const maxKeptBytes = 64 << 20

func (d *detours) trim() {
	total := 0
	for _, data := range d.copies {
		total += len(data)
	}
	if d.written = nil; total > maxKeptBytes {
		*d = detours{}
	}
}

// eachPiece gives visit the bytes of each piece that are in bounds, in the copy and in the region. They may be none.
func (w *worker) eachPiece(f frame, window *low.Window, index uint32, visit func(piece, copied, own []byte)) {
	region, data := w.region(f, window.Region), w.copies[window.Number]
	// Indices wrap, so a window may start just before the first element.
	period := window.Stride << 32
	origin := (int64(index) - window.Start()) * window.Stride
	for _, p := range window.Pieces {
		piece, from := data[p[0]-window.Lo:p[1]-window.Lo], origin+p[0]
		if from+int64(len(piece)) > period {
			from -= period
		}
		skip := max(-from, 0)
		start, end := window.Header+from+skip, min(window.Header+from+int64(len(piece)), int64(len(region)))
		if start >= end {
			visit(piece, nil, nil)
		} else {
			visit(piece, piece[skip:][:end-start], region[start:end])
		}
	}
}

// detour answers a window's request with a copy.
func (w *worker) detour(f frame, window *low.Window) {
	if more := window.Number + 1 - len(w.copies); more > 0 {
		w.copies = append(w.copies, make([][]byte, more)...)
	}
	size, index := int(window.Hi-window.Lo), uint32((int64(binary.LittleEndian.Uint64(f[low.FrameWindow:]))-window.End())/window.Stride)
	if len(w.copies[window.Number]) < size {
		w.copies[window.Number] = make([]byte, size)
	}
	w.eachPiece(f, window, index, func(piece, copied, own []byte) {
		if len(copied) < len(piece) {
			clear(piece)
		}
		copy(copied, own)
	})
	f.setWide(low.FrameWindow, addressOf(w.copies[window.Number])+uintptr(size))
	if window.Written {
		w.written, w.index, w.before = window, index, w.before[:0]
		w.eachPiece(f, window, index, func(_, copied, _ []byte) { w.before = append(w.before, copied...) })
		f.setWord(low.FrameDetour, 1)
	}
}

// writeBack stores only the bytes that have changed, since the others may belong to another core.
func (w *worker) writeBack(f frame) {
	before := w.before
	w.eachPiece(f, w.written, w.index, func(_, copied, own []byte) {
		for i, b := range copied {
			if b != before[i] {
				own[i] = b
			}
		}
		before = before[len(copied):]
	})
	f.setWord(low.FrameDetour, 0)
}

package strided

import (
	"io"
	"slices"
)

// pieceBytes is how much a [Stream] rearranges at a time.
const pieceBytes = 1 << 20

// Stream applies layouts a piece at a time, so that an array is not in memory twice. It keeps its scratch space for the next.
type Stream struct{ window, piece []byte }

// Copy gives write, in order, the bytes of what l picks. from has count elements of the given size.
func (s *Stream) Copy(l Layout, from io.ReaderAt, count int64, size int, write func(offset int64, data []byte) error) error {
	width := int64(size)
	var written, start, end int64 // the window has the elements from start to end
	return l.Merged().pieces(pieceBytes/width, func(p Layout) error {
		lo, hi := p.reach()
		if lo, hi = min(max(lo, 0), count), min(max(hi, 0), count); lo < start || hi > end {
			// Each piece of a transpose reaches over nearly all of it.
			if start, end = lo, hi; hi-lo > 4*pieceBytes/width {
				start, end = 0, count
			}
			s.window = resized(s.window, (end-start)*width)
			if n, err := from.ReadAt(s.window, start*width); n < len(s.window) {
				return err
			}
		}
		p.Offset -= start
		var data []byte
		if bytes := p.Count() * width; p.Consecutive(end - start) {
			data = s.window[p.Offset*width:][:bytes]
		} else {
			s.piece = resized(s.piece, bytes)
			data = s.piece
			clear(data)
			p.Gather(data, s.window[:(end-start)*width], size)
		}
		written += int64(len(data))
		return write(written-int64(len(data)), data)
	})
}

func resized(b []byte, size int64) []byte { return slices.Grow(b[:0], int(size))[:size] }

// pieces cuts l into layouts that pick at most so many elements, and not none.
func (l Layout) pieces(most int64, each func(Layout) error) error {
	count := l.Count()
	switch {
	case count == 0:
		return nil
	case count <= most:
		return each(l)
	case l.Sizes[0] == 1:
		return Layout{l.Offset, l.Sizes[1:], l.Strides[1:]}.pieces(most, each)
	}
	step := max(1, most/(count/l.Sizes[0]))
	for at := int64(0); at < l.Sizes[0]; at += step {
		part := Layout{l.Offset + at*l.Strides[0], slices.Clone(l.Sizes), l.Strides}
		part.Sizes[0] = min(step, l.Sizes[0]-at)
		if err := part.pieces(most, each); err != nil {
			return err
		}
	}
	return nil
}

// reach returns the range of the positions that l picks.
func (l Layout) reach() (lo, hi int64) {
	lo, hi = l.Offset, l.Offset+1
	for d, n := range l.Sizes {
		lo, hi = lo+min(0, (n-1)*l.Strides[d]), hi+max(0, (n-1)*l.Strides[d])
	}
	return lo, hi
}

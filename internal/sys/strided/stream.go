package strided

import (
	"io"
	"slices"
)

const (
	// pieceBytes is how much a [Stream] rearranges at a time.
	pieceBytes = 1 << 20
	// Each piece of a transpose takes elements from all over its source. A source up to wholeBytes is then read whole.
	// A larger one is read again for each of a few pieces, in as many windows.
	wholeBytes, passes = 8 * pieceBytes, 8
)

// Stream applies layouts a piece at a time, so that an array is not in memory twice. It keeps its scratch space for the next.
type Stream struct{ window, piece []byte }

// Copy gives write, in order, the bytes of what l picks. from has count elements of the given size.
func (s *Stream) Copy(l Layout, from io.ReaderAt, count int64, size int, write func(offset int64, data []byte) error) error {
	l, width := l.Merged(), int64(size)
	most, window, scattered := pieceBytes/width, wholeBytes/width, false
	_ = l.pieces(most, func(first Layout) error {
		lo, hi := first.reach()
		scattered = hi-lo > 2*most
		return io.EOF
	})
	if scattered {
		most = max(window, (count+passes-1)/passes)
		window = most
	}
	var written, start, end int64 // the window has the elements from start to end
	return l.pieces(most, func(p Layout) error {
		s.piece = resized(s.piece, p.Count()*width)
		clear(s.piece)
		lo, hi := p.reach()
		for lo, hi = max(lo, 0), min(hi, count); lo < hi; lo = end {
			if lo < start || min(hi, lo+window) > end {
				start, end = lo, min(hi, lo+window)
				s.window = resized(s.window, (end-start)*width)
				if n, err := from.ReadAt(s.window, start*width); n < len(s.window) {
					return err
				}
			}
			Layout{p.Offset - start, p.Sizes, p.Strides}.Gather(s.piece, s.window, size)
		}
		written += int64(len(s.piece))
		return write(written-int64(len(s.piece)), s.piece)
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

package schedule

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
)

const (
	// lineWords is the size of a cache line.
	lineWords = 16
	// prefetched is how many rows a processor can read ahead in at once.
	prefetched = 8
	// longRun is the length in words beyond which the runs of neighbouring lanes are separate streams to a processor.
	longRun = 64
	// aliasing divides the lengths of rows that compete for the same places in a cache. A line that is written in parts is then lost between them.
	aliasing = 256
)

// footprint describes the elements of an access that an invocation touches in one tile: some rows of nearby elements.
type footprint struct {
	elements, rows float64
	span           int64
	// align divides the tile's address, and rowAlign the distance between its rows.
	align, rowAlign int64
	// runs is how many of the rows are parts of one, since the lanes take turns.
	runs float64
	// The workgroup reaches laneSpan elements further along each row, and has laneRows times as many of them.
	laneSpan int64
	laneRows float64
	// branches is the conditions around its stores.
	branches float64
	// ragged is the vectors of it that a row may start or end in.
	ragged float64
}

func (p *planner) footprint(o *pattern, s *Schedule, t *Transfer) footprint {
	period, rows := max(AlignPeriod, o.width), s.Rows(p.k)
	f := footprint{rows: 1, span: 1, align: linear.GCD(o.Offset.Step(), period), rowAlign: linear.GCD(o.Offset.C, period), runs: 1, laneRows: 1, branches: 1}
	inRow := 1.0
	var last level
	var lastCount int64
	for _, l := range o.levels {
		n, repeats, across := s.Tile[l.loop], int64(1), slices.Contains(s.Across, l.loop)
		divided := l.loop == s.Share && (t.Shared || rows && !o.whole)
		switch {
		case divided:
			n /= s.Lanes
		case l.loop == s.Share && !rows:
			n, repeats = n/s.Lanes, s.Lanes
		case across && rows:
			n, repeats = s.Run, n/s.Run
		}
		if size := p.k.Loops[l.loop].Size; !size.IsConst() && (across || divided || p.contiguous[l.loop]) {
			f.branches *= float64(n * repeats / linear.GCD(size.Factor(), n))
		}
		if across || divided || repeats > 1 || !s.unrolled(p.k, l.loop) {
			f.align = linear.GCD(f.align, l.factor*n)
		}
		f.rows, f.runs = f.rows*float64(repeats), f.runs*float64(repeats)
		switch {
		case n == 1:
		case l.stride() <= max(f.span, 2):
			f.span += l.stride() * (n - 1)
			inRow = min(inRow*float64(n), float64(f.span))
		case lastCount > 0 && !o.Write && l.unit == last.unit && l.factor%last.factor == 0 && l.factor/last.factor < lastCount:
			// Sliding windows overlap.
			count := lastCount + l.factor/last.factor*(n-1)
			f.rows, lastCount = f.rows/float64(lastCount)*float64(count), count
		default:
			f.rows *= float64(n)
			f.rowAlign, last, lastCount = linear.GCD(f.rowAlign, l.factor), l, n
		}
		if (across || divided) && f.laneSpan == 0 && f.laneRows == 1 {
			if lanes := min(s.Lanes, int64(math.Ceil(p.size[l.loop]/float64(n)))); l.stride()*n <= max(2*f.span, o.words(lineWords)) {
				f.laneSpan, f.laneRows = l.stride()*n*(lanes-1), float64(s.Lanes)/float64(lanes)
			} else {
				f.laneRows = float64(s.Lanes)
			}
		}
	}
	f.elements = f.rows * inRow
	switch {
	case t.Packed:
		f.rows, f.span, f.align, f.rowAlign = f.runs, int64(f.elements/f.runs), o.width, o.width
	case s.Align && o.Uses(s.Across[0]):
		if lead := s.Lead(p.k); lead != nil {
			f.align, f.rowAlign, f.branches = rowsOffset(o.Access, lead, s.Across[0]), AlignPeriod, 0
			// A row in registers has ragged ends, and a loop over one has trips of their own for them. Elsewhere any vector may be one.
			if f.ragged = f.elements / AlignPeriod; rows && s.InRegisters(p.k) {
				f.ragged = min(f.ragged, 3)
			} else if rows {
				f.ragged = 0
			}
		}
	}
	return f
}

// words returns how many elements take the room of n words. Those that have no wide loads count as one word.
func (o *pattern) words(n int64) int64 { return n * max(o.width/VectorWidth, 1) }

// vectors returns the aligned vectors that hold a footprint whose rows may start up to slack elements into one.
func (t *Transfer) vectors(slack int64) float64 {
	vectors := math.Ceil(float64(t.span+slack) / float64(t.Width))
	if t.rowAlign%t.Width != 0 {
		vectors = float64(t.span+slack+t.Width-t.rowAlign) / float64(t.Width)
	}
	return t.rows * vectors
}

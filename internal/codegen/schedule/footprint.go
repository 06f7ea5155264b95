package schedule

import (
	"cmp"
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/linear"
)

// operand is an access, with what the model has worked out about it.
type operand struct {
	*kernel.Access
	levels                    []level // by rising stride
	vectorizable, packable    bool
	texel, temporary, written bool
	// streamed is set if the operand is too large for the cache, and each element is used at one point.
	streamed bool
	// again is set if an earlier access has the same root, and stores if this is the first that writes it.
	again, stores bool
	// whole is set if the access covers the whole tile, and not only the part that a lane finishes.
	whole bool
	// twin is the first operand with the same footprint under any schedule, which keeps that footprint in last.
	twin *operand
	last footprint
}

func (o *operand) sameFootprint(p *operand) bool {
	return o.whole == p.whole && o.vectorizable == p.vectorizable && o.written == p.written && o.packable == p.packable &&
		o.Offset.Equal(p.Offset) && slices.EqualFunc(o.Strides, p.Strides, linear.Expr.Equal)
}

type level struct {
	loop   int
	stride int64
	// factor is the greatest number known to divide the stride.
	factor int64
}

// prefetched is how many rows a processor can read ahead in at once.
const prefetched = 8

// longRun is the length beyond which the runs of neighbouring lanes are separate streams to a processor.
const longRun = 64

// aliasing divides the lengths of rows that compete for the same places in a cache. A line that is written in parts is then lost between them.
const aliasing = 256

// farApart stands for a dynamic stride.
const farApart = 1 << 32

func newOperand(k *kernel.Kernel, a *kernel.Access) *operand {
	o := &operand{Access: a, vectorizable: Vectorizable(a.Root.Type().Elem()), packable: packable(k, a), written: k.Writes(a.Root)}
	for loop, stride := range a.Strides {
		l := level{loop, max(stride.C, -stride.C), stride.Factor()}
		if !stride.IsConst() {
			l.stride = farApart << min(len(a.Strides)-loop, 20) * 16
		}
		if a.Uses(loop) {
			o.levels = append(o.levels, l)
		}
	}
	const cached = 1 << 18
	o.streamed = len(o.levels) == len(k.Loops) && k.Points(slices.Concat(k.Outer(), k.Inner()), cached) > cached
	slices.SortStableFunc(o.levels, func(a, b level) int { return cmp.Compare(a.stride, b.stride) })
	return o
}

// bulk is the code of an access over that of a 32-bit one. Other widths may take shifts, masks and atomics.
func (o *operand) bulk() float64 {
	if o.vectorizable {
		return 1
	}
	return 4
}

// addressing is the cost of finding each row. With dynamic strides, rows are not at constant distances.
func (o *operand) addressing() tally {
	if len(o.levels) > 0 && o.levels[len(o.levels)-1].stride >= farApart {
		return tally{time: 3, code: 6}
	}
	return tally{}
}

// footprint describes the elements of an operand that an invocation touches in one tile: some rows of nearby elements.
type footprint struct {
	elements, rows float64
	span           int64
	// align divides the tile's address, and rowAlign the distance between its rows.
	align, rowAlign int64
	// lines is the cache lines that the whole workgroup touches.
	lines float64
	// jumps is the rows of it that do not go on where those of the last trip ended.
	jumps  float64
	shared bool
	// branches is the conditions around its stores.
	branches float64
	// ragged is the vectors of it that a row may start or end in.
	ragged float64
}

func (m *model) footprint(o *operand, sh *shape) footprint {
	f := footprint{rows: 1, span: 1, align: linear.GCD(o.Offset.Step(), 8), rowAlign: linear.GCD(o.Offset.C, 8), branches: 1}
	f.shared = sh.Share >= 0 && !sh.rows && o.vectorizable && !o.written && o.Uses(sh.Share) && !slices.ContainsFunc(sh.Across, o.Uses)
	inRow, runs, laneSpan, laneRows := 1.0, 1.0, int64(0), 1.0
	var last, lastCount int64
	for _, l := range o.levels {
		n, repeats, across := sh.Tile[l.loop], int64(1), slices.Contains(sh.Across, l.loop)
		divided := l.loop == sh.Share && (f.shared || sh.rows && !o.whole)
		switch {
		case divided:
			n /= sh.Lanes
		case l.loop == sh.Share && !sh.rows:
			n, repeats = n/sh.Lanes, sh.Lanes
		case across && sh.rows:
			n, repeats = sh.Run, n/sh.Run
		}
		if size := m.k.Loops[l.loop].Size; !size.IsConst() && (across || divided || m.contiguous[l.loop]) {
			f.branches *= float64(n * repeats / linear.GCD(size.Factor(), n))
		}
		if across || divided || repeats > 1 || !sh.unrolled(m.k, l.loop) {
			f.align = linear.GCD(f.align, l.factor*n)
		}
		f.rows, runs = f.rows*float64(repeats), runs*float64(repeats)
		near := l.stride <= max(f.span, 2)
		switch {
		case n == 1:
		case near:
			f.span += l.stride * (n - 1)
			inRow = min(inRow*float64(n), float64(f.span))
		case last > 0 && l.stride%last == 0 && l.stride/last < lastCount:
			// Sliding windows overlap.
			count := lastCount + l.stride/last*(n-1)
			f.rows, lastCount = f.rows/float64(lastCount)*float64(count), count
		default:
			f.rows *= float64(n)
			f.rowAlign, last, lastCount = linear.GCD(f.rowAlign, l.factor), l.stride, n
		}
		if (across || divided) && laneSpan == 0 && laneRows == 1 {
			if lanes := min(sh.Lanes, int64(math.Ceil(m.size[l.loop]/float64(n)))); l.stride*n <= max(2*f.span, 16) {
				laneSpan, laneRows = l.stride*n*(lanes-1), float64(sh.Lanes)/float64(lanes)
			} else {
				laneRows = float64(sh.Lanes)
			}
		}
	}
	f.elements = f.rows * inRow
	if o.packable && sh.packsWhole(m.k, o.Access) {
		f.rows, f.span, f.align, f.rowAlign = runs, int64(f.elements/runs), VectorWidth, VectorWidth
		if f.lines = f.elements / 16; laneSpan > 0 || laneRows > 1 {
			f.lines *= float64(sh.Lanes)
		}
		return f
	}
	if sh.lead != nil && o.Uses(sh.Across[0]) {
		f.align, f.rowAlign, f.branches = rowsOffset(o.Access, sh.lead, sh.Across[0]), AlignPeriod, 0
		// A row in registers has ragged ends; in a loop, any vector may be one.
		if f.ragged = f.elements / AlignPeriod; sh.rows && sh.inRegisters {
			f.ragged = min(f.ragged, 3)
		}
	}
	if last := len(m.inner) - 1; o.streamed && last >= 0 && !o.Strides[m.inner[last]].Is(1) {
		f.jumps = f.rows * laneRows
	} else if o.streamed && (f.rows/runs*laneRows > prefetched || laneRows > 1 && m.target.CPU) {
		f.jumps = f.rows * laneRows / 8
	} else if o.streamed && sh.rows && m.target.CPU && f.span > longRun {
		f.jumps = f.elements / longRun
	}
	if o.Write && m.target.CPU && f.span+laneSpan < 16 && len(o.levels) > 1 && o.levels[1].factor%aliasing == 0 {
		f.jumps += f.rows * laneRows / 4
	}
	f.lines = f.rows * laneRows * math.Ceil(float64(f.span+laneSpan)/16)
	if o.streamed && m.target.CPU {
		// Reading ahead in one row alone does not keep the memory busy.
		f.jumps += f.lines / 32 / min(f.rows/runs*laneRows, 4)
	}
	return f
}

// vectors returns the aligned vectors that hold a footprint whose rows may start up to slack elements into one.
func (f *footprint) vectors(slack int64) float64 {
	vectors := math.Ceil(float64(f.span+slack) / VectorWidth)
	if f.rowAlign%VectorWidth != 0 {
		vectors = float64(f.span+slack+VectorWidth-f.rowAlign) / VectorWidth
	}
	return f.rows * vectors
}

func (m *model) load(o *operand, sh *shape, f footprint) (cost tally) {
	p, aligned := &m.prices, f.align%VectorWidth == 0
	switch texel := o.texel && sh.Texel; {
	case texel && aligned:
		cost = tally{time: f.vectors(0) * p.TexelLoad, code: f.vectors(0) * texelCode}
	case texel:
		vectors, selects := f.vectors(VectorWidth-f.align), f.elements*float64(3-f.align)
		if f.span == 1 {
			vectors, selects = f.elements, 8*f.elements
		}
		cost = tally{time: vectors*p.TexelLoad + selects*p.Select, code: vectors*texelCode + selects}
	case o.vectorizable && aligned && f.elements/f.vectors(0) >= VectorWidth-1:
		cost = tally{time: f.vectors(0) * p.VectorLoad, code: f.vectors(0) * VectorWidth * p.LoadCode}
	default:
		cost = tally{time: f.elements * p.Load, code: f.elements * p.LoadCode}
	}
	cost.code *= o.bulk()
	cost.add(f.rows, f.rows, o.addressing())
	cost.time += f.lines*p.Line + f.jumps*p.Jump
	if f.shared {
		shuffles := f.elements * float64(sh.Lanes-1)
		cost.add(shuffles, shuffles, tally{time: p.Shuffle, code: 1})
	}
	return cost
}

func (m *model) store(o *operand, f footprint) tally {
	p := &m.prices
	fits := func(size int64) bool {
		return f.align%size == 0 && f.rowAlign%size == 0 && f.span%size == 0 && f.elements == f.rows*float64(f.span) &&
			StoreWidth(o.Root.Type().Elem(), m.target) >= size
	}
	cost := tally{time: f.elements * p.Store, code: f.elements * 2 * p.LoadCode}
	if fits(2 * VectorWidth) {
		cost = tally{time: f.elements / (2 * VectorWidth) * p.PackedStore, code: cost.code / 2}
	} else if fits(VectorWidth) {
		cost.time = f.elements / VectorWidth * p.VectorStore
	}
	cost.code *= o.bulk()
	cost.add(f.rows, f.rows, o.addressing())
	cost.add(f.branches, f.branches, tally{time: p.Trip / 4, code: branchCode})
	cost.add(f.ragged, f.ragged, tally{time: p.Store + 2*p.Trip, code: 3 * branchCode})
	cost.time += f.lines*p.Line + f.jumps*p.Jump
	return cost
}

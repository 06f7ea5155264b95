package spmd

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
)

const (
	// maxWindow and maxWindows bound the bytes of one window and of all, since the host may have to copy them.
	maxWindow, maxWindows = 1 << 24, 1 << 28
	quadBytes             = 16
)

// address is a place of offset + index * stride bytes in a region, for each lane.
type address struct {
	region                *code.Region
	index                 word
	stride, offset, bytes int64
}

// windowKey is what the accesses of a window have in common.
type windowKey struct {
	region         *code.Region
	base           *low.Node
	stride, header int64
}

type memory struct {
	// reading has the open windows for loads. Only one is open for stores, so that none can miss another's detour.
	reading    map[windowKey]*low.Node
	writing    *low.Node
	writingKey windowKey
	// held are stores of neighbouring words, which wait for a whole quad.
	held        []word
	heldAt      address
	windowBytes int64
	// runs has the latest scattered loads of the current block, while their memory cannot have changed.
	runs map[row][]run
	// clamps has, for the lesser of a linear word and a uniform one, those two.
	clamps map[*low.Node][2]word
	// units has, for a private region, the bytes that each word of its memory stands for.
	units []int64
}

// layOutRegions interleaves the private variables of the lanes, so that a uniform index gives a plain vector.
func (l *lowering) layOutRegions() {
	l.reading, l.runs, l.clamps = map[windowKey]*low.Node{}, map[row][]run{}, map[*low.Node][2]word{}
	l.units = slices.Repeat([]int64{4}, len(l.program.Regions))
	for _, b := range l.program.Blocks {
		for i := range b.Insts {
			if a := b.Insts[i].Access; a != nil {
				all := int64(a.Offset|a.Stride) | int64(a.Bytes) | l.units[a.Region.Index]
				l.units[a.Region.Index] = all & -all
			}
		}
	}
	for i, r := range l.program.Regions {
		if l.wave.Sizes = append(l.wave.Sizes, int64(r.Size)); r.Space == code.Private {
			l.wave.Sizes[i] = l.wave.Sizes[i] / l.units[i] * 4 * int64(l.Lanes)
		}
	}
}

func (l *lowering) regionSize(r *code.Region) word {
	if r.Space >= code.Shared {
		return l.constant(uint32(l.wave.Sizes[r.Index]))
	}
	return l.input(low.RegionAt(r.Index)+8, math.MaxUint32)
}

// addresses returns those of the halves of an access. There are none if the host must make it.
func (l *lowering) addresses(in *code.Inst, index value) (halves []address) {
	a := address{in.Region, l.linearized(l.saturated(index)), int64(in.Stride), int64(in.Offset), int64(min(in.Bytes, 4))}
	if a.region.Space != code.Private && (in.Choice != nil || in.Stride|in.Offset >= 1<<30 || (a.stride|a.offset)%a.bytes != 0) {
		return nil
	}
	for ; int64(len(halves))*4 < int64(in.Bytes); a.offset += 4 {
		switch unit := l.units[a.region.Index]; {
		case a.region.Space == code.Private:
			slot := l.add(l.mul(a.index, l.constant(uint32(a.stride/unit))), l.constant(uint32(a.offset/unit)))
			halves = append(halves, address{a.region, l.add(l.mul(slot, l.constant(uint32(l.Lanes))), l.lane()), 4, 0, 4})
		case a.stride == 0:
			halves = append(halves, address{a.region, l.constant(uint32(a.offset / a.bytes)), a.bytes, 0, a.bytes})
		default:
			halves = append(halves, a)
		}
	}
	return halves
}

// spread returns how many bytes each lane's place is from the first lane's, if those are constants and fit a window.
func (l *lowering) spread(a address) (bytes []int64, ok bool) {
	if !a.index.linear() || a.stride > maxWindow || l.windowBytes > maxWindows {
		return nil, false
	}
	bytes = make([]int64, l.Lanes)
	for lane := range bytes {
		bytes[lane] = int64(int32(a.index.offsets.Lanes[lane]-a.index.offsets.Lanes[0])) * a.stride
	}
	if far(bytes) && l.running.constant() {
		running := l.running.offsets.Lanes
		for lane := range bytes {
			if running[lane] == 0 {
				bytes[lane] = bytes[slices.Index(running[:], 1)]
			}
		}
	}
	return bytes, slices.Max(bytes)-slices.Min(bytes) < maxWindow/2
}

// far reports whether the lanes are in rows of their own. Those of idle lanes may lie outside the region for a whole loop, and must be kept out of windows.
func far(spread []int64) bool {
	return slices.Max(spread)-slices.Min(spread) >= 64*int64(len(spread)-1)
}

// inSteps reports whether the lanes are evenly so far apart.
func inSteps(spread []int64, step int64) bool {
	for lane, bytes := range spread {
		if bytes != int64(lane)*step {
			return false
		}
	}
	return true
}

func (l *lowering) offsets(spread []int64) *low.Lanes {
	return l.Each(func(lane int) uint32 { return uint32(spread[lane%len(spread)]) }).Lanes
}

// window returns one that holds so many bytes at each of some distances from the first lane's place, and where that place is in it.
func (l *lowering) window(a address, written bool, bytes int64, distances ...int64) (open *low.Node, at int64) {
	key := windowKey{a.region, a.index.base, a.stride, a.offset - a.offset%a.stride}
	if open = l.reading[key]; written {
		if open = nil; l.writingKey == key {
			open = l.writing
		}
	}
	from, to, first := slices.Min(distances), slices.Max(distances)+bytes, a.index.offsets.Lanes[0]
	if open != nil {
		w := open.Window
		if at = int64(int32(first-w.Bias))*a.stride + a.offset%a.stride; max(w.Hi, at+to)-min(w.Lo, at+from) > maxWindow {
			open = nil
		}
	}
	if open == nil {
		at = a.offset % a.stride
		w := &low.Window{Number: len(l.Windows), Region: a.region.Index, Bias: first, Header: key.header, Stride: a.stride,
			Lo: at + from, Hi: at + from, Size: l.wave.Sizes[a.region.Index], Written: written}
		if written {
			l.closeWriting()
		}
		open = l.Add(low.Node{Op: low.Open, Class: low.Scalar, Window: w, Args: []*low.Node{l.scalar(linear(key.base, l.All(0)))}})
		if l.Windows = append(l.Windows, w); written {
			l.writing, l.writingKey = open, key
		} else {
			l.reading[key] = open
		}
	}
	w := open.Window
	l.windowBytes += max(at+to-w.Hi, 0) + max(w.Lo-at-from, 0)
	w.Lo, w.Hi = min(w.Lo, at+from), max(w.Hi, at+to)
	for _, d := range distances {
		if last := len(w.Pieces) - 1; last >= 0 && w.Pieces[last][0] <= at+d && at+d <= w.Pieces[last][1] {
			w.Pieces[last][1] = max(w.Pieces[last][1], at+d+bytes)
		} else {
			w.Pieces = append(w.Pieces, [2]int64{at + d, at + d + bytes})
		}
	}
	return open, at
}

// mayAlias reports whether two regions may share memory. A launch can bind one buffer twice.
func mayAlias(a, b *code.Region) bool {
	return a == b || a != nil && b != nil && a.Space == code.Buffer && b.Space == code.Buffer
}

func (l *lowering) closeWriting() {
	if l.writing != nil && !l.writing.Window.Proved(l.writing.Args[0].Max) {
		l.New(low.Close, low.None)
	}
	l.writing, l.writingKey = nil, windowKey{}
}

func (l *lowering) closeWindows() {
	l.flush()
	l.closeWriting()
	if len(l.reading) > 0 {
		l.reading = map[windowKey]*low.Node{}
	}
}

// mayBeInOrder reports whether it is worth a look at run time whether the lanes are neighbours, as they mostly are for a clamped or a divided index.
func (a address) mayBeInOrder() bool {
	return !a.index.linear() && !a.index.vec.Data && a.stride == a.bytes
}

// strays returns the running lanes whose place is not the guessed one.
func (l *lowering) strays(a address, guess word) word {
	return l.and(l.running, l.compare(low.NotEqual, a.index, guess))
}

// inBounds returns the running lanes whose places are in the region.
func (l *lowering) inBounds(a address) *low.Node { return l.mask(l.and(l.running, l.fits(a))) }

// fits returns all such lanes.
func (l *lowering) fits(a address) word {
	size, reach := l.regionSize(a.region), l.constant(uint32(a.offset+a.bytes))
	count := l.add(l.udiv(l.sub(size, reach), l.constant(uint32(a.stride))), l.constant(1))
	count = l.choose(l.compare(low.ULess, size, reach), l.constant(0), count)
	return l.compare(low.ULess, a.index, count)
}

// counted returns the places in units that divide them.
func (l *lowering) counted(a address, unit int64) word {
	return l.add(l.mul(a.index, l.constant(uint32(a.stride/unit))), l.constant(uint32(a.offset/unit)))
}

// transposed swaps rows and columns within the quads of four vectors.
func (l *lowering) transposed(rows []*low.Node) (columns []*low.Node) {
	for _, zip := range []low.Op{low.ZipLow, low.ZipHigh} {
		upper, lower := l.New(zip, low.Vector, rows[0], rows[1]), l.New(zip, low.Vector, rows[2], rows[3])
		columns = append(columns, l.NewN(low.Pick, low.Vector, 0b01_00_01_00, upper, lower), l.NewN(low.Pick, low.Vector, 0b11_10_11_10, upper, lower))
	}
	return columns
}

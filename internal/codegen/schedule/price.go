package schedule

import (
	"math"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
)

// traffic returns the time that the caches and the memory take for a transfer, in either direction.
func (m *model) traffic(o *pattern, t *Transfer) float64 {
	line, cpu := float64(o.words(lineWords)), m.target.CPU
	if t.Packed && (t.laneSpan > 0 || t.laneRows > 1) {
		return t.elements / line * float64(m.latest.Lanes) * m.prices.Line
	} else if t.Packed {
		return t.elements / line * m.prices.Line
	}
	// A jump is a row that does not go on where those of the last trip ended.
	jumps, rows := 0.0, t.rows*t.laneRows
	switch last := len(m.inner) - 1; {
	case !o.streamed:
	case last >= 0 && !o.Strides[m.inner[last]].Is(1):
		jumps = rows
	case rows/t.runs > prefetched || t.laneRows > 1 && cpu:
		jumps = rows / 8
	case cpu && t.span > o.words(longRun) && m.latest.Rows(m.k):
		jumps = t.elements / float64(o.words(longRun))
	}
	if o.Write && cpu && t.span+t.laneSpan < lineWords && len(o.levels) > 1 && o.levels[1].factor%aliasing == 0 {
		jumps += rows / 4
	}
	lines := rows * math.Ceil(float64(t.span+t.laneSpan)/line)
	if turn := m.prices.Turn; o.streamed && !o.Write && turn > 0 {
		return lines*m.prices.Line + jumps*m.prices.Jump + t.turns()*turn
	} else if o.streamed && cpu {
		// Reading ahead in one row alone does not keep the memory busy.
		jumps += lines / 32 / min(rows/t.runs, 4)
	}
	return lines*m.prices.Line + jumps*m.prices.Jump
}

// turns returns how many loads of a tile break the even step from one to the next.
func (t *Transfer) turns() (turns float64) {
	if rows := t.rows / t.runs; rows > 1 {
		// Past a few vectors, a longer stay in each row gains nothing.
		turns = max(rows, t.vectors(0)/4)
	}
	if t.laneRows > 1 {
		turns += t.vectors(0) / 2
	} else if t.span > t.Width {
		turns += t.vectors(0) / 4
	}
	return turns
}

// addressing is the cost of finding a row. With dynamic strides, rows are not at constant distances.
func (o *pattern) addressing() tally {
	if len(o.levels) > 0 && o.levels[len(o.levels)-1].unit > 0 {
		return tally{time: 3, code: 6}
	}
	return tally{}
}

// bulk is the code of an access to one element over that of a word. Other widths may take shifts, masks and atomics.
func (o *pattern) bulk() float64 {
	if o.width == VectorWidth {
		return 1
	}
	return 4
}

func (m *model) load(o *pattern, t *Transfer) (cost tally) {
	switch p := &m.prices; {
	case m.latest.Abreast && m.target.Abreast:
		return m.accessAbreast(o, t, p.Load, p.VectorLoad)
	// Rows that fill some of their vectors and not others cost a little less than either of the next two.
	case t.Way == Elements, t.Way == Vectors && !t.Fills(t.elements/t.vectors(0)):
		cost = tally{time: t.elements * p.Load, code: t.elements * p.LoadCode * o.bulk()}
	case t.Way == Vectors:
		cost = tally{time: t.vectors(0) * p.VectorLoad, code: t.vectors(0) * VectorWidth * p.LoadCode}
	case t.align%t.Width == 0:
		cost = tally{time: t.vectors(0) * p.TexelLoad, code: t.vectors(0) * texelCode}
	default:
		// Each bit of the address that is not known takes a round of selects.
		vectors, selects := t.vectors(t.Width-t.align), t.elements*math.Log2(float64(t.Width/t.align))
		if t.span == 1 {
			vectors, selects = t.elements, float64(2*t.Width)*t.elements
		}
		cost = tally{time: vectors*p.TexelLoad + selects*p.Select, code: vectors*texelCode + selects}
	}
	if t.Way != Elements && t.Width > VectorWidth {
		cost.add(t.elements, t.elements, tally{time: 1, code: 1}) // to take each out of its word
	}
	cost.add(t.rows, t.rows, o.addressing())
	cost.time += m.traffic(o, t)
	return cost
}

func (m *model) store(o *pattern, t *Transfer) tally {
	p := &m.prices
	if m.latest.Abreast && m.target.Abreast {
		return m.accessAbreast(o, t, p.Store, p.VectorStore)
	}
	fits := func(size int64) bool {
		return t.align%size == 0 && t.rowAlign%size == 0 && t.span%size == 0 && t.elements == t.rows*float64(t.span) &&
			StoreWidth(o.Root.Type().Elem(), m.target) >= size
	}
	cost := tally{time: t.elements * p.Store, code: t.elements * 2 * p.LoadCode * o.bulk()}
	words := t.elements / float64(o.words(1))
	switch {
	case o.width == VectorWidth && fits(2*VectorWidth):
		cost = tally{time: words / (2 * VectorWidth) * p.PackedStore, code: words * p.LoadCode}
	case o.width > 1 && fits(o.width):
		cost = tally{time: words / VectorWidth * p.VectorStore, code: words * 2 * p.LoadCode}
	case o.width > VectorWidth && fits(o.words(1)):
		cost = tally{time: words * p.Store, code: words * 2 * p.LoadCode}
	}
	cost.add(t.rows, t.rows, o.addressing())
	cost.add(t.branches, t.branches, tally{time: p.Trip / 4, code: branchCode})
	cost.add(t.ragged, t.ragged, tally{time: p.Store + 2*p.Trip, code: 3 * branchCode})
	cost.time += m.traffic(o, t)
	return cost
}

// decode returns the cost of making the values of an operand from its elements, and of trading them. t is the transfer of its first source.
func (m *model) decode(u *use, t *Transfer) (cost tally) {
	s, values := m.latest.Schedule, t.elements
	for _, loop := range u.operand.Loops {
		if n := float64(s.Tile[loop]); u.operand.Sources[0].Uses(loop) {
			continue
		} else if values *= n; t.Shared && loop == s.Share {
			values /= float64(s.Lanes)
		}
	}
	if cost.add(values, values, u.decoder); t.Shared {
		shuffles := values * float64(s.Lanes-1)
		cost.add(shuffles, shuffles, tally{time: m.prices.Shuffle, code: 1})
	}
	return cost
}

func (m *model) work(w kernel.Work) tally {
	return tally{time: float64(w.Instructions) + float64(w.Functions)*m.prices.Function, code: float64(w.Instructions + w.Functions*functionCode)}
}

// launchPrice is that of one more launch on a CPU device.
func (m *model) launchPrice() float64 {
	if m.target.Abreast {
		return 1e4
	}
	return 3e5
}

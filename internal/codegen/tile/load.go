package tile

import (
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

const width = schedule.VectorWidth

// stream is the elements of a buffer at constant offsets from one address. It loads each at most once,
// in the outermost loop where the address is known, and holds back stores until that loop's trip ends.
type stream struct {
	key        string
	root, flat *ir.Value
	base       linear.Expr
	home       *scope
	// width is the elements in one of its vectors.
	width int64
	// overhangs is set if the stream serves points outside the kernel's space, whose addresses may be outside the buffer.
	overhangs bool
	// unchecked is set if even the points inside may be outside the buffer, through a fault of the program.
	unchecked bool

	needed  map[int64]bool
	written map[int64]pending
	values  map[part]*ir.Value
}

// part names a value that a stream has computed.
type part struct {
	kind    partKind
	n, unit int64
}

type partKind uint8

const (
	element  partKind = iota // at offset n from the base
	shifted                  // at offset n from the base rounded down to a multiple of unit
	chunk                    // vector n from the base's
	baseOver                 // the base divided by n
	baseBit                  // whether the base has the bit n set
)

func (e *emitter) stream(root *ir.Value, address linear.Expr) *stream {
	key := string(e.appendTerms(e.appendTerms(nil, linear.Expr{Terms: []linear.Term{{V: root, K: 1}}}), address))
	if e.streams[key] == nil {
		s := &stream{key: key, root: root, flat: e.views.Flat(root), base: address.Plus(-address.C), home: e.home(address),
			width:  schedule.LoadWidth(root.Type().Elem()),
			needed: map[int64]bool{}, written: map[int64]pending{}, values: map[part]*ir.Value{}}
		e.streams[key], s.home.streams = s, append(s.home.streams, s)
	}
	return e.streams[key]
}

func (s *stream) once(key part, compute func(b *ir.Builder) *ir.Value) *ir.Value {
	if s.values[key] == nil {
		s.values[key] = compute(s.home.b)
	}
	return s.values[key]
}

// floorTo rounds n down to a multiple of size, which is a power of two.
func floorTo(n, size int64) int64 { return n &^ (size - 1) }

func (s *stream) countNeeded(from, to int64) (n int) {
	for offset := from; offset < to; offset++ {
		if s.needed[offset] {
			n++
		}
	}
	return n
}

func (s *stream) read(offset int64, t *schedule.Transfer) *ir.Value {
	if p, ok := s.written[offset]; ok {
		return p.value
	}
	return s.once(part{kind: element, n: offset}, func(b *ir.Builder) *ir.Value {
		switch way, start := t.Way, floorTo(offset, s.width); {
		case way == schedule.Texels && !s.base.MultipleOf(2) && s.countNeeded(offset-s.width+1, offset+s.width) == 1:
			index := s.index(b, 1, offset)
			return pickFromTexel(b, s.loadVector(b, texelStart(b, index, s.width), way), index)
		case way == schedule.Texels, way == schedule.Vectors && s.base.MultipleOf(s.width) && t.Fills(float64(s.countNeeded(start, start+s.width))):
			return s.shifted(1, offset, way)
		}
		return s.mark(memref.NewLoad(b, s.flat, s.index(b, 1, offset)).Op()).Result(0)
	})
}

// shifted picks an element out of aligned vectors, with a round of selects for each bit of the base that is not known to be 0.
func (s *stream) shifted(unit, offset int64, way schedule.Way) *ir.Value {
	for unit < s.width && s.base.MultipleOf(2*unit) {
		unit *= 2
	}
	return s.once(part{shifted, offset, unit}, func(b *ir.Builder) *ir.Value {
		if unit < s.width {
			return arith.Choose(b, s.bit(unit), s.shifted(2*unit, offset+unit, way), s.shifted(2*unit, offset, way))
		}
		start := floorTo(offset, s.width)
		v := s.once(part{kind: chunk, n: start}, func(b *ir.Builder) *ir.Value { return s.loadVector(b, s.index(b, s.width, start), way) })
		return vector.NewExtract(b, v, int(offset-start))
	})
}

func (s *stream) loadVector(b *ir.Builder, index *ir.Value, way schedule.Way) *ir.Value {
	return s.mark(loadVector(b, s.flat, index, way == schedule.Texels).Op()).Result(0)
}

// mark notes on an access that it needs no bounds check, if so.
func (s *stream) mark(access *ir.Op) *ir.Op {
	if !s.unchecked {
		inBounds(access)
	}
	return access
}

func loadVector(b *ir.Builder, flat, index *ir.Value, texel bool) *ir.Value {
	v := vector.NewLoad(b, ir.VectorType(flat.Type().Elem(), schedule.LoadWidth(flat.Type().Elem())), flat, index)
	alignTo(v.Op(), schedule.VectorBytes)
	if texel {
		v.Op().SetAttr(launch.TexelAttr, ir.UnitAttr{})
	}
	return v
}

func (s *stream) bit(mask int64) *ir.Value {
	return s.once(part{kind: baseBit, n: mask}, func(b *ir.Builder) *ir.Value { return hasBit(b, s.over(1), mask) })
}

func hasBit(b *ir.Builder, v *ir.Value, mask int64) *ir.Value {
	return arith.Compare(b, arith.NE, arith.Binary(b, arith.AndI, v, arith.Idx(b, mask)), arith.Idx(b, 0))
}

// over returns the base divided by size, rounded down. Only a texel stream divides what is not a multiple.
func (s *stream) over(size int64) *ir.Value {
	return s.once(part{kind: baseOver, n: size}, func(b *ir.Builder) *ir.Value {
		if s.base.MultipleOf(size) {
			return linear.FloorDiv(b, s.base, linear.Const(size)).Emit(b)
		}
		return arith.Binary(b, arith.ShRSI, s.over(1), log2(b, size))
	})
}

// at returns the address of the vector of the given size that starts at offset, counted in such vectors.
func (s *stream) at(b *ir.Builder, size, offset int64) *ir.Value {
	return linear.Atom(s.over(size)).Plus(offset / size).Emit(b)
}

// index returns the position, in elements, from which to load a vector. It is clamped to the buffer if it may be outside.
func (s *stream) index(b *ir.Builder, size, offset int64) *ir.Value {
	at, count := s.at(b, size, offset), s.flat.Type().Shape()[0]
	inside := count != ir.Dynamic && s.base.Plus(offset).Bounds().Within(0, count-1)
	if !inside && (s.overhangs || !s.base.MultipleOf(size)) {
		last := linear.CeilDiv(b, linear.Atom(memref.Size(b, s.flat, 0)), linear.Const(size)).Plus(-1)
		at = arith.Binary(b, arith.MinUI, at, last.Emit(b))
	}
	return linear.Atom(at).Scale(size).Emit(b)
}

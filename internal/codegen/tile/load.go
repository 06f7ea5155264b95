package tile

import (
	"slices"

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
	texel      bool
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
	kind partKind
	n    int64
}

type partKind uint8

const (
	element  partKind = iota // at offset n from the base
	aligned                  // the element at offset n from the start of the base's vector
	halfway                  // the same, moved on by two if the base is in the upper half of its vector
	chunk                    // vector n from the base's
	baseOver                 // the base divided by n
	baseBit                  // whether the base has the bit n set
)

func (e *emitter) stream(root *ir.Value, address linear.Expr) *stream {
	key := string(e.appendTerms(e.appendTerms(nil, linear.Expr{Terms: []linear.Term{{V: root, K: 1}}}), address))
	if e.streams[key] == nil {
		s := &stream{key: key, root: root, flat: e.views.Flat(root), base: address.Plus(-address.C), home: e.home(address),
			texel:  slices.Contains(e.texels, root),
			needed: map[int64]bool{}, written: map[int64]pending{}, values: map[part]*ir.Value{}}
		e.streams[key], s.home.streams = s, append(s.home.streams, s)
	}
	return e.streams[key]
}

func (s *stream) once(kind partKind, n int64, compute func(b *ir.Builder) *ir.Value) *ir.Value {
	key := part{kind, n}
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

func (s *stream) read(offset int64) *ir.Value {
	if p, ok := s.written[offset]; ok {
		return p.value
	}
	return s.once(element, offset, func(b *ir.Builder) *ir.Value {
		start, isAligned := floorTo(offset, width), s.base.MultipleOf(width)
		switch {
		case isAligned && (s.texel || schedule.Vectorizable(s.flat.Type().Elem()) && s.countNeeded(start, start+width) >= width-1):
			return s.aligned(offset)
		case !s.texel:
			return s.mark(memref.NewLoad(b, s.flat, s.index(b, 1, offset)).Op()).Result(0)
		case s.countNeeded(offset-width+1, offset+width) == 1 && !s.base.MultipleOf(2):
			return s.lone(b, offset)
		case s.base.MultipleOf(2):
			return s.halfway(offset)
		}
		return arith.Choose(b, s.bit(1), s.halfway(offset+1), s.halfway(offset))
	})
}

func (s *stream) halfway(offset int64) *ir.Value {
	return s.once(halfway, offset, func(b *ir.Builder) *ir.Value {
		return arith.Choose(b, s.bit(2), s.aligned(offset+2), s.aligned(offset))
	})
}

func (s *stream) aligned(offset int64) *ir.Value {
	return s.once(aligned, offset, func(b *ir.Builder) *ir.Value {
		start := floorTo(offset, width)
		v := s.once(chunk, start, func(b *ir.Builder) *ir.Value { return s.loadVector(b, s.index(b, width, start)) })
		return vector.NewExtract(b, v, int(offset-start))
	})
}

// lone reads an element that has no needed neighbours.
func (s *stream) lone(b *ir.Builder, offset int64) *ir.Value {
	index := s.index(b, 1, offset)
	return pickFromTexel(b, s.loadVector(b, texelStart(b, index)), index)
}

func (s *stream) loadVector(b *ir.Builder, index *ir.Value) *ir.Value {
	return s.mark(loadVector(b, s.flat, index, s.texel).Op()).Result(0)
}

// mark notes on an access that it needs no bounds check, if so.
func (s *stream) mark(access *ir.Op) *ir.Op {
	if !s.unchecked {
		access.SetAttr(launch.InBoundsAttr, ir.UnitAttr{})
	}
	return access
}

func loadVector(b *ir.Builder, flat, index *ir.Value, texel bool) *ir.Value {
	v := vector.NewLoad(b, ir.VectorType(flat.Type().Elem(), width), flat, index)
	v.Op().SetAttr("alignment", ir.IntAttr(ir.I64, width*4))
	if texel {
		v.Op().SetAttr(texelAttr, ir.UnitAttr{})
	}
	return v
}

func (s *stream) bit(mask int64) *ir.Value {
	return s.once(baseBit, mask, func(b *ir.Builder) *ir.Value { return hasBit(b, s.over(1), mask) })
}

func hasBit(b *ir.Builder, v *ir.Value, mask int64) *ir.Value {
	return arith.Compare(b, arith.NE, arith.Binary(b, arith.AndI, v, arith.Idx(b, mask)), arith.Idx(b, 0))
}

// over returns the base divided by size, rounded down. Only a texel stream divides what is not a multiple.
func (s *stream) over(size int64) *ir.Value {
	return s.once(baseOver, size, func(b *ir.Builder) *ir.Value {
		if s.base.MultipleOf(size) {
			return linear.FloorDiv(b, s.base, linear.Const(size)).Emit(b)
		}
		return arith.Binary(b, arith.ShRSI, s.over(1), arith.Idx(b, 2))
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

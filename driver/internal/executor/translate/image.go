package translate

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/texel"
	"github.com/spvgen/spvgen/spirv/spec"
)

// level is one level of an image, or a texel buffer, whose format is known.
type level struct {
	*descriptor
	format *texel.Format
	// slot is its position among the descriptor's regions.
	slot code.Reg
	// size has an entry for each axis, and then one for the layers if there are any. A texel buffer has none.
	size []code.Reg
	axes int
}

func (t *translator) image(id uint32) *descriptor {
	d := t.value(id).image
	if d == nil || len(d.bindings) == 0 {
		t.unsupported("an image that does not come from a variable with a binding")
	}
	return d
}

func (d *descriptor) formatOf(element int) *texel.Format {
	return d.bindings[element*d.levels()].TexelFormat()
}

// level returns the last one for a number that is too large.
func (t *translator) level(d *descriptor, format *texel.Format, number code.Reg) level {
	last := t.word(d.levels() - 1)
	if d.levels() > 1 {
		last = t.gl(spec.GLUMin, number, last)
	}
	l := level{descriptor: d, format: format, slot: t.op(spec.OpIAdd, t.op(spec.OpIMul, d.element, t.word(d.levels())), last)}
	m := d.bindings[0].Image
	if m == nil {
		return l
	}
	l.axes = map[string]int{"1d": 1, "2d": 2, "3d": 3, "cube": 2}[m.Dim]
	l.size = each(l.axes, func(axis int) code.Reg {
		return t.lookUp(l.slot, len(d.bindings), func(i int) int { return d.bindings[i].Image.Size[axis] })
	})
	if m.Arrayed || m.Dim == "cube" {
		l.size = append(l.size, t.lookUp(l.slot, len(d.bindings), func(i int) int { return d.bindings[i].Image.Layers }))
	}
	return l
}

// texelAt returns the place of a texel, or one past the end unless inside holds.
func (t *translator) texelAt(l level, at []code.Reg, inside code.Reg) pointer {
	index := at[max(len(l.size), 1)-1]
	for axis := len(l.size) - 2; axis >= 0; axis-- {
		index = t.op(spec.OpIAdd, t.op(spec.OpIMul, index, l.size[axis]), at[axis])
	}
	return t.advance(t.among(l.all, l.regions, l.slot), t.choose(inside, index, t.word(-1)), uint64(l.format.Bytes()))
}

// checkedTexel returns the place of a texel that the shader names, which may be outside the image.
func (t *translator) checkedTexel(d *descriptor, format *texel.Format, at []code.Reg, number code.Reg) (level, pointer) {
	l, inside := t.level(d, format, number), t.constant(1, 1)
	check := func(index, length code.Reg, things string) {
		t.checkBelow(d.all, index, length, things)
		inside = t.op(spec.OpLogicalAnd, inside, t.op(spec.OpULessThan, index, length))
	}
	check(number, t.word(d.levels()), "levels")
	for axis, length := range l.size {
		check(at[axis], length, append([]string{"columns", "rows", "slices"}[:l.axes], "layers")[axis])
	}
	return l, t.texelAt(l, at, inside)
}

// filler returns what a shader reads for a component that a format lacks.
func (t *translator) filler(f *texel.Format, component int) code.Reg {
	return t.wholeNumber(f, number(component == 3))
}

func (t *translator) wholeNumber(f *texel.Format, n int) code.Reg {
	if f.Scalar().IsFloat() {
		return t.constant(uint64(math.Float32bits(float32(n))), 32)
	}
	return t.word(n)
}

// isPlain reports whether the components are in memory as the shader has them.
func isPlain(f *texel.Format) bool { return f.DType.Size() == 4 && f.Fields == nil }

// loadTexel returns all four components.
func (t *translator) loadTexel(f *texel.Format, p pointer) []code.Reg {
	elements := each(f.Channels, func(i int) code.Reg {
		at := p
		at.offset += uint64(i * f.DType.Size())
		return t.loadScalar(at, 8*f.DType.Size())
	})
	return each(4, func(c int) code.Reg {
		switch {
		case c >= f.Components():
			return t.filler(f, c)
		case isPlain(f):
			return elements[c]
		}
		return t.apply(alu.Func(32, func(x, _, _ uint64) uint64 { return uint64(f.Decode(c, uint32(x))) }), elements[f.Element(c)])
	})
}

func (t *translator) coordinates(a spvbin.ImageAccess) []code.Reg {
	at := slices.Clone(t.scalars(a.Coordinate))
	if a.Offset != 0 {
		for axis, offset := range t.scalars(a.Offset) {
			at[axis] = t.op(spec.OpIAdd, at[axis], offset)
		}
	}
	return at
}

func (t *translator) readTexel(a spvbin.ImageAccess) []code.Reg {
	d, at, number := t.image(a.Image), t.coordinates(a), t.word(0)
	if a.Lod != 0 {
		number = t.scalar(a.Lod)
	}
	return eachKind(t, d, d.formatOf, func(d *descriptor, example int, isTrue code.Reg) []code.Reg {
		own := each(len(at), func(i int) code.Reg { return t.choose(isTrue, at[i], t.word(0)) })
		l, p := t.checkedTexel(d, d.formatOf(example), own, t.choose(isTrue, number, t.word(0)))
		return t.loadTexel(l.format, p)
	})
}

// writtenTexel returns the format and the place of a texel that is to change.
func (t *translator) writtenTexel(d *descriptor, at []code.Reg) (*texel.Format, pointer) {
	element, isKnown := t.known(d.element)
	if !isKnown {
		element = 0
	}
	format := d.formatOf(int(element))
	for other := range d.count {
		if !isKnown && d.formatOf(other) != format {
			t.unsupported("writes to an array of images of several formats")
		}
	}
	_, p := t.checkedTexel(d, format, at, t.word(0))
	return format, p
}

func (t *translator) writeTexel(a spvbin.ImageAccess) {
	f, p := t.writtenTexel(t.image(a.Image), t.coordinates(a))
	values, elements := t.scalars(a.Texel), make([]code.Reg, f.Channels)
	for c := range f.Components() {
		x := t.input(code.Undefined, 0, 32)
		if c < len(values) {
			x = values[c]
		}
		if !isPlain(f) {
			x = t.apply(alu.Func(8*f.DType.Size(), func(x, _, _ uint64) uint64 { return uint64(f.Encode(c, uint32(x))) }), x)
		}
		if before := elements[f.Element(c)]; before != 0 {
			x = t.op(spec.OpBitwiseOr, before, x)
		}
		elements[f.Element(c)] = x
	}
	for _, x := range elements {
		t.storeScalar(p, x)
		p.offset += uint64(f.DType.Size())
	}
}

func (t *translator) texelPointer(in *spvbin.Inst) *pointer {
	_, p := t.writtenTexel(t.load(t.pointer(in.Args[0])).image, t.scalars(in.Args[1]))
	p.typ = t.typ(t.module.Pointee(in.Type).Result)
	return &p
}

func (t *translator) querySize(args []uint32) []code.Reg {
	d, number := t.image(args[0]), t.word(0)
	if len(args) > 1 {
		number = t.scalar(args[1])
		t.checkBelow(d.all, number, t.word(d.levels()), "levels")
	}
	l := t.level(d, nil, number)
	switch m := d.bindings[0].Image; {
	case m == nil:
		bytes := t.lookUp(l.slot, d.count, func(i int) int { return d.formatOf(i).Bytes() })
		size := t.regionSize(t.among(d.all, d.regions, l.slot))
		return []code.Reg{t.convert(spec.OpUConvert, t.op(spec.OpUDiv, size, t.widen(bytes, false)), 32)}
	case m.Dim == "cube":
		l.size[2] = t.op(spec.OpUDiv, l.size[2], t.word(6))
	}
	return l.size
}

// imageInst translates the instructions on images that give data.
func (t *translator) imageInst(in *spvbin.Inst, result *typ) (regs []code.Reg) {
	switch a, isAccess := in.ImageAccess(); {
	case result.width != 32:
		t.unsupported("texels and sizes of other than 32 bits")
	case a.Samples || a.Gathers:
		regs = t.sample(a)
	case isAccess:
		regs = t.readTexel(a)
	case in.Op == spec.OpImageQuerySize || in.Op == spec.OpImageQuerySizeLod:
		regs = t.querySize(in.Args)
	case in.Op == spec.OpImageQueryLevels:
		regs = []code.Reg{t.word(t.image(in.Args[0]).levels())}
	default:
		t.unsupported("this instruction")
	}
	return regs[:min(len(regs), result.scalars)]
}

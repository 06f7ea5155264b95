package ir

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// DenseOf reads dense<...>, dense_resource<...> or sparse<...> of type t. If t is nil, the type follows in the text.
func (p *Parser) DenseOf(t *Type) *DenseAttr {
	loc, a := p.Loc(), &DenseAttr{Type: t}
	var literal, indices denseLiteral
	const resource, sparse = 1, 2
	form := p.OneOf("dense", "dense_resource", "sparse")
	p.Expect("<")
	switch {
	case form == resource:
		a.Resource = p.Word()
		p.resources[a.Resource] = append(p.resources[a.Resource], a)
	case p.Peek(">"):
	case form == sparse:
		indices = p.denseLiteral()
		p.Expect(",")
		fallthrough
	default:
		literal = p.denseLiteral()
	}
	p.Expect(">")
	if t == nil {
		p.Expect(":")
		a.Type = p.Type()
	}
	elem := a.Type.Elem().Part()
	if !a.Type.IsShaped() || !a.Type.IsStatic() || !elem.IsScalar() || elem.width == 0 || elem.width > 64 {
		panic(loc.Errorf("a dense constant cannot have type %v", a.Type))
	}
	if elem.IsFloat() && elem.format == nil && elem != F64 {
		panic(loc.Errorf("constants of %v are not supported", elem))
	}
	if form == sparse {
		p.fillSparse(loc, a, indices, literal)
	} else if form != resource {
		a.Data = p.denseData(loc, a.Type, literal)
	}
	return a
}

type denseLiteral struct {
	blob    []byte
	numbers []number
	shape   []int64
	// pairs counts the elements that are written (re, im), each of which has two numbers.
	pairs int
}

func (p *Parser) denseLiteral() (literal denseLiteral) {
	if p.Peek(`"`) {
		literal.blob = p.blob(0)
	} else {
		literal.shape = p.nestedNumbers(&literal)
	}
	return literal
}

// maxSparseBytes bounds a sparse constant once its zeros are written out.
const maxSparseBytes = 256 << 20

// fillSparse gives a the elements that are values at indices, and zero elsewhere.
func (p *Parser) fillSparse(loc Loc, a *DenseAttr, indices, values denseLiteral) {
	t := a.Type
	size, rank := int64(t.elem.Bytes()), int64(t.Rank())
	if t.NumElements() > maxSparseBytes/size {
		panic(loc.Errorf("a sparse constant of type %v is over the limit of %d MiB", t, maxSparseBytes>>20))
	}
	count, shape := int64(len(indices.numbers)), indices.shape
	if len(shape) > 0 {
		count = shape[0]
	}
	if len(shape) != 1 || rank != 1 {
		shape = []int64{count, rank}
	}
	at := DenseAttr{Type: TensorType(I64, shape...)}
	at.Data = p.denseData(loc, at.Type, indices)
	given := p.denseData(loc, TensorType(t.elem, count), values)
	data := make([]byte, t.NumElements()*size)
	// Of two values for one element, the first counts.
	for i := count - 1; i >= 0; i-- {
		position := int64(0)
		for d, n := range t.shape {
			index := at.At(int(i*rank) + d).Int()
			if index < 0 || index >= n {
				panic(loc.Errorf("sparse index %d is outside dimension %d of %v", index, d, t))
			}
			position = position*n + index
		}
		copy(data[position*size:][:size], given[i*size%int64(len(given)):])
	}
	a.Data, a.sparse = data, &sparseForm{a, at, DenseAttr{Type: TensorType(t.elem, count), Data: given}}
}

func (p *Parser) denseData(loc Loc, t *Type, literal denseLiteral) []byte {
	count, size := t.NumElements(), t.elem.Bytes()
	if blob := literal.blob; blob != nil {
		if t.elem == I1 && int64(len(blob)) == (count+7)/8 {
			return unpackBits(blob, int(count))
		}
		if len(blob) != size && !holds(blob, t) {
			panic(loc.Errorf("%d bytes cannot be the elements of %v", len(blob), t))
		}
		if t.elem == I1 && len(blob) == 1 {
			blob[0] &= 1
		}
		if part := t.elem.Part(); part.width > 1 && part.width < 8 {
			for i := range blob {
				blob[i] &= 1<<part.width - 1
			}
		}
		return blob
	}
	if t.elem.IsComplex() && 2*literal.pairs != len(literal.numbers) || !t.elem.IsComplex() && literal.pairs > 0 {
		panic(loc.Errorf("complex elements, and no others, are written (re, im); these are of %v", t.elem))
	}
	splat := literal.shape == nil && len(literal.numbers) > 0
	if !splat && !slices.Equal(literal.shape, t.shape) && (count > 0 || len(literal.numbers) > 0) || count > 0 && len(literal.numbers) == 0 {
		panic(loc.Errorf("elements of shape %v cannot have type %v", literal.shape, t))
	}
	data := make([]byte, 0, len(literal.numbers)*size)
	for _, n := range literal.numbers {
		data = appendScalar(data, t.elem.Part(), p.bits(n, t.elem.Part()))
	}
	return data
}

func holds(data []byte, t *Type) bool {
	size := t.elem.Bytes()
	return len(data)%size == 0 && int64(len(data)/size) == t.NumElements()
}

func unpackBits(packed []byte, count int) []byte {
	data := make([]byte, count)
	for i := range data {
		data[i] = packed[i/8] >> (i % 8) & 1
	}
	return data
}

// nestedNumbers reads a number, a pair or a list of equally shaped items, and returns the shape.
func (p *Parser) nestedNumbers(into *denseLiteral) []int64 {
	if p.Accept("(") {
		re := p.number()
		p.Expect(",")
		into.numbers, into.pairs = append(into.numbers, re, p.number()), into.pairs+1
		p.Expect(")")
		return nil
	}
	if !p.Peek("[") {
		into.numbers = append(into.numbers, p.number())
		return nil
	}
	var inner []int64
	var count int64
	p.List("[", "]", func() {
		loc, shape := p.Loc(), p.nestedNumbers(into)
		if count > 0 && !slices.Equal(shape, inner) {
			panic(loc.Errorf("this item has another shape than the one before it"))
		}
		inner = shape
		count++
	})
	return append([]int64{count}, inner...)
}

// blob reads "0x...". If it has the expected number of bytes, its end need not be searched for.
func (p *Parser) blob(expected int64) []byte {
	loc := p.Loc()
	// Digits need no search for escapes and line ends, which would be another pass over the weights.
	if rest, ok := bytes.CutPrefix(p.text[p.pos:], []byte(`"0x`)); ok {
		end := 2 * expected
		if end >= int64(len(rest)) || rest[end] != '"' {
			end = int64(bytes.IndexByte(rest, '"'))
		}
		if data, valid := decodeHex(rest[:max(end, 0)]); end >= 0 && valid {
			p.advance(len(`"0x"`) + int(end))
			return data
		}
	}
	p.rawString()
	panic(loc.Errorf("expected hexadecimal bytes after 0x"))
}

// metadata reads the section between {-# and #-}, which holds the resources.
func (p *Parser) metadata() {
	for !p.Accept("#-}") {
		section := p.Word()
		p.Expect(":")
		if section != "dialect_resources" {
			p.enclosed('{')
		} else {
			p.List("{", "}", func() {
				p.Word()
				p.Expect(":")
				p.List("{", "}", p.resource)
			})
		}
		p.Accept(",")
	}
}

func (p *Parser) resource() {
	loc, name := p.Loc(), p.Word()
	p.Expect(":")
	var expected int64
	if users := p.resources[name]; len(users) > 0 {
		expected = 4 + min(users[0].Type.NumElements(), 1<<40)*int64(users[0].Type.elem.Bytes())
	}
	blob := p.blob(expected)
	if len(blob) < 4 {
		panic(loc.Errorf("the resource %s lacks its four bytes of alignment", name))
	}
	for _, a := range p.resources[name] {
		if a.alignment, a.Data = binary.LittleEndian.Uint32(blob), blob[4:]; !holds(a.Data, a.Type) {
			panic(loc.Errorf("the %d bytes of resource %s cannot be the elements of %v", len(a.Data), name, a.Type))
		}
	}
}

package ir

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
)

// DenseAttr holds the elements of a constant tensor or vector. It is not
// interned, and its bytes are shared rather than copied, as they may be a model's weights.
type DenseAttr struct {
	Type *Type
	// Data holds the elements in row-major order, little-endian, [Type.Bytes]
	// each; for a splat it holds one. It is nil for a resource that the file lacks.
	Data []byte
	// Resource names the blob of a dense_resource, and is empty for dense.
	Resource  string
	alignment uint32
	sparse    *sparseForm
}

// sparseForm is how a constant was written as sparse<indices, values>. It holds for one DenseAttr, and not for a copy.
type sparseForm struct {
	of              *DenseAttr
	indices, values DenseAttr
}

// Dense returns the constant of the shaped type t with the given bits for its elements. One element makes a splat.
func Dense(t *Type, elems ...uint64) *DenseAttr {
	data := make([]byte, 0, len(elems)*t.elem.Bytes())
	for _, bits := range elems {
		data = appendScalar(data, t.elem, bits)
	}
	return &DenseAttr{Type: t, Data: data}
}

func appendScalar(data []byte, t *Type, bits uint64) []byte {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	return append(data, word[:t.Bytes()]...)
}

// Splat returns the scalar that every element is, if there is one.
func (a *DenseAttr) Splat() (ScalarAttr, bool) {
	if a.Type.elem.IsComplex() || !a.repeats() {
		return ScalarAttr{}, false
	}
	return a.At(0), true
}

func (a *DenseAttr) repeats() bool {
	size := a.Type.elem.Bytes()
	return len(a.Data) > 0 && bytes.Equal(a.Data[size:], a.Data[:len(a.Data)-size])
}

// Part returns the real parts of a constant of complex numbers for 0, and the imaginary ones for 1.
func (a *DenseAttr) Part(which int) *DenseAttr {
	t := a.Type.elem.part
	part := &DenseAttr{Type: a.Type.WithElem(t)}
	if a.Data == nil {
		part.Resource = a.Resource
	}
	for pair := range slices.Chunk(a.Data, 2*t.Bytes()) {
		part.Data = append(part.Data, pair[which*t.Bytes():][:t.Bytes()]...)
	}
	return part
}

// At returns element i in row-major order, which must be a scalar.
func (a *DenseAttr) At(i int) ScalarAttr {
	size := a.Type.elem.Bytes()
	if len(a.Data) == size {
		i = 0
	}
	var word [8]byte
	copy(word[:], a.Data[i*size:(i+1)*size])
	return ScalarAttr{a.Type.elem, binary.LittleEndian.Uint64(word[:])}
}

func (a *DenseAttr) String() string {
	if a.Resource != "" {
		return "dense_resource<" + nameText(a.Resource) + "> : " + a.Type.text
	}
	var s strings.Builder
	if form := a.sparse; form == nil || form.of != a || form.values.Type.elem != a.Type.elem {
		s.WriteString("dense<")
		a.writeElements(&s)
	} else if s.WriteString("sparse<"); form.values.Type.NumElements() > 0 {
		form.indices.writeNested(&s, form.indices.Type.shape, 0)
		s.WriteString(", ")
		form.values.writeElements(&s)
	}
	return s.String() + "> : " + a.Type.text
}

func (a *DenseAttr) writeElements(s *strings.Builder) {
	switch {
	case a.repeats():
		a.writeNested(s, nil, 0)
	case a.Type.NumElements() > 100 && a.Type.elem.Part().width%8 == 0:
		s.WriteString(`"0x` + hexText(a.Data) + `"`)
	case len(a.Data) > 0:
		a.writeNested(s, a.Type.shape, 0)
	}
}

func (a *DenseAttr) literal(index int) string {
	t := a.Type.elem
	if !t.IsComplex() {
		return t.literal(a.At(index).Bits)
	}
	pair := DenseAttr{Type: TensorType(t.part, 2), Data: a.Data[index*t.Bytes()%len(a.Data):][:t.Bytes()]}
	return "(" + pair.literal(0) + "," + pair.literal(1) + ")"
}

func (a *DenseAttr) writeNested(s *strings.Builder, shape []int64, index int) {
	if len(shape) == 0 {
		s.WriteString(a.literal(index))
		return
	}
	s.WriteByte('[')
	for i := range int(shape[0]) {
		if i > 0 {
			s.WriteString(", ")
		}
		a.writeNested(s, shape[1:], index*int(shape[0])+i)
	}
	s.WriteByte(']')
}

func hexText(data []byte) string { return strings.ToUpper(hex.EncodeToString(data)) }

package ir

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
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

// Splat returns the value that every element has, if there is one.
func (a *DenseAttr) Splat() (ScalarAttr, bool) {
	size := a.Type.elem.Bytes()
	if len(a.Data) == 0 || !bytes.Equal(a.Data[size:], a.Data[:len(a.Data)-size]) {
		return ScalarAttr{}, false
	}
	return a.At(0), true
}

// At returns element i in row-major order.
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
	s.WriteString("dense<")
	if v, ok := a.Splat(); ok {
		s.WriteString(v.Type.literal(v.Bits))
	} else if a.Type.NumElements() > 100 && a.Type.elem.width%8 == 0 {
		s.WriteString(`"0x` + hexText(a.Data) + `"`)
	} else if len(a.Data) > 0 {
		a.writeNested(&s, a.Type.shape, 0)
	}
	return s.String() + "> : " + a.Type.text
}

func (a *DenseAttr) writeNested(s *strings.Builder, shape []int64, index int) {
	if len(shape) == 0 {
		s.WriteString(a.Type.elem.literal(a.At(index).Bits))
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

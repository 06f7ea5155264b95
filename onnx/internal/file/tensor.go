package file

import (
	"encoding/binary"
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/spvgen/spvgen/array"
)

// Type is an element type, by ONNX's numbers.
type Type int64

// types has the type that holds each of ONNX's, and the width of those that are packed in bytes.
var types = map[Type]struct {
	dtype  array.DType
	packed int
}{
	1: {array.F32, 0}, 2: {array.U8, 0}, 3: {array.I8, 0}, 4: {array.U16, 0}, 5: {array.I16, 0}, 6: {array.I32, 0}, 7: {array.I64, 0},
	9: {array.Bool, 0}, 10: {array.F16, 0}, 11: {array.F64, 0}, 12: {array.U32, 0}, 13: {array.U64, 0}, 16: {array.BF16, 0},
	17: {array.F8E4M3FN, 0}, 18: {array.F8E4M3FNUZ, 0}, 19: {array.F8E5M2, 0}, 20: {array.F8E5M2FNUZ, 0},
	21: {array.U8, 4}, 22: {array.I8, 4}, 25: {array.U8, 2}, 26: {array.I8, 2},
}

// DType returns the type that holds an element, or 0 if none does. If several elements share a byte, packed is their width.
func (t Type) DType() (dtype array.DType, packed int) { return types[t].dtype, types[t].packed }

func (t Type) String() string {
	switch dtype, packed := t.DType(); {
	case packed > 0:
		return fmt.Sprint(dtype.NumpyName()[:len(dtype.NumpyName())-1], packed)
	case dtype != 0:
		return dtype.NumpyName()
	case t == 0:
		return "sequence, map or optional"
	case t == 8:
		return "string"
	}
	return fmt.Sprintf("number %d", int64(t))
}

// Tensor is a constant.
type Tensor struct {
	Name  string
	Type  Type
	Shape []int
	// Data is little-endian. It is meaningless if the type has no DType.
	Data []byte
	// external has the entries that say where the data is, if it is in another file.
	external map[string]string
}

func (d *decoder) tensor(message []byte) *Tensor {
	t, isExternal, entries := &Tensor{}, false, map[string]string{}
	for f := range fields(message) {
		switch f.number {
		case 1:
			for size := range f.varints() {
				if t.Shape = append(t.Shape, int(size)); size < 0 || size > math.MaxInt32 || len(t.Shape) > MaxRank {
					fail("a tensor has a size that is negative or over 2^31 - 1, or more than %d axes", MaxRank)
				}
			}
		case 2:
			t.Type = Type(f.int())
		case 3:
			fail("tensors in segments are not supported")
		case 8:
			t.Name = f.text()
		case 13:
			key, _ := d.nested(f.bytes(), 1)
			value, _ := d.nested(f.bytes(), 2)
			entries[string(key)] = string(value)
		case 14:
			isExternal = f.int() == 1
		}
	}
	if t.Type == 0 {
		fail("the file is damaged: the tensor %.200q has no type", t.Name)
	}
	if dtype, _ := t.Type.DType(); dtype == 0 {
		return t
	}
	d.tensors = append(d.tensors, t)
	if isExternal {
		t.external = entries
		return t
	}
	t.readElements(message)
	if err := t.check(); err != nil {
		fail("%v", err)
	}
	return t
}

// readElements takes raw bytes and packed floats where they lie. Only integers in varints must be copied.
func (t *Tensor) readElements(message []byte) {
	dtype, _ := t.Type.DType()
	add := func(part []byte) {
		if t.Data == nil {
			t.Data = part[:len(part):len(part)]
		} else {
			t.Data = append(t.Data, part...)
		}
	}
	for f := range fields(message) {
		switch {
		case f.number == 9:
			add(f.bytes())
		case f.number == 4 && dtype == array.F32:
			add(f.as(protowire.Fixed32Type))
		case f.number == 10 && dtype == array.F64:
			add(f.as(protowire.Fixed64Type))
		case (f.number == 5 || f.number == 7 || f.number == 11) && dtype != array.F32 && dtype != array.F64:
			for v := range f.varints() {
				t.Data = binary.LittleEndian.AppendUint64(t.Data, uint64(v))[:len(t.Data)+dtype.Size()]
			}
		}
	}
}

// byteSize returns the length that the data must have.
func (t *Tensor) byteSize() (int64, error) {
	count := int64(1)
	for _, size := range t.Shape {
		count = min(count*int64(size), math.MaxInt32+1)
	}
	if count > math.MaxInt32 {
		return 0, fmt.Errorf("the tensor %.200q is over the limit of 2^31 - 1 elements", t.Name)
	}
	dtype, packed := t.Type.DType()
	if packed > 0 {
		return (count*int64(packed) + 7) / 8, nil
	}
	return count * int64(dtype.Size()), nil
}

func (t *Tensor) check() error {
	want, err := t.byteSize()
	if err == nil && want != int64(len(t.Data)) {
		return fmt.Errorf("the tensor %.200q, of %s%v, takes %d bytes, and has %d", t.Name, t.Type, t.Shape, want, len(t.Data))
	}
	if dtype, _ := t.Type.DType(); dtype == array.Bool {
		for _, b := range t.Data {
			if b > 1 {
				return fmt.Errorf("the boolean tensor %.200q has a byte that is neither 0 nor 1", t.Name)
			}
		}
	}
	return err
}

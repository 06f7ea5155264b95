package weights

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/floats/quant"
)

// stepBytes is how much of a file is in memory at a time while it is copied.
const stepBytes = 4 << 20

// Array returns a copy of the tensor. Quantized weights become float32.
func (t *Tensor) Array() (*array.Array, error) { return t.read(t.Shape, 0, t.size) }

// Row is Array for one index of the first axis, such as the embedding of a token.
func (t *Tensor) Row(i int) (*array.Array, error) {
	if len(t.Shape) == 0 || i < 0 || i >= t.Shape[0] || len(t.Shape) == 1 && t.DType == 0 {
		return nil, t.errorf("it has no row %d in its shape %v", i, t.Shape)
	}
	size := t.size / t.Shape[0]
	return t.read(t.Shape[1:], i*size, size)
}

func (t *Tensor) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: tensor %q: %w", t.file.path, t.Name, fmt.Errorf(format, args...))
}

func (t *Tensor) unreadable() error {
	return t.errorf("%w: spvgen does not read the format %s", errors.ErrUnsupported, t.Format)
}

func (t *Tensor) read(shape []int, offset, size int) (*array.Array, error) {
	format, dtype := quant.Formats[t.Format], t.DType
	if format != nil {
		dtype = array.F32
	} else if dtype == 0 {
		return nil, t.unreadable()
	}
	a, err := array.New(dtype, shape...)
	if err != nil {
		return nil, t.errorf("%w", err)
	}
	if format == nil {
		err = t.copyTo(a.Data, offset)
	} else {
		floats, _ := array.Elements[float32](a) // it was made as such
		err = t.inSteps(offset, size, format.Bytes, func(done int, blocks []byte) {
			format.Decode(floats[done/format.Bytes*format.Weights():][:len(blocks)/format.Bytes*format.Weights()], blocks)
		})
	}
	if err != nil {
		return nil, err
	}
	return a, nil
}

// inSteps lends a range of the tensor's bytes to use, some whole units at a time.
func (t *Tensor) inSteps(offset, size, unit int, use func(done int, part []byte)) error {
	for done, step := 0, stepBytes/unit*unit; done < size; done += step {
		err := t.file.view(t.offset+offset+done, min(step, size-done), func(part []byte) error {
			use(done, part)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Tensor) copyTo(to []byte, offset int) error {
	return t.inSteps(offset, len(to), 1, func(done int, part []byte) { copy(to[done:], part) })
}

// Parameter returns the type and the bytes of a tensor, which makes a File a driver.ParameterSource.
// Each field of a quantized tensor's blocks is a parameter of its own, such as NAME#Q4_0.scale. tensor.Weight asks for those.
func (f *File) Parameter(name string) (dtype array.DType, shape []int, data io.ReaderAt, err error) {
	t, err := f.Tensor(name)
	switch {
	case err == nil && t.DType != 0:
		return t.DType, slices.Clone(t.Shape), section(t.size, t.copyTo), nil
	case err == nil && quant.Formats[t.Format] != nil:
		return 0, nil, nil, t.errorf("it is quantized as %s, so it needs tensor.Weight", t.Format)
	case err == nil:
		return 0, nil, nil, t.unreadable()
	}
	cut := strings.LastIndex(name, quant.Separator)
	if t = f.tensors[name[:max(cut, 0)]]; cut < 0 || t == nil {
		return 0, nil, nil, err
	}
	if format := quant.Formats[t.Format]; format != nil {
		for _, field := range slices.Concat(format.Bits, format.Scales, format.Offsets) {
			if name == field.Parameter(t.Name, t.Format) {
				read := func(to []byte, offset int) error { return t.copyField(to, offset, format, &field) }
				return field.DType, field.ShapeIn(t.blocks(format)), section(t.size/format.Bytes*field.Bytes(), read), nil
			}
		}
	}
	return 0, nil, nil, t.errorf("the program asks for %s, but its format is %s", name[cut+1:], t.Format)
}

// copyField reads the array that has one field of every block, from a byte offset on.
func (t *Tensor) copyField(to []byte, offset int, format *quant.Format, field *quant.Field) error {
	each := field.Bytes()
	first, skip := offset/each, offset%each
	count := (skip + len(to) + each - 1) / each
	return t.inSteps(first*format.Bytes, count*format.Bytes, format.Bytes, func(_ int, blocks []byte) {
		for ; len(blocks) > 0; blocks = blocks[format.Bytes:] {
			n := min(each-skip, len(to))
			field.Read(to[:n], blocks, skip)
			to, skip = to[n:], 0
		}
	})
}

// section returns a reader of size bytes. read is only asked for some of those.
func section(size int, read readerFunc) io.ReaderAt { return io.NewSectionReader(read, 0, int64(size)) }

type readerFunc func(to []byte, offset int) error

func (read readerFunc) ReadAt(to []byte, offset int64) (int, error) {
	if err := read(to, int(offset)); err != nil {
		return 0, err
	}
	return len(to), nil
}

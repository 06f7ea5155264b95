package weights

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spvgen/spvgen/array"
)

// ggufTypes has the names of the types of tensors, by number.
var ggufTypes = map[uint32]string{
	0: "F32", 1: "F16", 2: "Q4_0", 3: "Q4_1", 6: "Q5_0", 7: "Q5_1", 8: "Q8_0", 9: "Q8_1",
	10: "Q2_K", 11: "Q3_K", 12: "Q4_K", 13: "Q5_K", 14: "Q6_K", 15: "Q8_K",
	16: "IQ2_XXS", 17: "IQ2_XS", 18: "IQ3_XXS", 19: "IQ1_S", 20: "IQ4_NL", 21: "IQ3_S", 22: "IQ2_S", 23: "IQ4_XS",
	24: "I8", 25: "I16", 26: "I32", 27: "I64", 28: "F64", 29: "IQ1_M", 30: "BF16", 34: "TQ1_0", 35: "TQ2_0", 39: "MXFP4",
}

// maxOffset is beyond any file that can be opened, and keeps sums from overflowing.
const maxOffset = math.MaxInt / 2

// parseGGUF reads the counts, the keys with their values, and an entry for each tensor.
func (f *File) parseGGUF(content []byte) error {
	c := &cursor{content: content, at: len("GGUF")}
	switch version := number[uint32](c); {
	case c.err != nil || version == 2 || version == 3:
	case version<<16 == 0 && version != 0:
		return fmt.Errorf("%w: the GGUF file is big-endian", errors.ErrUnsupported)
	default:
		return fmt.Errorf("%w: the GGUF file has version %d, and spvgen reads 2 and 3", errors.ErrUnsupported, version)
	}
	tensors, keys := number[uint64](c), number[uint64](c)
	if max(tensors, keys) > maxEntries {
		return fmt.Errorf("%d tensors and %d keys are over the limit of %d of each", tensors, keys, maxEntries)
	}
	for range keys {
		key := c.text()
		value := c.value(number[uint32](c), 0)
		if c.err == nil && f.Metadata[key] != nil {
			c.err = errors.New("it comes twice")
		}
		if c.err != nil {
			return fmt.Errorf("key %.200q: %w", key, c.err)
		}
		f.Metadata[key] = value
	}
	alignment, ok := cmp.Or(f.Metadata["general.alignment"], any(uint32(32))).(uint32)
	if !ok || alignment == 0 || alignment&(alignment-1) != 0 {
		return errors.New("general.alignment is not a uint32 that is a power of two")
	}
	for range tensors {
		name := c.text()
		if err := f.parseInfo(c, name, uint64(alignment)); err != nil {
			return fmt.Errorf("tensor %.200q: %w", name, err)
		}
	}
	return cmp.Or(c.err, f.place(c.at+-c.at&(int(alignment)-1)))
}

func (f *File) parseInfo(c *cursor, name string, alignment uint64) error {
	rank := number[uint32](c)
	if rank > array.MaxRank {
		return fmt.Errorf("rank %d is over the limit of %d", rank, array.MaxRank)
	}
	shape := numbers[uint64](c, uint64(rank))
	slices.Reverse(shape)
	kind, offset := number[uint32](c), number[uint64](c)
	if c.err != nil {
		return c.err
	}
	if offset%alignment != 0 || offset > maxOffset {
		return fmt.Errorf("it cannot start at byte %d", offset)
	}
	format := cmp.Or(ggufTypes[kind], fmt.Sprint("number ", kind))
	return f.add(&Tensor{Name: name, Format: format, DType: plainTypes[format], offset: int(offset)}, shape)
}

// cursor reads a header. After an error it gives zeros.
type cursor struct {
	content []byte
	at      int
	err     error
}

// holds reports whether so many things of at least a size can follow. Nothing is allocated for them before that is known.
func (c *cursor) holds(count uint64, size int) bool {
	switch {
	case c.err != nil:
	case count > uint64((len(c.content)-c.at)/size):
		c.err = fmt.Errorf("the file is cut short or damaged at byte %d, in its header", c.at)
	case count > uint64((maxHeaderBytes-c.at)/size):
		c.err = fmt.Errorf("the header is over the limit of %d MiB", maxHeaderBytes>>20)
	}
	return c.err == nil
}

func (c *cursor) take(count uint64, size int) []byte {
	if !c.holds(count, size) {
		return nil
	}
	taken := c.content[c.at:][:int(count)*size]
	c.at += len(taken)
	return taken
}

type numeric interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

func numbers[T numeric](c *cursor, count uint64) []T {
	size := array.DTypeOf[T]().Size()
	data := c.take(count, size)
	values := make([]T, len(data)/size)
	copy(array.Of(values).Data, data)
	return values
}

func number[T numeric](c *cursor) (value T) {
	if values := numbers[T](c, 1); c.err == nil {
		value = values[0]
	}
	return value
}

func (c *cursor) text() string {
	length := c.take(1, 8)
	if length == nil {
		return ""
	}
	return string(c.take(binary.LittleEndian.Uint64(length), 1))
}

// readers has, for each type of value but arrays, a function that reads a slice of count values or, if single is set, one.
var readers = map[uint32]func(c *cursor, count uint64, single bool) any{
	0: reader(numbers[uint8]), 1: reader(numbers[int8]), 2: reader(numbers[uint16]), 3: reader(numbers[int16]),
	4: reader(numbers[uint32]), 5: reader(numbers[int32]), 6: reader(numbers[float32]),
	7:  reader(each(1, func(c *cursor) bool { return slices.ContainsFunc(c.take(1, 1), func(b byte) bool { return b != 0 }) })),
	8:  reader(each(8, (*cursor).text)),
	10: reader(numbers[uint64]), 11: reader(numbers[int64]), 12: reader(numbers[float64]),
}

func reader[T any](read func(c *cursor, count uint64) []T) func(*cursor, uint64, bool) any {
	return func(c *cursor, count uint64, single bool) any {
		values := read(c, count)
		if single && c.err == nil {
			return values[0]
		}
		return values
	}
}

// each reads values that take at least so many bytes.
func each[T any](least int, read func(*cursor) T) func(*cursor, uint64) []T {
	return func(c *cursor, count uint64) []T {
		if !c.holds(count, least) {
			return nil
		}
		values := make([]T, count)
		for i := 0; i < len(values) && c.err == nil; i++ {
			values[i] = read(c)
		}
		return values
	}
}

func (c *cursor) value(kind uint32, depth int) any {
	const arrayKind, maxDepth, leastArray = 9, 8, 12
	count, single := uint64(1), kind != arrayKind
	if !single {
		kind, count = number[uint32](c), number[uint64](c)
	}
	switch {
	case c.err != nil:
	case readers[kind] != nil:
		return readers[kind](c, count, single)
	case kind != arrayKind:
		c.err = fmt.Errorf("there is no type of value with the number %d", kind)
	case depth == maxDepth || count > maxEntries:
		c.err = fmt.Errorf("arrays of arrays are limited to a depth of %d and a length of %d", maxDepth, maxEntries)
	default:
		return each(leastArray, func(c *cursor) any { return c.value(arrayKind, depth+1) })(c, count)
	}
	return nil
}

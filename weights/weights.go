// Package weights reads the tensors of safetensors and GGUF files. It does not link the compiler.
//
// A file is mapped, and only its header is read at first. A [File] is a source of named parameters for
// package driver, and tensor.Weight makes an expression of a [Tensor]. docs/weights.md is the manual.
package weights

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/floats/quant"
	"github.com/spvgen/spvgen/internal/sys/infile"
)

// maxHeaderBytes bounds what comes before a file's tensors, and maxEntries its tensors and its keys. docs/weights.md states them.
const maxHeaderBytes, maxEntries = 100 << 20, 1 << 18

// File is an open file of weights. Any number of goroutines may use it.
type File struct {
	// Metadata has the file's keys. In safetensors each value is a string. In GGUF it is a bool, a string or
	// a sized number such as a uint32, or a slice of one of those. An array of arrays is a []any.
	Metadata map[string]any

	path    string
	tensors map[string]*Tensor

	lock   sync.RWMutex // held while the content is read
	mapped infile.Mapped
	closed bool
}

// Tensor is an entry of a file. Its fields must not be changed.
type Tensor struct {
	Name string
	// Shape is in row-major order, the reverse of how GGUF lists it.
	Shape []int
	// Format is the file's name for the type: "F32", "BF16", "Q4_K" and so on.
	Format string
	// DType is that of the elements, or 0 if they are quantized or of a type that cannot be read.
	DType array.DType

	file         *File
	offset, size int
}

// Open reads and checks the header of a safetensors or GGUF file, which it tells apart by content.
func Open(path string) (*File, error) {
	mapped, err := infile.Map(path)
	if err != nil {
		return nil, err
	}
	f := &File{Metadata: map[string]any{}, path: path, tensors: map[string]*Tensor{}, mapped: mapped}
	err = f.view(0, len(mapped.Content), func(content []byte) error {
		switch {
		case bytes.HasPrefix(content, []byte("GGUF")):
			return f.parseGGUF(content)
		case len(content) > 8 && content[8] == '{':
			return f.parseSafetensors(content)
		case bytes.HasPrefix(content, []byte("version https://git-lfs")):
			return errors.New("this is a pointer of Git LFS; `git lfs pull` fetches the file itself")
		}
		return errors.New("this is neither a safetensors nor a GGUF file")
	})
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Close unmaps the file. What was read or loaded from it remains.
func (f *File) Close() {
	f.lock.Lock()
	defer f.lock.Unlock()
	if !f.closed {
		f.closed = true
		f.mapped.Release()
	}
}

// Names returns those of the tensors, sorted.
func (f *File) Names() []string { return slices.Sorted(maps.Keys(f.tensors)) }

// Tensor returns the tensor with a name. Its error matches [fs.ErrNotExist] if there is none.
func (f *File) Tensor(name string) (*Tensor, error) {
	if t := f.tensors[name]; t != nil {
		return t, nil
	}
	return nil, missing(fmt.Sprintf("%s has no tensor %q", f.path, name))
}

type missing string

func (m missing) Error() string   { return string(m) }
func (missing) Is(err error) bool { return err == fs.ErrNotExist }

// view lends some bytes to use, and then lets their pages go.
func (f *File) view(offset, size int, use func([]byte) error) (err error) {
	f.lock.RLock()
	defer f.lock.RUnlock()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch r := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = errors.New("the file was cut short while it was open, or its disk has failed")
		default:
			panic(r)
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", f.path, err)
		}
	}()
	if f.closed {
		return fs.ErrClosed
	}
	defer f.mapped.Forget(offset, size)
	return use(f.mapped.Content[offset:][:size])
}

// add takes in a tensor whose shape is as the file gives it, and works out its size if the format is known.
func (f *File) add(t *Tensor, shape []uint64) error {
	if f.tensors[t.Name] != nil {
		return errors.New("its name is used twice")
	}
	if len(f.tensors) == maxEntries {
		return fmt.Errorf("the file is over the limit of %d tensors", maxEntries)
	}
	for _, n := range shape {
		if n > array.MaxBytes {
			return fmt.Errorf("the size %d is too large", n)
		}
		t.Shape = append(t.Shape, int(n))
	}
	t.file, f.tensors[t.Name] = f, t
	var err error
	if format := quant.Formats[t.Format]; format != nil {
		if len(shape) == 0 || t.Shape[len(shape)-1]%format.Weights() != 0 {
			return fmt.Errorf("the rows of its shape %v are not whole blocks of %s", t.Shape, t.Format)
		}
		t.size, err = array.ByteSize(array.U8, append(t.blocks(format), format.Bytes))
	} else if t.DType != 0 {
		t.size, err = array.ByteSize(t.DType, t.Shape)
	}
	return err
}

// blocks returns the shape of a quantized tensor's blocks.
func (t *Tensor) blocks(format *quant.Format) []int {
	shape := slices.Clone(t.Shape)
	shape[len(shape)-1] /= format.Weights()
	return shape
}

// place makes the offsets count from the start of the file, in which the data starts at start.
// No two tensors may overlap, so all together take no more memory than the file.
func (f *File) place(start int) error {
	byOffset := func(a, b *Tensor) int {
		return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(a.size, b.size), cmp.Compare(a.Name, b.Name))
	}
	end, room := 0, len(f.mapped.Content)-start
	for _, t := range slices.SortedFunc(maps.Values(f.tensors), byOffset) {
		switch {
		case t.size == 0:
			t.offset = 0
			continue
		case t.offset > room-t.size:
			return fmt.Errorf("the file is cut short: tensor %q ends %d bytes past its end", t.Name, t.offset+t.size-room)
		case t.offset < end:
			return fmt.Errorf("tensor %q overlaps another", t.Name)
		}
		end = t.offset + t.size
		t.offset += start
	}
	return nil
}

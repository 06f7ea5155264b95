package array

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spvgen/spvgen/internal/sys/infile"
)

const (
	npyMagic = "\x93NUMPY"
	// maxNPYHeader is far above the length of any real header.
	maxNPYHeader = 1 << 20
)

// DecodeNPY reads the content of a .npy file of any version, byte order and layout.
func DecodeNPY(file []byte) (*Array, error) { return readNPY(bytes.NewReader(file), int64(len(file))) }

// readNPY reads a file of a known size, against which it checks the header before it allocates.
func readNPY(file io.Reader, fileSize int64) (*Array, error) {
	r := bufio.NewReader(file)
	text, dataOffset, err := readNPYHeader(r)
	if err != nil {
		return nil, err
	}
	record, swapped, text, err := cutRecord(text)
	if err != nil {
		return nil, fmt.Errorf("bad .npy header: %w", err)
	}
	h, err := parseNPYHeader(text)
	if err != nil {
		return nil, fmt.Errorf("bad .npy header: %w", err)
	}
	shape, itemSize := h.shape, h.dtype.Size()
	if record != nil {
		record.Shape, itemSize, h.shape = shape, record.Size, append(slices.Clone(shape), record.Size)
	}
	size, err := ByteSize(h.dtype, h.shape)
	if err != nil {
		return nil, err
	}
	if rest := fileSize - dataOffset; rest != int64(size) {
		return nil, fmt.Errorf("%s takes %d bytes, but the file has %d after its header", typeString(h.dtype, h.shape), size, rest)
	}
	a := &Array{DType: h.dtype, Shape: h.shape, Data: make([]byte, size)}
	if _, err := io.ReadFull(r, a.Data); err != nil {
		return nil, err
	}
	if h.bigEndian {
		for element := range slices.Chunk(a.Data, a.DType.Part().Size()) {
			slices.Reverse(element)
		}
	}
	if h.fortran {
		a.Data = fromFortranOrder(a.Data, shape, itemSize)
	}
	if record != nil {
		a.Shape, a.Record = []int{size}, record
		for _, f := range swapped {
			f.Offsets(record.Len(), func(offset int) { slices.Reverse(a.Data[offset:][:f.DType.Size()]) })
		}
	}
	if a.DType == Bool {
		// numpy takes any byte but 0 as true.
		for i, b := range a.Data {
			a.Data[i] = min(b, 1)
		}
	}
	return a, nil
}

func readNPYHeader(r *bufio.Reader) (text string, dataOffset int64, err error) {
	head, err := r.Peek(r.Size())
	if err != nil && err != io.EOF {
		return "", 0, err
	}
	rest, ok := bytes.CutPrefix(head, []byte(npyMagic))
	if !ok {
		return "", 0, cmp.Or(infile.Expect(head, infile.NPY), errors.New("not a .npy file; write one with numpy.save"))
	}
	errTruncated := errors.New("the file ends inside its .npy header")
	if len(rest) < 6 {
		return "", 0, errTruncated
	}
	var length uint32
	switch rest[0] {
	case 1:
		length, rest = uint32(binary.LittleEndian.Uint16(rest[2:])), rest[4:]
	case 2, 3:
		length, rest = binary.LittleEndian.Uint32(rest[2:]), rest[6:]
	default:
		return "", 0, fmt.Errorf("unknown .npy version %d.%d", rest[0], rest[1])
	}
	if length > maxNPYHeader {
		return "", 0, fmt.Errorf("the .npy header of %d bytes is over the limit of %d", length, maxNPYHeader)
	}
	start := len(head) - len(rest)
	header := make([]byte, start+int(length))
	if _, err := io.ReadFull(r, header); err != nil {
		return "", 0, errTruncated
	}
	return string(header[start:]), int64(len(header)), nil
}

type npyHeader struct {
	dtype     DType
	shape     []int
	bigEndian bool
	fortran   bool
}

// parseNPYHeader reads a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
func parseNPYHeader(text string) (h npyHeader, err error) {
	text = strings.Join(strings.Fields(strings.ReplaceAll(text, `"`, "'")), "")
	descr, ok := between(text, "'descr':'", "'")
	if !ok {
		return h, errors.New("no 'descr'")
	}
	if h.dtype, err = parseDescr(descr); err != nil {
		return h, err
	}
	h.bigEndian = descr[0] == '>'
	h.fortran = strings.Contains(text, "'fortran_order':True")
	if !h.fortran && !strings.Contains(text, "'fortran_order':False") {
		return h, errors.New("no 'fortran_order'")
	}
	sizes, ok := between(text, "'shape':(", ")")
	if !ok {
		return h, errors.New("no 'shape'")
	}
	if sizes == "" {
		return h, nil
	}
	for size := range strings.SplitSeq(strings.TrimSuffix(sizes, ","), ",") {
		n, err := strconv.Atoi(strings.TrimSuffix(size, "L")) // Python 2 wrote 3L
		if err != nil {
			return h, fmt.Errorf("size %.40q in the shape is not a number that fits", size)
		}
		h.shape = append(h.shape, n)
	}
	return h, nil
}

func between(text, before, after string) (string, bool) {
	_, rest, _ := strings.Cut(text, before)
	middle, _, ok := strings.Cut(rest, after)
	return middle, ok
}

func parseDescr(descr string) (DType, error) {
	code := strings.TrimLeft(descr, "<>|=")
	switch code {
	case SmallFloat.npyCode():
		return SmallFloat, nil
	case "f1": // as ml_dtypes saves it, though numpy cannot load that
		return F8E5M2, nil
	}
	for d := Bool; d <= C128; d++ {
		if code == d.npyCode() {
			return d, nil
		}
	}
	return 0, fmt.Errorf("dtype %.40q is not supported: use bool, an integer, a float, complex64 or complex128", descr)
}

func (d DType) npyCode() string { return string(dtypes[d].kind) + strconv.Itoa(d.Size()) }

// fromFortranOrder returns column-major items of some size in row-major order.
func fromFortranOrder(data []byte, shape []int, size int) []byte {
	strides := make([]int, len(shape))
	stride := size
	for d, n := range shape {
		strides[d] = stride
		stride *= n
	}
	out := make([]byte, 0, len(data))
	index := make([]int, len(shape))
	for from := 0; len(out) < len(data); {
		out = append(out, data[from:from+size]...)
		for d := len(index) - 1; d >= 0; d-- {
			index[d]++
			from += strides[d]
			if index[d] < shape[d] {
				break
			}
			from -= index[d] * strides[d]
			index[d] = 0
		}
	}
	return out
}

// WriteNPY writes the array as a .npy file.
func (a *Array) WriteNPY(w io.Writer) error {
	if err := a.Check(); err != nil {
		return err
	}
	a = a.AsSaved()
	descr, sizes := "'<"+a.DType.npyCode()+"'", a.Shape
	if a.Record != nil {
		descr, sizes = a.Record.descr, a.Record.Shape
	} else if a.DType.Size() == 1 {
		descr = "'|" + a.DType.npyCode() + "'"
	}
	var shape strings.Builder
	for _, n := range sizes {
		shape.WriteString(strconv.Itoa(n) + ", ")
	}
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': (%s), }", descr, &shape)
	// Version 1 has a short header in Latin-1, and version 3 a long one in UTF-8.
	version, lengthBytes := "\x01\x00", 2
	if len(text) > math.MaxUint16-64 || utf8.RuneCountInString(text) != len(text) {
		version, lengthBytes = "\x03\x00", 4
	}
	// The data starts at a multiple of 64 bytes.
	prefixBytes := len(npyMagic+version) + lengthBytes
	text += strings.Repeat(" ", 63-(prefixBytes+len(text))%64) + "\n"
	header := binary.LittleEndian.AppendUint32([]byte(npyMagic+version), uint32(len(text)))[:prefixBytes]
	if _, err := w.Write(append(header, text...)); err != nil {
		return err
	}
	_, err := w.Write(a.Data)
	return err
}

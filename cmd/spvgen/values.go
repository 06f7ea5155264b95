package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/sys/infile"
	"github.com/spvgen/spvgen/program"
)

// value is the text of an --input or an --expect: [NAME=][TYPE=]@FILE, [NAME=]TYPE=ELEMENTS or [NAME=]TYPE.
type value struct {
	name, spelled, file string
	// text is all but the name.
	text string
}

// splitValue takes a value apart. Where there are names, an element type with no shape is one if a whole value follows.
func splitValue(text string, hasNames bool) value {
	v := value{text: text}
	if head, rest, ok := strings.Cut(text, "="); ok && hasNames && !strings.HasPrefix(head, "@") {
		restType, _, _ := strings.Cut(rest, "=")
		_, shape, headErr := array.ParseType(head)
		if _, _, err := array.ParseType(restType); len(shape) == 0 && (headErr != nil || err == nil || strings.HasPrefix(rest, "@")) &&
			(err == nil || !startsWithNumber(rest)) {
			v.name, v.text = head, rest
		}
	}
	if file, ok := strings.CutPrefix(v.text, "@"); ok {
		v.file = file
	} else if v.spelled, v.file, ok = strings.Cut(v.text, "=@"); !ok {
		v.spelled, _, _ = strings.Cut(v.text, "=")
	}
	return v
}

func startsWithNumber(text string) bool { return strings.IndexAny(text, "0123456789+-.[ ") == 0 }

// path returns the file that the value reads, or "".
func (v value) path() string {
	if archive, _, ok := strings.Cut(v.file, ".npz:"); ok {
		return archive + ".npz"
	}
	return v.file
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

var rawExtensions = []string{".bin", ".raw", ".dat"}

// form says how far a file tells the type of its elements.
type form int

const (
	typed form = iota
	rawBytes
	picture
)

// fileForm goes by a file's first bytes where that does not use them up, as it would in a pipe.
func (v value) fileForm() form {
	var head [6]byte
	if info, err := os.Stat(v.file); err == nil && info.Mode().IsRegular() {
		if f, err := os.Open(v.file); err == nil {
			_, _ = io.ReadFull(f, head[:]) // the reader reports any failure
			_ = f.Close()
		}
	}
	switch {
	case string(head[:]) == "\x89PNG\r\n":
		return picture
	case string(head[:]) == "\x93NUMPY" || hasExtension(v.path(), ".npy", ".npz", ".png"):
		return typed
	case v.spelled != "" || hasExtension(v.file, rawExtensions...):
		return rawBytes
	}
	return typed
}

// load returns the arrays of the value's file, as the type that it spells if it does.
func (v value) load() (arrays []*array.Array, f form, err error) {
	if f = v.fileForm(); f == rawBytes {
		data, err := infile.Read(v.file, array.MaxBytes)
		if err != nil {
			return nil, f, err
		}
		arrays = []*array.Array{array.Of(data, len(data))}
	} else if arrays, err = array.LoadAll(v.file); err != nil {
		return nil, f, err
	}
	if v.spelled == "" {
		return arrays, f, nil
	}
	dtype, shape, err := array.ParseType(v.spelled)
	if err != nil {
		return nil, f, err
	}
	if len(arrays) != 1 {
		return nil, f, fmt.Errorf("a type is for one array, and the file has %d", len(arrays))
	}
	if f == typed && !arrays[0].DType.PassesFor(dtype) {
		return nil, f, fmt.Errorf("the file holds %s, not %s", arrays[0].Type(), v.spelled)
	}
	arrays[0], err = fit(arrays[0], f, program.Type{Kind: program.Tensor, DType: dtype, Shape: shape})
	return arrays, typed, err
}

// fit gives the content of a file a type, of which one size may be dynamic, or a picture's height and width.
func fit(a *array.Array, f form, t program.Type) (_ *array.Array, err error) {
	shape := slices.Clone(t.Shape)
	if f == picture {
		if a, shape, err = fitPicture(a, t); err != nil {
			return nil, err
		}
	}
	if at := slices.Index(shape, program.Dynamic); at >= 0 {
		shape[at] = 1
		row, err := array.ByteSize(t.DType, shape)
		if err != nil || row == 0 {
			return nil, fmt.Errorf("the file does not tell the sizes of %s; give them, as in 4x4x%s=@FILE", t, t.DType)
		}
		shape[at] = len(a.Data) / row
	}
	fitted := &array.Array{DType: t.DType, Shape: shape, Data: a.Data}
	if err := fitted.Check(); err != nil {
		return nil, err
	}
	if t.DType == array.Bool && slices.ContainsFunc(a.Data, func(b byte) bool { return b > 1 }) {
		return nil, errors.New("the file has a byte that is neither 0 nor 1, so it is not of type i1")
	}
	return fitted, nil
}

// fitPicture converts RGBA to the channels and the element type of t, and returns t's shape with the picture's sizes.
func fitPicture(a *array.Array, t program.Type) (*array.Array, []int, error) {
	shape, height, width := slices.Clone(t.Shape), a.Shape[0], a.Shape[1]
	rows, channels := shape, 1
	if last := len(shape) - 1; last >= 2 && shape[last] >= 1 && shape[last] <= 4 {
		rows, channels = shape[:last], shape[last]
	}
	if last := len(rows) - 1; last >= 1 && rows[last] == program.Dynamic {
		rows[last] = width
	}
	if last := len(rows) - 1; last < 1 || rows[last] != width {
		return nil, nil, fmt.Errorf("the picture is %d high and %d wide, which %s is not; its last axes must be height, width and optionally channels", height, width, t)
	}
	converted, err := array.New(t.DType, height, width, channels)
	if err != nil {
		return nil, nil, err
	}
	white := float64(uint64(1)<<(8*a.DType.Size()) - 1)
	for i := range converted.Len() {
		at := i/channels*4 + i%channels
		if channels == 1 && (a.Bits(at) != a.Bits(at+1) || a.Bits(at) != a.Bits(at+2)) {
			return nil, nil, fmt.Errorf("the picture has colours, and %s has one channel", t)
		}
		switch v := a.Float(at); {
		case t.DType.Part().IsFloat():
			converted.SetFloat(i, v/white)
		case t.DType == array.Bool:
			converted.SetFloat(i, v/white+0.5)
		case t.DType.Size() <= 2:
			converted.SetFloat(i, v/white*float64(uint64(1)<<(8*t.DType.Size())-1)+0.5)
		default:
			converted.SetFloat(i, v)
		}
	}
	return converted, shape, nil
}

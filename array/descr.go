package array

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Limits on a structured dtype.
const (
	maxNesting = 32
	maxFields  = 1024
)

var (
	structuredDescr = regexp.MustCompile(`['"]descr['"]\s*:\s*\[`)
	descrToken      = regexp.MustCompile(`^[\s,]*(?:u?'([^']*)'|u?"([^"]*)"|(\d+)L?|([\[\]()]))`)
	errDescr        = errors.New("the structured 'descr' is not a list of (name, type) and (name, type, shape)")
)

// descrParser reads a structured dtype: [('position', '<f4', (3,)), (”, '|V4'), ('inner', [('id', '<i4')])]
type descrParser struct {
	rest string
	// little is the text so far, with every field little-endian.
	little strings.Builder
}

// parsedField is a field, and whether its bytes need to be turned round.
type parsedField struct {
	Field
	bigEndian bool
}

// cutRecord takes a structured dtype out of a header, and leaves a plain one. The record is nil if there is none.
func cutRecord(header string) (record *Record, swapped []Field, rest string, err error) {
	at := structuredDescr.FindStringIndex(header)
	if at == nil {
		return nil, nil, header, nil
	}
	p := descrParser{rest: header[at[1]-1:]}
	fields, size, err := p.record(0)
	if err != nil {
		return nil, nil, "", err
	}
	if size == 0 {
		return nil, nil, "", errors.New("the records are empty")
	}
	record = &Record{Size: size, descr: p.little.String()}
	if len(fields) > maxFields {
		return nil, nil, "", fmt.Errorf("%d fields are over the limit of %d", len(fields), maxFields)
	}
	for _, f := range fields {
		if record.find(f.Name()) >= 0 {
			return nil, nil, "", fmt.Errorf("two fields are named %.40q", f.Name())
		}
		f.Strides = slices.Insert(f.Strides, 0, size)
		if record.Fields = append(record.Fields, f.Field); f.bigEndian {
			swapped = append(swapped, f.Field)
		}
	}
	return record, swapped, header[:at[0]] + "'descr':'|u1'" + p.rest, nil
}

// take moves past the next token if it is a mark, or of a kind: "'" for a string and "0" for a number.
func (p *descrParser) take(kind string) (string, bool) {
	m := descrToken.FindStringSubmatch(p.rest)
	if m == nil {
		return "", false
	}
	found := m[4]
	if m[3] != "" {
		found = "0"
	} else if found == "" {
		found = "'"
	}
	if found != kind {
		return "", false
	}
	p.rest = p.rest[len(m[0]):]
	text := m[1] + m[2] + m[3]
	if strings.HasPrefix(text, ">") {
		m[0] = strings.Replace(m[0], ">", "<", 1)
	}
	p.little.WriteString(m[0])
	return text, true
}

func (p *descrParser) skip(mark string) bool {
	_, ok := p.take(mark)
	return ok
}

func (p *descrParser) record(depth int) (fields []parsedField, size int, err error) {
	if depth > maxNesting || !p.skip("[") {
		return nil, 0, errDescr
	}
	for !p.skip("]") {
		inner, bytes, err := p.field(depth)
		if err != nil {
			return nil, 0, err
		}
		for _, f := range inner {
			f.Offset += size
			fields = append(fields, f)
		}
		if bytes > MaxBytes-size {
			return nil, 0, fmt.Errorf("a record is over the limit of %d GiB", MaxBytes>>30)
		}
		size += bytes
	}
	return fields, size, nil
}

func (p *descrParser) field(depth int) (fields []parsedField, size int, err error) {
	opened, titled := p.skip("("), p.skip("(") && p.skip("'")
	name, ok := p.take("'")
	if !opened || !ok || titled && !p.skip(")") {
		return nil, 0, errDescr
	}
	if code, ok := p.take("'"); ok {
		fields, size, err = scalarField(name, code)
	} else {
		fields, size, err = p.record(depth + 1)
	}
	if err != nil {
		return nil, 0, err
	}
	shape, ok := p.shape()
	if !ok || !p.skip(")") {
		return nil, 0, errDescr
	}
	total, err := ByteSize(U8, append(slices.Clone(shape), size))
	if err != nil {
		return nil, 0, fmt.Errorf("field %.40q: %w", name, err)
	}
	strides := make([]int, len(shape))
	for axis, n := range slices.Backward(shape) {
		strides[axis], size = size, size*n
	}
	for i := range fields {
		f := &fields[i]
		f.Path, f.Strides = slices.Insert(f.Path, 0, Step{name, shape}), slices.Concat(strides, f.Strides)
	}
	return fields, total, nil
}

// scalarField returns no field for padding.
func scalarField(name, code string) ([]parsedField, int, error) {
	if count, ok := strings.CutPrefix(code, "|V"); ok {
		if size, err := strconv.Atoi(count); err == nil && size >= 0 {
			return nil, size, nil
		}
	}
	dtype, err := parseDescr(code)
	if err == nil && dtype > F64 {
		err = fmt.Errorf("a record cannot hold %s", dtype.NumpyName())
	}
	if err != nil {
		return nil, 0, fmt.Errorf("field %.40q: %w", name, err)
	}
	return []parsedField{{Field{DType: dtype}, code[0] == '>'}}, dtype.Size(), nil
}

func (p *descrParser) shape() (shape []int, ok bool) {
	inTuple := p.skip("(")
	for text, more := p.take("0"); more; text, more = p.take("0") {
		n, err := strconv.Atoi(text)
		if err != nil {
			return nil, false
		}
		shape = append(shape, n)
	}
	return shape, !inTuple || p.skip(")")
}

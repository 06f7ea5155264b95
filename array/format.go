package array

import (
	"math"
	"strconv"
	"strings"
)

// An array with more than shortenAbove elements shows only edgeItems at each end of a dimension.
const (
	shortenAbove = 1000
	edgeItems    = 3
	lineWidth    = 100
)

// String prints the elements as numpy does, shortening a large array.
func (a *Array) String() string {
	if a.Record != nil {
		lines := make([]string, len(a.Record.Fields))
		for i, f := range a.Record.Fields {
			lines[i] = f.Name() + ": " + a.Column(i).String()
		}
		return strings.Join(lines, "\n")
	}
	if len(a.Shape) == 0 {
		return a.element(0)
	}
	if a.Len() == 0 {
		return "[]"
	}
	// The first pass finds the width of a column.
	p := printer{a: a}
	p.dimension(0, 0)
	p.out.Reset()
	p.dimension(0, 0)
	return p.out.String()
}

type printer struct {
	a     *Array
	out   strings.Builder
	width int
}

// dimension prints the sub-array whose index in the dimensions before dim, flattened, is outer.
func (p *printer) dimension(dim, outer int) {
	rank := len(p.a.Shape)
	if dim == rank {
		text := p.a.element(outer)
		p.width = max(p.width, len(text))
		p.out.WriteString(strings.Repeat(" ", p.width-len(text)) + text)
		return
	}
	size := p.a.Shape[dim]
	shorten := p.a.Len() > shortenAbove && size > 2*edgeItems
	p.out.WriteByte('[')
	for i, shown := 0, 0; i < size; i, shown = i+1, shown+1 {
		if i > 0 {
			p.separate(dim, shown)
		}
		if shorten && i == edgeItems {
			p.out.WriteString("...")
			i = size - edgeItems - 1
			continue
		}
		p.dimension(dim+1, outer*size+i)
	}
	p.out.WriteByte(']')
}

func (p *printer) separate(dim, shown int) {
	newlines := len(p.a.Shape) - dim - 1
	perLine := max(1, (lineWidth-dim-1)/(p.width+1))
	if newlines == 0 && shown%perLine != 0 {
		p.out.WriteByte(' ')
		return
	}
	p.out.WriteString(strings.Repeat("\n", max(newlines, 1)) + strings.Repeat(" ", dim+1))
}

// element spells element i with the fewest digits that identify it.
func (a *Array) element(i int) string {
	switch {
	case a.DType.IsComplex():
		parts := Array{DType: a.DType.Part(), Data: a.Data}
		return strings.Replace(parts.element(2*i)+"+"+parts.element(2*i+1)+"j", "+-", "-", 1)
	case a.DType == Bool:
		return strconv.FormatBool(a.Bits(i) != 0)
	case a.DType.IsSigned():
		return strconv.FormatInt(a.Int(i), 10)
	case !a.DType.IsFloat():
		return strconv.FormatUint(a.Bits(i), 10)
	}
	v := a.Float(i)
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(v, 'g', -1, 64), "+"))
	}
	// So few digits tell the small floats apart that they would mislead: 448 is not 450.
	if a.DType.IsSmallFloat() {
		return Of([]float32{float32(v)}).element(0)
	}
	for digits := range 17 {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits, 64), 64)
		if a.DType.encodeFloat(short) == a.Bits(i) {
			v = short
			break
		}
	}
	if size := math.Abs(v); size != 0 && (size < 1e-4 || size >= 1e8) {
		return strconv.FormatFloat(v, 'e', -1, 64)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

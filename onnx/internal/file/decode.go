package file

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// Limits on a file. docs/onnx.md states them.
const (
	// MaxDepth bounds the nesting of graphs, and of calls.
	MaxDepth = 64
	// MaxNodes bounds the nodes of a file, and those that its functions expand to.
	MaxNodes = 1 << 20
	// maxEntries bounds names, attributes and the like, each of which takes more memory than its two bytes.
	maxEntries = 8 * MaxNodes
	// MaxRank is that of an argument or result.
	MaxRank = 32
)

type fault string

func fail(format string, args ...any) { panic(fault(fmt.Sprintf(format, args...))) }

// Decode reads a model, whose tensors refer to data.
func Decode(data []byte) (m *Model, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case fault:
			m, err = nil, errors.New(string(r))
		default:
			panic(r)
		}
	}()
	d := decoder{Model: &Model{Opsets: Opsets{}, Functions: map[OpName]*Function{}}}
	for f := range d.fields(data) {
		switch f.number {
		case 7:
			if d.Graph != nil {
				fail("the file has two graphs")
			}
			d.Graph = d.graph(f.bytes())
		case 8:
			d.opset(f.bytes(), d.Opsets)
		case 25:
			d.function(f.bytes())
		}
	}
	if d.Graph == nil || len(d.Opsets) == 0 {
		fail("this is not a whole ONNX model: it lacks a graph or its opsets")
	}
	return d.Model, nil
}

type decoder struct {
	*Model
	depth, entries int
}

// field is one entry of a message. The content of a length-delimited one is without its length.
type field struct {
	number  protowire.Number
	wire    protowire.Type
	content []byte
}

func fields(message []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for rest := message; len(rest) > 0; {
			number, wire, head := protowire.ConsumeTag(rest)
			length := head
			if head >= 0 {
				length = protowire.ConsumeFieldValue(number, wire, rest[head:])
			}
			if length < 0 {
				fail("the file is damaged, cut short or not an ONNX model: %v", protowire.ParseError(length))
			}
			f := field{number, wire, rest[head : head+length : head+length]}
			if rest = rest[head+length:]; wire == protowire.BytesType {
				f.content, _ = protowire.ConsumeBytes(f.content)
			}
			if !yield(f) {
				return
			}
		}
	}
}

// fields counts the entries that it gives.
func (d *decoder) fields(message []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for f := range fields(message) {
			if d.entries++; d.entries > maxEntries {
				fail("the file is over the limit of %d names, attributes and other entries", maxEntries)
			}
			if !yield(f) {
				return
			}
		}
	}
}

// as returns the content of a field that has the wire type of one number, or is a packed list of them.
func (f field) as(wire protowire.Type) []byte {
	if f.wire != wire && f.wire != protowire.BytesType {
		fail("the file is damaged or not an ONNX model: field %d has the wrong type", f.number)
	}
	return f.content
}

func (f field) bytes() []byte { return f.as(protowire.BytesType) }

func (f field) text() string { return string(f.bytes()) }

func (f field) varints() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for rest := f.as(protowire.VarintType); len(rest) > 0; {
			v, n := protowire.ConsumeVarint(rest)
			if n < 0 {
				fail("the file is damaged: %v", protowire.ParseError(n))
			}
			if rest = rest[n:]; !yield(int64(v)) {
				return
			}
		}
	}
}

func (f field) int() (last int64) {
	for last = range f.varints() {
	}
	return last
}

func domain(name string) string {
	if name == "ai.onnx" {
		return ""
	}
	return name
}

func (d *decoder) opset(message []byte, opsets Opsets) {
	name, version := "", 0
	for f := range d.fields(message) {
		switch f.number {
		case 1:
			name = domain(f.text())
		case 2:
			version = int(f.int())
		}
	}
	opsets[name] = version
}

func (d *decoder) graph(message []byte) *Graph {
	if d.depth++; d.depth > MaxDepth {
		fail("graphs are nested over the limit of %d", MaxDepth)
	}
	g := &Graph{}
	for f := range d.fields(message) {
		switch f.number {
		case 1:
			g.Nodes = append(g.Nodes, d.node(f.bytes()))
		case 5:
			g.Initializers = append(g.Initializers, d.tensor(f.bytes()))
		case 11:
			g.Inputs = append(g.Inputs, d.value(f.bytes()))
		case 12:
			g.Outputs = append(g.Outputs, d.value(f.bytes()))
		case 15:
			fail("sparse initializers are not supported")
		}
	}
	d.depth--
	return g
}

func (d *decoder) function(message []byte) {
	var name OpName
	fn := &Function{Opsets: Opsets{}, Defaults: map[string]*Attribute{}}
	for f := range d.fields(message) {
		switch f.number {
		case 1:
			name.Type = f.text()
		case 4:
			fn.Inputs = append(fn.Inputs, Value{Name: f.text()})
		case 5:
			fn.Outputs = append(fn.Outputs, Value{Name: f.text()})
		case 7:
			fn.Nodes = append(fn.Nodes, d.node(f.bytes()))
		case 9:
			d.opset(f.bytes(), fn.Opsets)
		case 10:
			name.Domain = domain(f.text())
		case 11:
			a := d.attribute(f.bytes())
			fn.Defaults[a.Name] = a
		case 13:
			name.Overload = f.text()
		}
	}
	if d.Functions[name] != nil {
		fail("the function %s is defined twice", name)
	}
	d.Functions[name] = fn
}

func (d *decoder) node(message []byte) *Node {
	n := &Node{Line: len(d.nodes) + 2}
	if d.nodes = append(d.nodes, n); len(d.nodes) > MaxNodes {
		fail("the file is over the limit of %d nodes", MaxNodes)
	}
	for f := range d.fields(message) {
		switch f.number {
		case 1:
			n.Inputs = append(n.Inputs, f.text())
		case 2:
			n.Outputs = append(n.Outputs, f.text())
		case 3:
			n.Name = f.text()
		case 4:
			n.Op.Type = f.text()
		case 5:
			n.Attributes = append(n.Attributes, d.attribute(f.bytes()))
		case 7:
			n.Op.Domain = domain(f.text())
		case 8:
			n.Op.Overload = f.text()
		}
	}
	if n.Op.Type == "" {
		fail("the file is damaged: a node names no op")
	}
	return n
}

func (d *decoder) attribute(message []byte) *Attribute {
	a := &Attribute{}
	for f := range d.fields(message) {
		switch f.number {
		case 1:
			a.Name = f.text()
		case 2, 7:
			for rest := f.as(protowire.Fixed32Type); len(rest) >= 4; rest = rest[4:] {
				a.Floats = append(a.Floats, float64(math.Float32frombits(binary.LittleEndian.Uint32(rest))))
			}
		case 3, 8:
			for v := range f.varints() {
				a.Ints = append(a.Ints, v)
			}
		case 4, 9:
			a.Strings = append(a.Strings, f.text())
		case 5:
			a.Tensor = d.tensor(f.bytes())
		case 6:
			a.Graph = d.graph(f.bytes())
		case 20:
			a.Kind = Kind(f.int())
		case 21:
			a.Ref = f.text()
		}
	}
	if a.Name == "" {
		fail("the file is damaged: an attribute has no name")
	}
	return a
}

// nested returns the message at the end of a path of field numbers.
func (d *decoder) nested(message []byte, path ...protowire.Number) (inner []byte, found bool) {
	if len(path) == 0 {
		return message, true
	}
	for f := range d.fields(message) {
		if f.number == path[0] {
			inner, found = d.nested(f.bytes(), path[1:]...)
		}
	}
	return inner, found
}

func (d *decoder) value(message []byte) (v Value) {
	name, _ := d.nested(message, 1)
	if v.Name = string(name); v.Name == "" {
		fail("the file is damaged: an input or output has no name")
	}
	tensor, _ := d.nested(message, 2, 1)
	for f := range d.fields(tensor) {
		if f.number == 1 {
			v.Type = Type(f.int())
		}
	}
	var shape []byte
	shape, v.Ranked = d.nested(tensor, 2)
	for axis := range d.fields(shape) {
		dim := Dim{Size: -1}
		for f := range d.fields(axis.bytes()) {
			switch {
			case f.number == 1:
				dim.Size = f.int()
			case f.number == 2 && f.text() != "?":
				dim.Name = f.text()
			}
		}
		if v.Dims = append(v.Dims, dim); len(v.Dims) > MaxRank {
			fail("%.200q has more than %d axes", v.Name, MaxRank)
		}
	}
	return v
}

// Package file reads an ONNX file. It walks the wire format itself, since a generated decoder would copy every weight.
package file

import (
	"fmt"
	"maps"
	"strings"
)

// Model is the part of a ModelProto that bears on its results.
type Model struct {
	Graph     *Graph
	Opsets    Opsets
	Functions map[OpName]*Function
	// nodes holds those of all graphs and functions, in the order of their lines.
	nodes   []*Node
	tensors []*Tensor
}

// Opsets has the version of each domain. ONNX's own is "".
type Opsets map[string]int

// OpName names an op or a function.
type OpName struct{ Domain, Type, Overload string }

func (o OpName) String() string {
	if o.Domain == "" {
		return Printable(o.Type)
	}
	return Printable(o.Domain + "." + o.Type)
}

// Graph is a list of nodes, each after those whose outputs it reads.
type Graph struct {
	Nodes           []*Node
	Initializers    []*Tensor
	Inputs, Outputs []Value
}

// Function is a graph that nodes call by its name.
type Function struct {
	Graph
	Opsets   Opsets
	Defaults map[string]*Attribute
}

// Node is one use of an op. An input or output that is left out has the name "".
type Node struct {
	Op              OpName
	Name            string
	Inputs, Outputs []string
	Attributes      []*Attribute
	// Line is its line in the model's listing.
	Line int
}

// Label names the node for an error. Many exporters name only the outputs.
func (n *Node) Label() string {
	if n.Name == "" && len(n.Outputs) > 0 {
		return fmt.Sprintf("%s node that gives %.200q", n.Op, n.Outputs[0])
	}
	return fmt.Sprintf("%s node %.200q", n.Op, n.Name)
}

// Kind is the type of an attribute, by ONNX's numbers.
type Kind int

// The kinds of attribute that ops here take.
const (
	KindFloat Kind = iota + 1
	KindInt
	KindString
	KindTensor
	KindGraph
	KindFloats
	KindInts
	KindStrings
)

// Attribute holds a single value as a list of one.
type Attribute struct {
	Name string
	// Ref names the attribute of the calling node that this one stands for.
	Ref     string
	Kind    Kind
	Floats  []float64
	Ints    []int64
	Strings []string
	Tensor  *Tensor
	Graph   *Graph
}

// Value is an input or output of a graph.
type Value struct {
	Name string
	// Type is 0 for what is not a tensor.
	Type   Type
	Ranked bool
	Dims   []Dim
}

// Dim is a size, or with a negative one an open size, which may have a name.
type Dim struct {
	Size int64
	Name string
}

// Listing returns a text with one line for each node.
func (m *Model) Listing() string {
	var s strings.Builder
	s.WriteString("graph\n")
	for _, n := range m.nodes {
		fmt.Fprintf(&s, "%s = %s(%s)", Printable(strings.Join(n.Outputs, ", ")), n.Op, Printable(strings.Join(n.Inputs, ", ")))
		if n.Name != "" {
			s.WriteString("  // " + Printable(n.Name))
		}
		s.WriteByte('\n')
	}
	return s.String()
}

// Printable returns a name from a file, shortened and with control characters escaped.
func Printable(name string) string {
	quoted := fmt.Sprintf("%.400q", name)
	return quoted[1 : len(quoted)-1]
}

// With returns the opsets of a function that has some of its own.
func (o Opsets) With(own Opsets) Opsets {
	merged := maps.Clone(o)
	maps.Copy(merged, own)
	return merged
}

package ops

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/onnx/internal/calc"
	"github.com/spvgen/spvgen/onnx/internal/file"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

// node is one use of an op. It notes what the op reads, so that an attribute or input which it would ignore is refused.
type node struct {
	*scope
	source          *file.Node
	opset           int
	inputs, outputs []tensor
	attrs           map[string]*file.Attribute
	readInputs      []bool
	readAttrs       map[string]bool
}

func (s *scope) newNode(source *file.Node) *node {
	n := &node{
		scope: s, source: source, opset: s.opsets[""], outputs: make([]tensor, len(source.Outputs)),
		attrs: map[string]*file.Attribute{}, readInputs: make([]bool, len(source.Inputs)), readAttrs: map[string]bool{},
	}
	for _, name := range source.Inputs {
		n.inputs = append(n.inputs, s.lookUp(name))
	}
	for _, a := range source.Attributes {
		if a.Ref == "" {
			n.attrs[a.Name] = a
		} else if given := s.attributes[a.Ref]; given != nil {
			calc.Check(given.Graph == nil, "a graph as the attribute of a function is not supported")
			n.attrs[a.Name] = given
		}
	}
	return n
}

func (n *node) run(op op) {
	if first := op(n); first != nil {
		n.set(0, first)
	}
	known := true
	for i, x := range n.inputs {
		calc.Check(x == nil || n.readInputs[i], "its input %d is not supported", i)
		known = known && (x == nil || x.Known())
	}
	for _, a := range n.source.Attributes {
		calc.Check(n.attrs[a.Name] == nil || n.readAttrs[a.Name], "its attribute %.200q is not supported", a.Name)
	}
	for i, x := range n.outputs {
		if x == nil || !known {
			continue
		}
		if n.outputs[i] = x.Fold(); n.notes[x].packed > 0 {
			n.notes[n.outputs[i]] = n.notes[x]
		}
	}
}

func (n *node) set(i int, x tensor) {
	if i < len(n.outputs) {
		n.outputs[i] = x
	}
}

func (n *node) wants(i int) bool { return i < len(n.outputs) && n.source.Outputs[i] != "" }

// raw returns an input of any kind, or nil if it is left out.
func (n *node) raw(i int) tensor {
	if i >= len(n.inputs) {
		return nil
	}
	n.readInputs[i] = true
	return n.inputs[i]
}

// opt returns an input, or nil if it is left out.
func (n *node) opt(i int) tensor {
	x := n.raw(i)
	calc.Check(!n.notes[x].isSequence, "its input %d must be a tensor, not a sequence", i)
	calc.Check(n.notes[x].packed == 0, "its input %d has elements of less than a byte, which it does not take", i)
	return x
}

func (n *node) in(i int) tensor {
	x := n.opt(i)
	calc.Check(x != nil, "it lacks input %d", i)
	return x
}

// floats returns an input that must hold floats, and have at least the given number of axes.
func (n *node) floats(i, leastRank int) tensor {
	x := n.ranked(i, leastRank)
	calc.Check(x.Type.IsFloat(), "its input %d must hold floats, and is %v", i, x)
	return x
}

func (n *node) ranked(i, leastRank int) tensor {
	x := n.in(i)
	calc.Check(x.Rank() >= leastRank, "its input %d must have at least %d axes, and is %v", i, leastRank, x)
	return x
}

// from returns the inputs from one on, of which there must be at least the given number.
func (n *node) from(first, least int) (xs []tensor) {
	for i := first; i < max(len(n.inputs), first+least); i++ {
		xs = append(xs, n.in(i))
	}
	return xs
}

func (n *node) has(name string) bool { return n.attrs[name] != nil }

// attr returns an attribute, or an empty one.
func (n *node) attr(name string, kind file.Kind) *file.Attribute {
	a := n.attrs[name]
	if a == nil {
		return &file.Attribute{}
	}
	calc.Check(a.Kind == kind, "its attribute %s has the wrong type", name)
	n.readAttrs[name] = true
	return a
}

// single returns the value of an attribute. A writer may leave out a zero.
func single[T any](n *node, name string, values []T, otherwise T) (value T) {
	switch {
	case !n.has(name):
		return otherwise
	case len(values) > 0:
		return values[len(values)-1]
	}
	return value
}

func (n *node) float(name string, otherwise float64) float64 {
	return single(n, name, n.attr(name, file.KindFloat).Floats, otherwise)
}

// small narrows a number that counts axes or elements.
func small(what string, v int64) int {
	calc.Check(v >= -math.MaxInt32 && v <= math.MaxInt32, "its %s, %d, is out of range", what, v)
	return int(v)
}

func (n *node) int(name string, otherwise int) int {
	return small(name, single(n, name, n.attr(name, file.KindInt).Ints, int64(otherwise)))
}

func (n *node) flag(name string, otherwise bool) bool {
	if !n.has(name) {
		return otherwise
	}
	return n.int(name, 0) != 0
}

// count returns an attribute that must be positive. It is required if otherwise is 0.
func (n *node) count(name string, otherwise int) int {
	v := n.int(name, otherwise)
	calc.Check(v > 0, "it needs a positive %s", name)
	return v
}

// only refuses all values of an attribute but its default.
func (n *node) only(name string, value int) {
	calc.Check(n.int(name, value) == value, "only the value %d of %s is supported", value, name)
}

// choice returns an attribute that is one of some words. The first is the default.
func (n *node) choice(name string, words ...string) string {
	word := single(n, name, n.attr(name, file.KindString).Strings, words[0])
	calc.Check(slices.Contains(words, word), "the %s %.200q is not supported", name, word)
	return word
}

func (n *node) ints(name string) []int64 { return n.attr(name, file.KindInts).Ints }

// each returns an attribute that has count values, none below least, which is also the default.
func (n *node) each(name string, count, least int) []int {
	values := slices.Repeat([]int{least}, count)
	given := n.ints(name)
	calc.Check(len(given) == 0 || len(given) == count, "its %s has %d values, not %d", name, len(given), count)
	for i, v := range given {
		values[i] = small(name, v)
		calc.Check(values[i] >= least, "its %s must be at least %d", name, least)
	}
	return values
}

// dtype returns an attribute that names an element type.
func (n *node) dtype(name string, otherwise array.DType) array.DType {
	t := file.Type(n.int(name, 0))
	if t == 0 {
		calc.Check(otherwise != 0, "it lacks the attribute %s", name)
		return otherwise
	}
	dtype, packed := t.DType()
	calc.Check(dtype != 0 && packed == 0 && !dtype.IsSmallFloat(), "the type %s is not supported as its result", t)
	return dtype
}

// list returns what older opsets have as an attribute and later ones as an input. It is nil if there is neither.
func (n *node) list(name string, input int) tensor {
	if !n.has(name) {
		return n.opt(input)
	}
	values := n.ints(name)
	return n.Constant(array.Of(values, len(values)))
}

func (n *node) neededList(name string, input int) tensor {
	x := n.list(name, input)
	calc.Check(x != nil, "it lacks its %s", name)
	return x
}

// axisOf counts a negative axis from the last.
func axisOf(axis int64, rank int) int {
	calc.Check(axis >= -int64(rank) && axis < int64(rank), "there is no axis %d among %d", axis, rank)
	return (int(axis) + rank) % rank
}

func (n *node) axis(name string, otherwise int, x tensor) int {
	return axisOf(int64(n.int(name, otherwise)), x.Rank())
}

// axesOf returns the different axes that a list holds. It is nil for a list that is empty or nil.
func axesOf(list tensor, rank int) (axes []int) {
	if list == nil {
		return nil
	}
	for _, given := range list.Ints("axes") {
		axis := axisOf(given, rank)
		calc.Check(!slices.Contains(axes, axis), "it names axis %d twice", axis)
		axes = append(axes, axis)
	}
	return axes
}

func axesOrAll(list tensor, rank int) []int {
	if axes := axesOf(list, rank); axes != nil {
		return axes
	}
	return calc.Span(0, rank)
}

// sizesOf returns a list that must have count elements.
func sizesOf(list tensor, count int) shape { return list.Reshape(size.Of(count)).Sizes() }

var zero, one = size.Of(0), size.Of(1)

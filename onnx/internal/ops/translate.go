// Package ops turns the nodes of an ONNX graph into linalg. Each op is a row in the table of its family.
package ops

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/onnx/internal/calc"
	"github.com/spvgen/spvgen/onnx/internal/file"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

type (
	tensor = *calc.Tensor
	scalar = calc.Scalar
	point  = *calc.Point
	shape  = calc.Shape
)

// An op returns its first output, and gives any others to [node.set].
type op func(n *node) tensor

// A table has ops by name. That of another domain than ONNX's starts with the domain and a dot.
type table map[string]op

const (
	microsoft = "com.microsoft."
	// Opset is the latest version of ONNX's ops whose meaning is known here.
	Opset = 28
)

var all = table{}

func init() {
	for _, t := range []table{
		elementwiseOps, reductionOps, shapeOps, indexOps, productOps, windowOps, resizeOps, normOps, quantizedOps,
		attentionOps, recurrentOps, controlOps, sequenceOps, signalOps, detectionOps, randomOps,
	} {
		maps.Copy(all, t)
	}
}

// since has the ops whose first versions meant something else, with no attribute to show it.
var since = map[string]int{"BatchNormalization": 7, "Dropout": 7, "PRelu": 7, "Scan": 9, "Upsample": 7, "Tile": 6, "Selu": 6, "GRU": 7, "RNN": 7}

// Names returns those of all ops, in order.
func Names() []string { return slices.Sorted(maps.Keys(all)) }

// Input is an argument, with what is fixed of it.
type Input struct {
	file.Value
	// Known is its value, or nil.
	Known *array.Array
}

// Translate returns the module of a model. An op's line is that of its node in the model's listing.
func Translate(path string, m *file.Model, inputs []Input) (module *ir.Op, err error) {
	if err := survey(path, m); err != nil {
		return nil, err
	}
	t := &translator{Graph: calc.New(ir.At(path, 1)), path: path, model: m, notes: map[tensor]note{}}
	defer pass.Recover("onnx", &err)
	defer func() {
		switch r := recover().(type) {
		case nil:
		case calc.Failure:
			err = errors.New(path + ": " + t.Label + ": " + string(r))
		default:
			panic(r)
		}
	}()
	top := &scope{translator: t, opsets: m.Opsets}
	t.Label = "the graph"
	calc.Check(len(m.Graph.Outputs) > 0, "it has no outputs")
	args := top.arguments(inputs)
	results := top.graph(m.Graph, args)
	t.At(ir.At(path, 1), "the graph")
	for i, x := range results {
		calc.Check(t.notes[x].packed == 0, "the output %.200q has elements of less than a byte", m.Graph.Outputs[i].Name)
	}
	if module, err = t.Finish(t.tensors(results)); err != nil {
		return nil, err
	}
	return module, nil
}

type translator struct {
	*calc.Graph
	path  string
	model *file.Model
	notes map[tensor]note
	// work counts the nodes so far. The body of a loop may be translated several times.
	work int
}

// note is what is known of a tensor besides its elements.
type note struct {
	// packed is the width of integers of less than a byte, which are held in one.
	packed int
	// float has the same values in f32.
	float tensor
	// nans, broadcast, is NaN just where the tensor is.
	nans tensor
	// A sequence is a tensor that only stands for its items.
	isSequence bool
	items      []tensor
}

func (t *translator) tensors(values []tensor) []tensor {
	for _, x := range values {
		calc.Check(!t.notes[x].isSequence, "a sequence cannot be a result, or pass through control flow")
	}
	return values
}

// scope has the names of one graph or function.
type scope struct {
	*translator
	outer  *scope
	values map[string]tensor
	opsets file.Opsets
	// attributes are those of the node that called the function.
	attributes map[string]*file.Attribute
}

func (s *scope) arguments(inputs []Input) []tensor {
	args, named := make([]tensor, len(inputs)), map[string]size.Size{}
	for i, in := range inputs {
		s.Label = fmt.Sprintf("input %.200q", in.Name)
		dtype, packed := in.Type.DType()
		calc.Check(dtype != 0 && packed == 0, "its type, %s, is not supported", in.Type)
		calc.Check(in.Ranked, "the model does not say how many axes it has; give its shape")
		dims, names := make([]int64, len(in.Dims)), make([]string, len(in.Dims))
		for axis, d := range in.Dims {
			dims[axis], names[axis] = d.Size, file.Printable(d.Name)
		}
		x := s.Input(in.Name, dtype, dims, names, in.Known)
		shared := slices.Clone(x.Shape)
		for axis, d := range in.Dims {
			if first, ok := named[d.Name]; ok && d.Size < 0 {
				s.Require(first.Equal(shared[axis]), "axis %d differs in size from another that is named %s", axis, names[axis])
				shared[axis] = first
			} else if d.Name != "" && d.Size < 0 {
				named[d.Name] = shared[axis]
			}
		}
		args[i] = x.As(shared...)
	}
	s.Label = "the graph"
	return args
}

// Arguments returns the inputs of a graph that no initializer fills.
func Arguments(g *file.Graph) []file.Value {
	filled := map[string]bool{}
	for _, t := range g.Initializers {
		filled[t.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(g.Inputs), func(v file.Value) bool { return filled[v.Name] })
}

// graph translates a graph that sees the names of s. An argument or a result that is left out is nil.
func (s *scope) graph(g *file.Graph, args []tensor) []tensor {
	inner := &scope{s.translator, s, map[string]tensor{}, s.opsets, s.attributes}
	label, inputs := s.Label, Arguments(g)
	calc.Check(len(args) == len(inputs), "it gives %d values to a graph that takes %d", len(args), len(inputs))
	for _, t := range g.Initializers {
		inner.values[t.Name] = s.constant(t)
	}
	for i, v := range inputs {
		inner.values[v.Name] = args[i]
	}
	for _, n := range g.Nodes {
		inner.node(n)
	}
	s.Label = label
	results := make([]tensor, len(g.Outputs))
	for i, v := range g.Outputs {
		results[i] = inner.lookUp(v.Name)
		calc.Check(results[i] != nil, "the output %.200q has no value", v.Name)
	}
	return results
}

func (s *scope) lookUp(name string) tensor {
	for in := s; in != nil; in = in.outer {
		if x, ok := in.values[name]; ok {
			return x
		}
	}
	calc.Check(name == "", "nothing before it gives the value %.200q", name)
	return nil
}

func (s *scope) constant(t *file.Tensor) tensor {
	dtype, packed := t.Type.DType()
	calc.Check(dtype != 0, "the type of the tensor %.200q, %s, is not supported", t.Name, t.Type)
	if packed == 0 {
		return s.Constant(&array.Array{DType: dtype, Shape: t.Shape, Data: t.Data})
	}
	bytes := s.Constant(&array.Array{DType: dtype, Shape: []int{len(t.Data)}, Data: t.Data})
	dims := calc.Dims(t.Shape...)
	x := unpack(bytes, packed).Join(0).Slice(0, size.Of(0), size.Product(dims)).Reshape(dims...).Fold()
	s.notes[x] = note{packed: packed}
	return x
}

func (s *scope) node(source *file.Node) {
	s.At(ir.At(s.path, source.Line), source.Label())
	s.work++
	calc.Check(s.work <= file.MaxNodes, "the model's loops take it over the limit of %d nodes", file.MaxNodes)
	n := s.newNode(source)
	if fn := s.model.Functions[source.Op]; fn != nil && !isKnown(source.Op) {
		n.call(fn)
	} else {
		n.run(all[source.Op.String()])
	}
	for i, name := range source.Outputs {
		if name != "" {
			calc.Check(n.outputs[i] != nil, "its output %d is not supported", i)
			s.values[name] = n.outputs[i]
		}
	}
}

func isKnown(name file.OpName) bool { return name.Overload == "" && all[name.String()] != nil }

// call expands a function.
func (n *node) call(fn *file.Function) {
	calc.Check(len(n.inputs) <= len(fn.Inputs), "it has %d inputs, and the function takes %d", len(n.inputs), len(fn.Inputs))
	body := &scope{translator: n.translator, opsets: n.model.Opsets.With(fn.Opsets), attributes: maps.Clone(fn.Defaults)}
	maps.Copy(body.attributes, n.attrs)
	for i, x := range body.graph(&fn.Graph, append(n.inputs, make([]tensor, len(fn.Inputs)-len(n.inputs))...)) {
		n.set(i, x)
	}
}

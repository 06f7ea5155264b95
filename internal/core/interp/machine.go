package interp

import (
	"context"
	"io"
	"maps"

	"github.com/spvgen/spvgen/internal/core/sum"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// cell holds a value: the bits of a scalar, or the view of a tensor, memref or vector.
type cell struct {
	bits uint64
	// high has the imaginary part of a complex<f64>. A narrower one is all in bits.
	high uint64
	view *view
}

func (c *cell) index() int64 { return int64(c.bits) }

// step runs one op. It reports a fault of the program by a panic with an *ir.Error.
type step func()

// handler compiles one op. It returns nil if there is nothing to do at run time.
type handler func(m *machine, op *ir.Op) step

// handlers has the ops that are neither terminators, nor structured, nor defined by their Eval.
var handlers = map[*ir.OpDef]handler{}

func register(table map[*ir.OpDef]handler) { maps.Copy(handlers, table) }

// machine is the state of one run. No function is active twice, so each value needs only one cell.
type machine struct {
	ctx       context.Context
	out       io.Writer
	values    map[*ir.Value]*cell
	functions map[*ir.Op]*function
	globals   map[*ir.Op]*cell
	ticks     uint
	// sums has the ops that add in f32 though their type is narrower.
	sums map[*ir.Op]*sum.Sum
	// invocation is nil outside a kernel.
	invocation *invocation
	// accelerator is the device of OpenACC.
	accelerator accelerator
}

func (m *machine) cell(v *ir.Value) *cell {
	if m.values[v] == nil {
		m.values[v] = &cell{}
	}
	return m.values[v]
}

func (m *machine) cells(values []*ir.Value) []*cell {
	cells := make([]*cell, len(values))
	for i, v := range values {
		cells[i] = m.cell(v)
	}
	return cells
}

// tick is called on each trip of the loop op, so that a run can be cancelled.
func (m *machine) tick(op *ir.Op) {
	if m.ticks++; m.ticks%1024 == 0 && m.ctx.Err() != nil {
		panic(op.Errorf("was interrupted"))
	}
}

// block is a compiled block, less its terminator.
type block struct {
	args, yields []*cell
	steps        []step
}

func (b *block) run() {
	for _, s := range b.steps {
		s()
	}
}

func (m *machine) block(source *ir.Block) *block {
	b := &block{args: m.cells(source.Args()), yields: m.cells(source.Last().Args())}
	b.steps = m.share(nil, source.Args())
	for op := source.First(); op != source.Last(); op = op.Next() {
		if s := m.compile(op); s != nil {
			b.steps = append(b.steps, s)
		}
		b.steps = m.share(b.steps, op.Results())
	}
	return b
}

func (m *machine) compile(op *ir.Op) step {
	if s := m.sums[op]; s != nil {
		return m.addTerm(op, s)
	}
	if h := handlers[op.Def]; h != nil {
		return h(m, op)
	}
	if op.Has(ir.ConstantLike) {
		*m.cell(op.Result(0)) = constant(op, op.Attr("value"))
		return nil
	}
	if op.Def.Eval != nil {
		return m.elementwise(op)
	}
	if op.Def.Dialect() == "acc" {
		return m.accOp(op)
	}
	if s, ok := linalg.AsStructured(op); ok {
		return m.structured(s)
	}
	panic(op.Errorf("is not supported by the interpreter"))
}

// share adds steps that protect the tensors among values from being updated in place while they are still needed.
func (m *machine) share(steps []step, values []*ir.Value) []step {
	for _, v := range values {
		if c := m.cell(v); v.Type().IsTensor() && !handedOn(v) {
			steps = append(steps, func() { c.view.shared = true })
		}
	}
	return steps
}

// handedOn reports whether at most one use of v can keep or change its buffer, and that runs once and last.
func handedOn(v *ir.Value) bool {
	var taker *ir.Op
	for use := range v.Uses() {
		if !use.Op.Is(tensor.Extract, tensor.ExtractSlice, tensor.Dim) {
			if taker != nil || use.Op.Block() != v.Block() {
				return false
			}
			taker = use.Op
		}
	}
	for use := range v.Uses() {
		if taker != nil && use.Op != taker {
			if reader := v.Block().Ancestor(use.Op); reader == nil || !reader.Before(taker) {
				return false
			}
		}
	}
	return true
}

// assign returns the step that copies all of from to the cells of to at once.
func assign(to, from []*cell) step {
	if len(to) == 1 {
		return func() { *to[0] = *from[0] }
	}
	held := make([]cell, len(to))
	return func() {
		for i := range held {
			held[i] = *from[i]
		}
		for i, c := range to {
			*c = held[i]
		}
	}
}

// indices returns a function that reads the cells of values into one slice, which each call reuses.
func (m *machine) indices(values []*ir.Value) func() []int64 {
	cells, list := m.cells(values), make([]int64, len(values))
	return func() []int64 {
		for i, c := range cells {
			list[i] = c.index()
		}
		return list
	}
}

// mixed returns a function that gives the entries of list in a new slice.
func (m *machine) mixed(list []shaped.Mixed) func() []int64 {
	cells := make([]*cell, len(list))
	for i, entry := range list {
		if cells[i] = (&cell{bits: uint64(entry.Static)}); entry.Value != nil {
			cells[i] = m.cell(entry.Value)
		}
	}
	return func() []int64 {
		values := make([]int64, len(cells))
		for i, c := range cells {
			values[i] = c.index()
		}
		return values
	}
}

// produce returns the step that sets op's only result to what f returns.
func (m *machine) produce(op *ir.Op, f func() *view) step {
	result := m.cell(op.Result(0))
	return func() { result.view = f() }
}

func constant(op *ir.Op, value ir.Attr) cell {
	switch a := value.(type) {
	case ir.ScalarAttr:
		return cell{bits: a.Bits}
	case *ir.DenseAttr:
		if a.Resource != "" && a.Data == nil {
			panic(op.Errorf("needs the resource %s, which the file lacks", a.Resource))
		}
		v := allocate(op, a.Type.Elem(), a.Type.Shape())
		for at := 0; at < len(v.data); {
			at += copy(v.data[at:], a.Data) // a splat has one element
		}
		v.shared = true
		return cell{view: v}
	}
	panic(op.Errorf("has a value that the interpreter does not support"))
}

// elementwise compiles an op by its Eval. A scalar operand stands for each element.
func (m *machine) elementwise(op *ir.Op) step {
	args := [3]*cell{{}, {}, {}}
	copy(args[:], m.cells(op.Args()))
	all := &block{}
	for i, result := range op.Results() {
		f, r := op.Def.Eval(op, i), m.cell(result)
		if f == nil {
			panic(op.Errorf("has a type that the interpreter does not support"))
		}
		x, y, z := args[0], args[1], args[2]
		s := func() { r.bits = f(x.bits, y.bits, z.bits) }
		if t := result.Type(); t.IsShaped() {
			s = func() { r.view = mapElements(op, t.Elem(), f, args) }
		}
		all.steps = append(all.steps, s)
	}
	if len(all.steps) == 1 {
		return all.steps[0]
	}
	return all.run
}

func mapElements(op *ir.Op, elem *ir.Type, f ir.ScalarFunc, args [3]*cell) *view {
	var result *view
	var views [3]*view
	var bits [3]uint64
	for i, c := range args {
		if bits[i] = c.bits; c.view == nil {
			continue
		}
		if views[i] = c.view.dense(op); result == nil {
			result = allocate(op, elem, c.view.sizes)
		}
		sameSizes(op, result.sizes, c.view.sizes)
	}
	for place := range result.count() {
		for i, v := range views {
			if v != nil {
				bits[i] = v.get(place)
			}
		}
		result.set(place, f(bits[0], bits[1], bits[2]))
	}
	return result
}

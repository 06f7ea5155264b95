package limits

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

const (
	// finished is the position of an invocation that has nothing left to do.
	finished = 1 << 30
	// header is the words of the state buffer that all invocations have in common.
	header = 2
	// maxStateWords bounds the buffer that stopped invocations are saved in.
	maxStateWords = 4 << 20
	// maxUnrolled is the longest array that is saved without a loop.
	maxUnrolled = 16
)

// store writes a scalar or a vector to a variable, and returns the last op that it builds.
func store(m launch.Math, v, variable *ir.Value) (last *ir.Op) {
	if !v.Type().IsVector() {
		return memref.NewStore(m.Builder, v, variable, m.Const(0))
	}
	for i := range v.Type().NumElements() {
		last = memref.NewStore(m.Builder, vector.NewExtract(m.Builder, v, int(i)), variable, m.Const(i))
	}
	return last
}

// load reads a scalar or a vector of type t from a variable.
func load(m launch.Math, variable *ir.Value, t *ir.Type) *ir.Value {
	elements := make([]*ir.Value, t.NumElements())
	for i := range elements {
		elements[i] = memref.NewLoad(m.Builder, variable, m.Const(int64(i)))
	}
	if t.IsVector() {
		return vector.NewFromElements(m.Builder, elements...)
	}
	return elements[0]
}

// slotsOf returns the number of elements of an array that one invocation saves.
func (r *resumer) slotsOf(array *ir.Value) int64 {
	n := array.Type().NumElements()
	if gpu.IsShared(array.Type()) {
		return (n + r.Invocations() - 1) / r.Invocations()
	}
	return n
}

// relaunch adds the saving and restoring of state to the kernel, whose own work follows the op entry,
// and the loops around it on the host:
//
//	for each slice of the grid that the state buffer has room for {
//	  do { state[0] = 0; launch } while state[0] != 0
//	}
//
// After that flag and a word for the start, the buffer holds for each invocation its position and then its arrays.
//
// llvmpipe also runs the unused lanes of a subgroup, which load zeros, and charges their trips to the others.
// So every position comes from a load, and is saved xor finished: zero then means that there is nothing to do.
func (r *resumer) relaunch(entry *ir.Op) {
	r.arrays = slices.DeleteFunc(r.arrays, func(v *ir.Value) bool { return v == r.at || v == r.fuel })
	words := int64(1)
	for _, array := range r.arrays {
		words += r.slotsOf(array) * wordsOf(array.Type().Elem())
	}
	host, total := r.Host(), count(r.Launch, r.Grid())
	zero, one := host.Const(0), host.Const(1)
	perGroup := words * r.Invocations()
	room := min(maxStateWords, r.target.MaxBindingBytes/8)
	slice := host.Const(min(max(room/perGroup, 1), int64(r.target.MaxWorkgroupCount[0])))
	state := host.Alloc(ir.I32, host.Add(host.Mul(host.Min(total, slice), host.Const(perGroup)), host.Const(header)))
	memref.NewStore(host.Builder, arith.Int(host.Builder, ir.I32, finished), state, one)

	var fresh *ir.Value
	launchInSlices(r.Launch, total, slice, func(b *ir.Builder) {
		scf.NewWhile(b, []*ir.Value{one}, func(b *ir.Builder, args []*ir.Value) (*ir.Value, []*ir.Value) {
			fresh = args[0]
			memref.NewStore(b, arith.Zero(b, ir.I32), state, zero)
			b.Insert(r.Op)
			return arith.Compare(b, arith.NE, memref.NewLoad(b, state, zero), arith.Zero(b, ir.I32)), nil
		}, func(*ir.Builder, []*ir.Value) []*ir.Value { return []*ir.Value{zero} })
	})

	m := launch.Math{Builder: ir.After(entry)}
	base := m.Add(m.Mul(invocationNumber(m, r.Launch), m.Const(words)), m.Const(header))
	saved := loadWords(m, state, arith.Choose(m.Builder, arith.Compare(m.Builder, arith.EQ, fresh, one), one, base), ir.Index)
	store(m, arith.Binary(m.Builder, arith.XOrI, saved, m.Const(finished)), r.at)
	// An array is saved whole, also before the kernel has written all of it.
	starts := launch.If(m.Builder, r.position(m, arith.EQ, 0))
	r.eachSlot(starts, base, func(m launch.Math, array, index, _ *ir.Value) {
		memref.NewStore(m.Builder, arith.Zero(m.Builder, array.Type().Elem()), array, index)
	})
	r.share(starts)
	resumes := arith.Binary(m.Builder, arith.AndI, r.position(m, arith.NE, 0), r.position(m, arith.NE, finished))
	m = launch.If(m.Builder, resumes)
	r.eachSlot(m, base, func(m launch.Math, array, index, word *ir.Value) {
		memref.NewStore(m.Builder, loadWords(m, state, word, array.Type().Elem()), array, index)
	})
	r.share(m)

	m = r.End()
	stopped := r.position(m, arith.SLT, 0)
	storeWords(m, arith.Choose(m.Builder, stopped, m.Sub(m.Const(finished), load(m, r.at, ir.Index)), zero), state, base)
	m = launch.If(m.Builder, stopped)
	memref.NewAtomicRMW(m.Builder, "ori", arith.Int(m.Builder, ir.I32, 1), state, zero)
	r.share(m)
	r.eachSlot(m, base, func(m launch.Math, array, index, word *ir.Value) {
		storeWords(m, memref.NewLoad(m.Builder, array, index), state, word)
	})
}

// share makes what invocations have written to workgroup memory visible to the others.
func (r *resumer) share(m launch.Math) {
	if slices.ContainsFunc(r.arrays, func(v *ir.Value) bool { return gpu.IsShared(v.Type()) }) {
		m.New(gpu.Barrier, nil)
	}
}

// eachSlot builds visit for each element that an invocation saves, with its place in the state buffer.
// The invocation's position is at base.
func (r *resumer) eachSlot(m launch.Math, base *ir.Value, visit func(m launch.Math, array, index, word *ir.Value)) {
	offset := int64(1)
	for _, array := range r.arrays {
		t := array.Type()
		flat, slots, width := m.Flat(array), r.slotsOf(array), wordsOf(t.Elem())
		slot := func(m launch.Math, i *ir.Value) {
			word := m.Add(base, m.Add(m.Mul(i, m.Const(width)), m.Const(offset)))
			if gpu.IsShared(t) {
				i = m.Add(m.Mul(i, m.Const(r.Invocations())), m.Linear(r.ThreadIDs(), r.Threads()))
				m = launch.If(m.Builder, arith.Compare(m.Builder, arith.ULT, i, m.Const(t.NumElements())))
			}
			visit(m, flat, i, word)
		}
		if slots > maxUnrolled {
			slot(launch.For(m.Builder, m.Const(0), m.Const(slots), m.Const(1)))
		} else {
			for i := range slots {
				slot(m, m.Const(i))
			}
		}
		offset += slots * width
	}
}

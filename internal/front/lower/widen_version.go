package lower

import (
	"maps"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

const (
	// A version that needs its parameters to have under fewestBits would seldom run.
	fewestBits, mostBits = 10, 31
	// maxRelaxed bounds the parameters of a kernel that get a width of their own, each of which costs a few analyses.
	maxRelaxed = 24
)

// NarrowAttr marks the scf.if that chooses between the two versions of a kernel.
const NarrowAttr = "spvgen.narrow"

// parameters tells the integers that follow from arguments, sizes and loop counters, with nothing read from memory.
type parameters map[*ir.Value]bool

func (p parameters) has(v *ir.Value) bool {
	known, seen := p[v]
	if seen {
		return known
	}
	switch op, owner := v.Op(), v.Block().Parent(); {
	case !v.Type().IsIntOrIndex() || v.Type().Width() > 64:
	case op == nil:
		known = owner.Is(funcs.Func) || owner.Is(scf.For) && v.Index() == 0
	case op.Def.Dialect() == "arith":
		known = !slices.ContainsFunc(op.Args(), func(arg *ir.Value) bool { return !p.has(arg) })
	default:
		known = op.Is(memref.Dim)
	}
	p[v] = known
	return known
}

// onHost reports whether the host is sure to compute v, and so in 64 bits.
func (p parameters) onHost(v *ir.Value) bool { return v.Block().Parent().Is(funcs.Func) && p.has(v) }

// widths says that each of some values is an unsigned number of so many bits.
type widths map[*ir.Value]int

// version gives a kernel a copy with less to widen if small parameters allow one, and reports whether it did.
// The host chooses at each launch. The masks, which change nothing there, state what it has checked:
//
//	scf.if %n <= 0x7FFFFFFF { kernel(%n & 0x7FFFFFFF) } else { kernel(%n) }
func version(kernel *ir.Op, r *linear.Ranges, p parameters) bool {
	cost := func(small widths) int { return widening(kernel, r, p, small) }
	worst := cost(nil)
	if worst == 0 {
		return false
	}
	inputs := checkable(kernel, p)
	all := func(bits int) widths {
		small := widths{}
		for _, v := range inputs {
			small[v] = bits
		}
		return small
	}
	best := cost(all(fewestBits))
	if best >= worst {
		return false
	}
	widest := func(from int, with func(bits int) widths) widths {
		for to := mostBits; from < to; {
			if bits := (from + to + 1) / 2; cost(with(bits)) <= best {
				from = bits
			} else {
				to = bits - 1
			}
		}
		return with(from)
	}
	small := widest(fewestBits, all)
	for _, v := range inputs[:min(len(inputs), maxRelaxed)] {
		others := maps.Clone(small)
		if delete(others, v); cost(others) <= best {
			small = others
			continue
		}
		small = widest(small[v], func(bits int) widths {
			wider := maps.Clone(others)
			wider[v] = bits
			return wider
		})
	}
	split(kernel, inputs, small)
	return true
}

// checkable returns the 64-bit inputs of a kernel that the host can look at without waiting for the device.
func checkable(kernel *ir.Op, p parameters) (inputs []*ir.Value) {
	extent := kernel.Args()[:kernel.NumArgs()-kernel.NumResults()] // the host needs these in any case
	for i, v := range slices.Concat(extent, kernel.Captures()) {
		wide := v.Type() == ir.Index || v.Type() == ir.I64
		if wide && v.Constant() == nil && (i < len(extent) || p.has(v)) && !slices.Contains(inputs, v) {
			inputs = append(inputs, v)
		}
	}
	return inputs
}

// widening counts what a kernel would have to compute in i64, given the widths of some of its inputs.
func widening(kernel *ir.Op, outside *linear.Ranges, p parameters, small widths) int {
	r := &linear.Ranges{Loops: true, Given: func(v *ir.Value) (linear.Bounds, bool) {
		if v.DefinedIn(kernel) {
			return ofLoopIndex(v)
		}
		bounds := outside.Of(v)
		if bits, ok := small[v]; ok {
			bounds = linear.Below(1 << bits)
		}
		return bounds, true
	}}
	count := len(findWide(kernel, r, p).wide)
	for op := range kernel.Walk() {
		if op.Is(scf.Parallel) {
			count += len(wideDimensions(op, r))
		}
	}
	return count
}

func split(kernel *ir.Op, inputs []*ir.Value, small widths) {
	b := ir.Before(kernel)
	fits, masked := arith.Int(b, ir.I1, 1), ir.Mapping{}
	for _, v := range inputs {
		if bits, ok := small[v]; ok {
			most := arith.Int(b, v.Type(), 1<<bits-1)
			fits = arith.Binary(b, arith.AndI, fits, arith.Compare(b, arith.ULE, v, most))
			masked[v] = arith.Binary(b, arith.AndI, v, most)
		}
	}
	copyWith := func(m ir.Mapping) func(*ir.Builder) []*ir.Value {
		return func(b *ir.Builder) []*ir.Value { return b.Clone(kernel, m).Results() }
	}
	kernel.ReplaceWith(scf.NewIf(b, fits, copyWith(masked), copyWith(ir.Mapping{})).SetAttr(NarrowAttr, ir.UnitAttr{}).Results()...)
}

// kernelsIn returns the outermost parallel loops and launches under root.
func kernelsIn(root *ir.Op) (kernels []*ir.Op) {
	for op := range root.Walk() {
		if op.Is(scf.Parallel, gpu.Launch) && op.Enclosing(scf.Parallel, gpu.Launch) == nil {
			kernels = append(kernels, op)
		}
	}
	return kernels
}

package llvm

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/ir"
)

// Builder makes ops of the dialect. Ops and predicates go by their names in LLVM.
type Builder struct{ *ir.Builder }

// widestAlignment suits any variable.
var widestAlignment = ir.IntAttr(ir.I64, 16)

func (b Builder) symbol(def *ir.OpDef, name string) *ir.Op {
	return b.New(def, nil).SetAttr("sym_name", ir.StringAttr(name)).SetAttr("unnamed_addr", ir.IntAttr(ir.I64, 0))
}

// Func adds a function with an empty entry block.
func (b Builder) Func(name string, exported bool, params, results []*ir.Type) *ir.Op {
	result, list := "void", ir.FuncType(params, nil).String()
	if len(results) > 0 {
		result = results[0].String()
	}
	t := ir.DialectType(fmt.Sprintf("!llvm.func<%s %s>", result, strings.TrimSuffix(list, " -> ()")), results)
	op := b.symbol(function, name).SetAttr("function_type", t)
	if !exported {
		op.SetAttr("linkage", internal)
	}
	op.AddRegion().AddBlock(params...)
	return op
}

// ThreadLocal adds a global of some bytes, of which each thread has its own.
func (b Builder) ThreadLocal(name string, bytes int64) *ir.Op {
	op := b.symbol(global, name).SetAttr("global_type", Array(ir.I8, bytes))
	op.SetAttr("linkage", internal).SetAttr("thread_local_", ir.UnitAttr{}).SetAttr("alignment", widestAlignment).AddRegion()
	return op
}

// AddressOf returns the pointer to a global.
func (b Builder) AddressOf(global *ir.Op) *ir.Value {
	return b.New(addressOf, []*ir.Type{Ptr}).SetAttr("global_name", symbolOf(global)).Result(0)
}

// Bits returns a scalar, or a vector of equal ones.
func (b Builder) Bits(t *ir.Type, bits uint64) *ir.Value {
	var value ir.Attr = ir.ScalarAttr{Type: t, Bits: bits}
	if t.IsVector() {
		value = ir.Dense(t, bits)
	}
	return b.New(constant, []*ir.Type{t}).SetAttr("value", value).Result(0)
}

// Int is Bits for an integer.
func (b Builder) Int(t *ir.Type, n int64) *ir.Value { return b.Bits(t, t.Elem().IntBits(n)) }

// Float is Bits for a float.
func (b Builder) Float(t *ir.Type, x float64) *ir.Value { return b.Bits(t, t.Elem().FloatBits(x)) }

// Zero returns a value of any type whose bits are all 0.
func (b Builder) Zero(t *ir.Type) *ir.Value { return b.Value(zero, t) }

// Binary applies add, fmul or one of their kin.
func (b Builder) Binary(name string, x, y *ir.Value) *ir.Value {
	return b.Value(binaries[name], x.Type(), x, y)
}

// Negate returns the float -x.
func (b Builder) Negate(x *ir.Value) *ir.Value { return b.Value(fneg, x.Type(), x) }

// Cast applies zext, bitcast or one of their kin, unless x has type t.
func (b Builder) Cast(name string, x *ir.Value, t *ir.Type) *ir.Value {
	if x.Type() == t {
		return x
	}
	return b.Value(casts[name], t, x)
}

// Compare compares integers, pointers or floats.
func (b Builder) Compare(predicate string, x, y *ir.Value) *ir.Value {
	def, predicates := icmp, intPredicates
	if x.Type().Elem().IsFloat() {
		def, predicates = fcmp, floatPredicates
	}
	return b.New(def, []*ir.Type{x.Type().WithElem(ir.I1)}, x, y).SetAttr("predicate", enum(predicates, predicate)).Result(0)
}

// Select returns x where cond holds, and y elsewhere.
func (b Builder) Select(cond, x, y *ir.Value) *ir.Value { return b.Value(choose, x.Type(), cond, x, y) }

// ExtractElement returns an element of a vector.
func (b Builder) ExtractElement(v, i *ir.Value) *ir.Value {
	return b.Value(extractElement, v.Type().Elem(), v, i)
}

// InsertElement returns a vector with one element replaced.
func (b Builder) InsertElement(v, x, i *ir.Value) *ir.Value {
	return b.Value(insertElement, v.Type(), v, x, i)
}

// Extract returns part i, which has type t, of a vector, an array or a structure.
func (b Builder) Extract(v *ir.Value, i int64, t *ir.Type) *ir.Value {
	if v.Type().IsVector() {
		return b.ExtractElement(v, b.Int(ir.I32, i))
	}
	return b.New(extractValue, []*ir.Type{t}, v).SetAttr("position", ir.Array(ir.I64, i)).Result(0)
}

// Replace returns a vector, an array or a structure with x as its part i.
func (b Builder) Replace(v *ir.Value, i int64, x *ir.Value) *ir.Value {
	if v.Type().IsVector() {
		return b.InsertElement(v, x, b.Int(ir.I32, i))
	}
	return b.New(insertValue, []*ir.Type{v.Type()}, v, x).SetAttr("position", ir.Array(ir.I64, i)).Result(0)
}

// Compose returns the value of type t that has the given parts.
func (b Builder) Compose(t *ir.Type, parts ...*ir.Value) *ir.Value {
	v := b.Zero(t)
	for i, part := range parts {
		v = b.Replace(v, int64(i), part)
	}
	return v
}

// Alloca returns a pointer to bytes on the stack.
func (b Builder) Alloca(bytes int64) *ir.Value {
	return b.New(alloca, []*ir.Type{Ptr}, b.Int(ir.I32, 1)).SetAttr("elem_type", Array(ir.I8, bytes)).SetAttr("alignment", widestAlignment).Result(0)
}

// Offset returns the pointer that lies some bytes after p.
func (b Builder) Offset(p, bytes *ir.Value) *ir.Value {
	return b.New(offset, []*ir.Type{Ptr}, p, bytes).SetAttr("elem_type", ir.I8).SetAttr("noWrapFlags", ir.IntAttr(ir.I32, 0)).
		SetAttr("rawConstantIndices", ir.Array(ir.I32, math.MinInt32)).Result(0)
}

// alignment is that of a scalar, which is all that a vector in a buffer is sure to have.
func alignment(t *ir.Type) ir.Attr { return ir.IntAttr(ir.I64, int64(max(t.Elem().Bytes(), 1))) }

// Load reads a scalar, a vector or a pointer.
func (b Builder) Load(p *ir.Value, t *ir.Type) *ir.Value {
	return b.New(load, []*ir.Type{t}, p).SetAttr("alignment", alignment(t)).Result(0)
}

// Store writes a scalar, a vector or a pointer.
func (b Builder) Store(p, x *ir.Value) {
	b.New(store, nil, x, p).SetAttr("alignment", alignment(x.Type()))
}

var sequentiallyConsistent = ir.IntAttr(ir.I64, 7)

// AtomicLoad is Load, as one step.
func (b Builder) AtomicLoad(p *ir.Value, t *ir.Type) *ir.Value {
	return b.Load(p, t).Op().SetAttr("ordering", sequentiallyConsistent).Result(0)
}

// Atomic updates what p points to by add, xchg or one of their kin, and returns the old value.
func (b Builder) Atomic(kind string, p, x *ir.Value) *ir.Value {
	return b.New(atomicRMW, []*ir.Type{x.Type()}, p, x).SetAttr("bin_op", enum(atomicKinds, kind)).SetAttr("ordering", sequentiallyConsistent).Result(0)
}

// CompareExchange stores x if p points to expected, and returns the old value.
func (b Builder) CompareExchange(p, expected, x *ir.Value) *ir.Value {
	op := b.New(cmpXchg, []*ir.Type{Struct(x.Type(), ir.I1)}, p, expected, x)
	return b.Extract(op.SetAttr("success_ordering", sequentiallyConsistent).SetAttr("failure_ordering", sequentiallyConsistent).Result(0), 0, x.Type())
}

// Call calls a function.
func (b Builder) Call(fn *ir.Op, args ...*ir.Value) []*ir.Value {
	return b.NewGrouped(call, resultsOf(fn), args, nil).SetAttr("callee", symbolOf(fn)).SetAttr("op_bundle_sizes", ir.Array(ir.I32)).Results()
}

// Intrinsic calls llvm.name, whose result has type t.
func (b Builder) Intrinsic(name string, t *ir.Type, args ...*ir.Value) *ir.Value {
	op := b.NewGrouped(intrinsic, []*ir.Type{t}, args, nil)
	return op.SetAttr("intrin", ir.StringAttr("llvm."+name)).SetAttr("op_bundle_sizes", ir.Array(ir.I32)).Result(0)
}

// Return ends a function.
func (b Builder) Return(results ...*ir.Value) { b.New(ret, nil, results...) }

// Unreachable ends a block that never runs.
func (b Builder) Unreachable() { b.New(unreachable, nil) }

// Branch goes to another block.
func (b Builder) Branch(to *ir.Block, args ...*ir.Value) {
	b.New(branch, nil, args...).Successors = []*ir.Block{to}
}

// BranchIf goes to one of two blocks. args has the arguments of the first, and then those of the second.
func (b Builder) BranchIf(cond *ir.Value, then, otherwise *ir.Block, args ...*ir.Value) {
	n := len(then.Args())
	b.NewGrouped(condBranch, nil, []*ir.Value{cond}, slices.Clip(args[:n]), args[n:]).Successors = []*ir.Block{then, otherwise}
}

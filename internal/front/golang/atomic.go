package golang

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

var atomics = map[string]family{
	"Add": operators[token.ADD], "Min": minimum, "Max": maximum, "And": operators[token.AND], "Or": operators[token.OR], "Xor": operators[token.XOR],
}

// atomic emits gpu.AtomicAdd or one of its kin, and returns the old value.
func (t *translator) atomic(in invocation, operation string) *ir.Value {
	typ, operand := in.typeArg(), in.scalar(len(in.args)-1)
	p, combine := t.follow(in.args[0], types.NewPointer(typ)), atomics[operation].of(basic(typ))
	updated := func(old *ir.Value) *ir.Value {
		switch {
		case combine != nil:
			return t.op(combine, old, operand)
		case operation == "Swap":
			return operand
		}
		return t.choose(t.compare(arith.EQ, old, in.scalar(1)), operand, old)
	}
	buffer, inBuffer := p.base.(*ir.Value)
	if v, ok := p.base.(*variable); ok && t.crossesParallel(v.home) && !t.spill(v) {
		panic(t.refuse("an atomic function cannot update a variable that also holds a pointer, a slice or a function; give the number a variable of its own"))
	}
	if !inBuffer || !t.isShared(buffer) {
		old := t.load(p).scalar(0)
		t.store(p, value{updated(old)})
		return old
	}
	unit := buffer.Type().Elem()
	if int64(unit.Bytes()) != t.layout(typ).bytes {
		panic(t.refuse("an atomic function cannot update a field of a struct that has smaller fields too; give all of them %d bytes or more", t.layout(typ).bytes))
	}
	t.size++
	if operation != "CompareAndSwap" && (combine == nil || unit.IsFloat() == isFloat(basic(typ))) {
		kinds := strings.Fields(memref.AtomicKinds)
		kind := kinds[slices.IndexFunc(kinds, func(kind string) bool { return memref.Combiner(int64(slices.Index(kinds, kind))) == combine })]
		return t.reinterpret(memref.NewAtomicRMW(t.b, kind, t.reinterpret(operand, unit), buffer, p.at), operand.Type())
	}
	op := t.b.New(memref.GenericAtomicRMW, []*ir.Type{unit}, buffer, p.at)
	body := op.AddRegion().AddBlock(unit)
	t.inside(body, false, func() {
		t.b.New(memref.AtomicYield, nil, t.reinterpret(updated(t.reinterpret(body.Arg(0), operand.Type())), unit))
	})
	return t.reinterpret(op.Result(0), operand.Type())
}

// isShared reports whether other invocations can reach a buffer. A parallel loop inside a kernel runs in order.
func (t *translator) isShared(buffer *ir.Value) bool {
	if !t.inKernel() {
		return false
	}
	owner := t.owner(buffer)
	if owner == nil || buffer.Type().Space() != nil {
		return true
	}
	for r := owner.home; r != nil; r = r.outer {
		if r.parallel {
			return false
		}
	}
	return true
}

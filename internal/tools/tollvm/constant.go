package tollvm

import (
	"cmp"

	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
)

// A specialization constant has its default value.

func partsOf(a ir.Attr) []ir.Attr {
	dense, ok := a.(*ir.DenseAttr)
	if !ok {
		return ir.Elems(a)
	}
	parts := make([]ir.Attr, dense.Type.NumElements())
	for i := range parts {
		parts[i] = dense.At(i)
	}
	return parts
}

// definition returns the value of a module-level constant, or nil for one that is computed.
func definition(op *ir.Op) ir.Attr {
	return cmp.Or(op.Attr("default_value"), op.Attr("constituents"), op.Attr("value"))
}

// integer returns the value of a constant that a type or a mode needs.
func (m *module) integer(a ir.Attr) int64 {
	a, _ = spvop.Untyped(a)
	switch a := a.(type) {
	case ir.ScalarAttr:
		return a.Int()
	case ir.SymbolAttr:
		if _, known := m.integers[a]; !known {
			m.integers[a] = m.computeInteger(m.lookup(a))
		}
		return m.integers[a]
	}
	if a == spvop.Null {
		return 0
	}
	panic(m.refuse("it needs an integer constant, not %v", a))
}

func (m *module) computeInteger(op *ir.Op) int64 {
	if value := definition(op); value != nil {
		return m.integer(value)
	}
	args := ir.Elems(op.Attr(spvop.Arguments))
	if len(args) == 3 && args[0] == ir.StringAttr("CompositeExtract") {
		if symbol, ok := args[1].(ir.SymbolAttr); ok && partsOf(definition(m.lookup(symbol))) != nil {
			return m.integer(partsOf(definition(m.lookup(symbol)))[m.integer(args[2])])
		}
	} else if len(args) == 3 {
		// These agree with their instructions on the values that a size can have.
		switch x, y, name := m.integer(args[1]), m.integer(args[2]), args[0].(ir.StringAttr); {
		case name == "IAdd":
			return x + y
		case name == "ISub":
			return x - y
		case name == "IMul":
			return x * y
		case x < 0 || y <= 0:
		case name == "UDiv" || name == "SDiv":
			return x / y
		case name == "UMod" || name == "SMod":
			return x % y
		case name == "ShiftLeftLogical":
			return x << y
		case name == "ShiftRightLogical" || name == "ShiftRightArithmetic":
			return x >> y
		}
	}
	panic(m.refuse("a size is computed by %v", op.Attr(spvop.Arguments)))
}

// integerOf returns the value of an operand that must be constant.
func (m *module) integerOf(v *ir.Value) int64 {
	if ref := v.DefinedBy(spirv.ReferenceOf); ref != nil {
		return m.integer(ref.Attr("spec_const"))
	}
	return m.integer(v.Constant())
}

// constant returns a value of the source's type t. What is undefined is zero.
func (f *function) constant(a ir.Attr, t *ir.Type) *ir.Value {
	a, _ = spvop.Untyped(a)
	switch a := a.(type) {
	case ir.ScalarAttr:
		return f.Bits(f.llvmType(t), a.Bits)
	case ir.SymbolAttr:
		return f.symbol(f.lookup(a), t)
	case *ir.DenseAttr:
		next := 0
		return f.dense(a, t, &next)
	case *ir.ListAttr:
		f.spend(int64(len(a.Elems)))
		return f.compose(f.llvmType(t), int64(len(a.Elems)), func(i int64) *ir.Value { return f.constant(a.Elems[i], spirv.Element(t, int(i))) })
	}
	return f.Zero(f.llvmType(t))
}

func (f *function) dense(a *ir.DenseAttr, t *ir.Type, next *int) *ir.Value {
	n := f.count(t)
	if f.spend(n); n >= 0 {
		return f.compose(f.llvmType(t), n, func(int64) *ir.Value { return f.dense(a, spirv.Element(t, 0), next) })
	}
	*next++
	return f.Bits(f.llvmType(t), a.At(*next-1).Bits)
}

// symbol returns the value of a module-level constant.
func (f *function) symbol(op *ir.Op, t *ir.Type) *ir.Value {
	f.spend(1)
	if value := definition(op); value != nil {
		return f.constant(value, t)
	}
	if op.Name() != "spirv.SpecConstantOp" {
		panic(f.refuse("it uses a '%s' as a constant", op.Name()))
	}
	// The operation is converted as an op on stand-ins for its operands.
	args, standIns := ir.Elems(op.Attr(spvop.Arguments)), ir.NewBlock()
	inner := ir.NewOp(ir.LookupOp("spirv."+string(args[0].(ir.StringAttr))), op.Loc, []*ir.Type{t})
	info := inner.Def.Info.(*spvop.Info)
	for i, arg := range args[1:] {
		if slot := info.Slots[min(i, len(info.Slots)-1)]; !slot.Kind.IsID() {
			inner.SetAttr(slot.Attr, ir.List(args[1+i:]...))
			break
		}
		standIn := standIns.AddArg(f.typeOfConstant(arg))
		f.values[standIn] = f.constant(arg, standIn.Type())
		inner.AddArgs(standIn)
	}
	return f.instruction(inner)
}

func (m *module) typeOfConstant(a ir.Attr) *ir.Type {
	if symbol, ok := a.(ir.SymbolAttr); ok {
		if t, ok := m.lookup(symbol).Attr("type").(*ir.Type); ok {
			return t
		}
		a = definition(m.lookup(symbol))
	}
	_, t := spvop.Untyped(a)
	return t
}

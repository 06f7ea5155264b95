package serialize

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

type symbol struct {
	op             *ir.Op
	id             uint32
	started, ended bool      // its definition
	declared       bool      // by OpTypeForwardPointer
	uses           []*symbol // of a function: the variables and functions that it refers to
}

// lookup returns a symbol with its id. Whatever must precede its uses is defined first.
func (e *encoder) lookup(a ir.Attr) *symbol {
	name, _ := a.(ir.SymbolAttr)
	s := e.symbols[name.Name]
	if s == nil {
		e.failf("refers to %v, which this module does not define", a)
	}
	// Functions and debug information may be referred to ahead of their definitions.
	info, _ := s.op.Def.Info.(*spvop.Info)
	if !s.op.Is(spirv.Func) && (info == nil || !isExt(info)) {
		if e.define(s); !s.ended {
			e.failf("refers to %v, which is defined in terms of itself", a)
		}
	}
	e.idOfSymbol(s)
	return s
}

func isExt(info *spvop.Info) bool {
	return info.Op == spec.OpExtInst || info.Op == spec.OpExtInstWithForwardRefsKHR
}

func (e *encoder) idOfSymbol(s *symbol) uint32 {
	if s.id == 0 {
		s.id = e.newID()
	}
	return s.id
}

// define encodes a module-level op, once.
func (e *encoder) define(s *symbol) {
	if s.started {
		return
	}
	user, op := e.op, s.op
	s.started, e.op = true, op
	switch op.Def {
	case spirv.Func:
		e.function(s)
	case spirv.GlobalVariable:
		t := op.Attr("type").(*ir.Type)
		words := e.enum([]uint32{e.typeID(t), 0}, spec.KindStorageClass, e.storageClass(t))
		if initializer := op.Attr("initializer"); initializer != nil {
			words = append(words, e.attrID(initializer))
		} else if value := op.Attr(spvop.InitialValue); value != nil {
			words = append(words, e.constant(plainConstant(value)))
		}
		e.emitSymbol(s, spec.OpVariable, words, "type", "initializer", spvop.InitialValue)
	case spirv.SpecConstant:
		if op.Attr(spvop.Fixed) != nil && op.Attr("spec_id") == nil {
			s.id = e.constant(spvop.Untyped(op.Attr("default_value")))
			break
		}
		opcode, words := e.constantInst(spvop.Untyped(op.Attr("default_value")))
		if opcode != spec.OpConstant && opcode != spec.OpConstantTrue && opcode != spec.OpConstantFalse {
			e.failf("needs a scalar as its default value")
		}
		e.emitSymbol(s, opcode-spec.OpConstant+spec.OpSpecConstant, words, "default_value")
	case spirv.SpecConstantComposite:
		words := []uint32{e.typeID(op.Attr("type").(*ir.Type)), 0}
		for _, part := range ir.Elems(op.Attr("constituents")) {
			words = append(words, e.attrID(part))
		}
		e.emitSymbol(s, spec.OpSpecConstantComposite, words, "type", "constituents")
	case spirv.GlobalConstant:
		opcode, words := e.constantInst(spvop.Untyped(op.Attr("value")))
		e.emitSymbol(s, opcode, words, "value")
	case spirv.ForwardPointer:
		e.forwardPointer(s)
	case spirv.EntryPoint:
		e.entryPoint(op)
	case spirv.ExecutionMode:
		args := append([]ir.Attr{op.Attr("fn"), op.Attr("execution_mode")}, ir.Elems(op.Attr("values"))...)
		e.emit(spec.OpExecutionMode, e.arguments(nil, spec.OpExecutionMode.Inst().Operands, args)...)
	default:
		e.declaration(s)
	}
	s.ended, e.op = true, user
}

func (e *encoder) entryPoint(op *ir.Op) {
	e.enum(nil, spec.KindExecutionModel, op.Attr("execution_model"))
	entry := entry{op: op, fn: e.lookup(op.Attr("fn")), deducing: e.deducing}
	for _, name := range ir.Elems(op.Attr("interface")) {
		entry.globals = append(entry.globals, e.lookup(name))
	}
	e.entries = append(e.entries, entry)
}

// emitSymbol emits an instruction whose second word is to be the symbol's id.
func (e *encoder) emitSymbol(s *symbol, opcode spec.Op, words []uint32, own ...string) {
	words[1] = e.idOfSymbol(s)
	e.emit(opcode, words...)
	e.annotateSymbol(s, own...)
}

func (e *encoder) annotateSymbol(s *symbol, own ...string) {
	if name := s.op.StringAttr("sym_name"); s.op.Attr(spvop.DebugName) == nil && name != "" && !strings.HasPrefix(name, spvop.Unnamed) {
		e.emit(spec.OpName, e.text([]uint32{s.id}, name)...)
	}
	e.annotate(s.id, s.op.Attrs(), func(name string) bool { return name == "sym_name" || slices.Contains(own, name) })
}

// declaration encodes a module-level instruction of the regular form.
func (e *encoder) declaration(s *symbol) {
	op := s.op
	info, _ := op.Def.Info.(*spvop.Info)
	if info == nil || spvbin.SectionOf(info.Op) == spvbin.Functions || op.Attr(spvop.Arguments) == nil {
		e.failf("cannot be at module level")
	}
	inst := info.Op.Inst()
	var words []uint32
	if inst.HasType {
		t, _ := op.Attr("type").(*ir.Type)
		words = append(words, e.typeID(t))
	}
	resultAt := len(words)
	if inst.HasResult {
		words = append(words, 0)
	}
	args, operands := ir.Elems(op.Attr(spvop.Arguments)), info.Operands
	if info.Op == spec.OpSpecConstantOp {
		wrapped := e.specOperation(ir.LookupOp("spirv." + string(args[0].(ir.StringAttr))))
		words, args, operands = append(words, uint32(wrapped.Op)), args[1:], wrapped.Operands
	}
	words = e.arguments(e.extPrefix(words, op, info), operands, args)
	if inst.HasResult {
		words[resultAt] = e.idOfSymbol(s)
		e.annotateSymbol(s, "type", spvop.Arguments, spvop.Set)
	}
	// These keep their place among the functions, which they may refer to or describe.
	isLine := spvbin.IsLine(info.Op)
	if len(e.sections[spvbin.Functions]) > 0 && (isLine || isExt(info)) || isLine && op.Next().Is(spirv.Func) {
		e.sections[spvbin.Functions] = e.appendInst(e.sections[spvbin.Functions], info.Op, words...)
	} else {
		e.emit(info.Op, words...)
	}
}

func (e *encoder) specOperation(def *ir.OpDef) *spvop.Info {
	if def != nil {
		if info, ok := def.Info.(*spvop.Info); ok && spvbin.IsSpecOperation(info.Op) {
			return info
		}
	}
	e.failf("does not name an operation that can compute a specialization constant")
	return nil
}

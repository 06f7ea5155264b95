package serialize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// function encodes one spirv.func. Phis are known only when all branches have been seen, so they
// and the variables to be hoisted are spliced into the body at the end.
type function struct {
	*encoder
	symbol  *symbol
	values  map[*ir.Value]uint32
	blocks  map[*ir.Block]*block
	body    []uint32
	scratch []uint32
	label   uint32 // of the block being written
	loc     ir.Loc // of the block's last OpLine

	spare []*block // states to use again
	ids   spvbin.Slab[uint32]

	patches      []patch // in the body's order
	phiWords     []uint32
	variables    []uint32
	variablesEnd int // where the entry block's variables end in body; 0 while they still go on
}

func (e *encoder) function(s *symbol) {
	op := s.op
	f := &function{encoder: e, symbol: s, values: map[*ir.Value]uint32{}, blocks: map[*ir.Block]*block{}}
	t := op.Attr("function_type").(*ir.Type)
	words := e.enum([]uint32{e.typeID(resultType(t)), e.idOfSymbol(s)}, spec.KindFunctionControl, op.Attr("function_control"))
	f.write(spec.OpFunction, append(words, e.typeID(t))...)
	e.annotateSymbol(s, "function_type", "function_control", "arg_attrs", "res_attrs", "sym_visibility", spvop.ParameterAttrs)
	entry := op.Body(0)
	for i, input := range t.Inputs() {
		id := e.newID()
		f.write(spec.OpFunctionParameter, e.typeID(input), id)
		if entry != nil {
			f.values[entry.Arg(i)] = id
		}
		for _, name := range []string{"arg_attrs", spvop.ParameterAttrs} {
			if list := ir.Elems(op.Attr(name)); i < len(list) {
				e.annotateDict(id, list[i])
			}
		}
	}
	if entry == nil {
		e.declarations = e.appendInst(append(e.declarations, f.body...), spec.OpFunctionEnd)
		return
	}
	f.startBlock(f.newID())
	f.annotateBlock(entry, nil)
	f.ops(entry, nil)
	f.place(op.Region(0).Blocks()[1:])
	f.closeRegion(op.Region(0).Blocks())
	e.op = op
	f.write(spec.OpFunctionEnd)
	f.splice()
}

func (f *function) write(op spec.Op, operands ...uint32) {
	f.body = f.appendInst(f.body, op, operands...)
}

// splice works from the end, within the body's own buffer, which the first function passes on to the binary.
func (f *function) splice() {
	rest, extra := len(f.body), len(f.variables)+len(f.phiWords)
	out := slices.Grow(f.body, extra)[:rest+extra]
	insert := func(at int, words []uint32) {
		copy(out[at+extra:], out[at:rest])
		rest, extra = at, extra-len(words)
		copy(out[at+extra:], words)
	}
	for _, p := range slices.Backward(f.patches) {
		insert(int(p.at), f.phiWords[p.start:p.end])
	}
	insert(f.variablesEnd, f.variables)
	if earlier := f.sections[spvbin.Functions]; len(earlier) > 0 {
		out = append(earlier, out...)
	}
	f.sections[spvbin.Functions] = out
}

// isLazy reports whether an op stands for a module-level id. Such ops are encoded at their first
// use, so that their place in the function has no effect on the binary.
func isLazy(op *ir.Op) bool {
	switch op.Def {
	case spirv.Constant, spirv.AddressOf, spirv.ReferenceOf, spirv.SpecConstantOperation:
		return true
	}
	return op.Def == spirv.Inst(spec.OpUndef) && len(op.Attrs()) == 0 || isImplicitCast(op) || op.NumResults() == 1 && op.Attr(spvop.Specialized) != nil
}

func isImplicitCast(op *ir.Op) bool {
	return op.Def == spirv.Inst(spec.OpBitcast) && op.Attr(spvop.Implicit) != nil && op.NumArgs() == 1
}

func (f *function) value(v *ir.Value) uint32 {
	id, ok := f.values[v]
	if ok {
		return id
	}
	if op := v.Op(); op != nil && isLazy(op) {
		user := f.op
		f.op = op
		id = f.lazy(op, v.Type())
		f.op = user
	} else {
		id = f.newID()
	}
	f.values[v] = id
	return id
}

func (f *function) lazy(op *ir.Op, t *ir.Type) uint32 {
	if isImplicitCast(op) {
		return f.value(op.Arg(0))
	}
	switch op.Def {
	case spirv.Constant:
		if op.Attr(spvop.IsNull) != nil && isZero(op.Attr("value")) {
			return f.constant(spvop.Null, t)
		}
		return f.constant(op.Attr("value"), t)
	case spirv.AddressOf:
		s := f.use(op.Attr("variable"))
		if s.op.Attr("type") != t {
			f.failf("has another type than the variable")
		}
		return s.id
	case spirv.ReferenceOf:
		return f.attrID(op.Attr("spec_const"))
	case spirv.SpecConstantOperation:
		return f.specialized(op.Body(0).First(), t)
	}
	if op.Attr(spvop.Specialized) != nil {
		return f.specialized(op, t)
	}
	return f.constant(spvop.Undef, t)
}

// specialized encodes op as an OpSpecConstantOp.
func (f *function) specialized(op *ir.Op, t *ir.Type) uint32 {
	info := f.specOperation(op.Def)
	id, isNew := f.intern(spec.OpSpecConstantOp, f.operands([]uint32{f.typeID(t), 0, uint32(info.Op)}, op, info), 1, nil)
	if isNew {
		f.annotate(id, op.Attrs(), func(name string) bool { return name == spvop.Specialized || info.Owns(name) })
	}
	return id
}

func (f *function) use(name ir.Attr) *symbol {
	s := f.lookup(name)
	f.symbol.uses = append(f.symbol.uses, s)
	return s
}

// instruction encodes an op that stands for one instruction.
func (f *function) instruction(op *ir.Op, info *spvop.Info) {
	if (info.Op == spec.OpReturn || info.Op == spec.OpReturnValue) && op.Attr(spvop.Unreachable) != nil {
		f.endVariables()
		f.write(spec.OpUnreachable)
		return
	}
	inst := info.Op.Inst()
	if spvbin.SectionOf(info.Op) != spvbin.Functions && !spvbin.InEitherScope(info.Op) || !inst.HasType && inst.HasResult {
		f.failf("cannot be inside a function")
	}
	if n := op.NumResults(); n > 0 && !inst.HasResult {
		f.failf("cannot have a result")
	}
	words := f.scratch[:0]
	switch {
	case op.NumResults() > 0:
		words = append(words, f.typeID(op.Result(0).Type()), f.value(op.Result(0)))
	case inst.HasResult:
		words = append(words, f.typeID(nil), f.newID())
	}
	words = f.operands(f.extPrefix(words, op, info), op, info)
	f.requireInst(op, info)
	if inst.HasResult && len(op.Attrs()) > 0 {
		f.annotate(words[1], op.Attrs(), func(name string) bool { return info.Owns(name) || name == "arg_attrs" || name == "res_attrs" })
	}
	switch {
	case info.Op == spec.OpVariable && f.variablesEnd != 0:
		// An initializer would run only once, at the function's start, so it becomes a store.
		f.variables = f.appendInst(f.variables, info.Op, words[:3]...)
		if len(words) > 3 {
			f.write(spec.OpStore, words[1], words[3])
		}
	case spvbin.InEitherScope(info.Op) && info.Op != spec.OpUndef && (info.Set == nil || spvbin.IsDebugSet(info.Set.Name)):
		f.write(info.Op, words...)
	default:
		f.endVariables()
		f.line(op.Loc)
		f.write(info.Op, words...)
	}
	f.scratch = words
}

func (f *function) endVariables() {
	if f.variablesEnd == 0 {
		f.variablesEnd = len(f.body)
	}
}

// operands appends the words for an op's operands and attributes, in the grammar's order.
func (f *function) operands(words []uint32, op *ir.Op, info *spvop.Info) []uint32 {
	next := 0
	take := func(name string) uint32 {
		if next == op.NumArgs() {
			f.failf("lacks the operand %s", name)
		}
		next++
		return f.value(op.Arg(next - 1))
	}
	for i := range info.Slots {
		slot := &info.Slots[i]
		switch a := op.Attr(slot.Attr); {
		case slot.Variadic && (slot.Kind.IsID() || slot.Kind == spec.KindPairIdRefIdRef):
			for next < op.NumArgs() {
				words = append(words, take(slot.Name))
			}
		case a == nil && slot.Kind.IsID():
			if !slot.Optional || next < op.NumArgs() {
				words = append(words, take(slot.Name))
			}
		case a == nil:
			if !slot.Optional && !slot.Variadic {
				f.failf("needs the attribute %s", slot.Attr)
			}
			if slot.Attr == "memory_access" && op.Attr("source_memory_access") != nil {
				words = append(words, 0)
			}
		case slot.Attr == "callee":
			words = append(words, f.use(a).id)
		case slot.Kind.IsEnum():
			words = f.enumWithParams(words, slot.Kind, a, op.Attr(slot.Literals), take)
		case slot.Kind.IsID():
			words = append(words, f.attrID(a))
		default:
			words = f.arguments(words, info.Operands[i:i+1], flatten(a))
		}
	}
	if next < op.NumArgs() {
		f.failf("has %d operands too many", op.NumArgs()-next)
	}
	return words
}

// enumWithParams appends an enumerant, whose parameters are literals from an attribute and ids from take.
func (f *function) enumWithParams(words []uint32, kind spec.Kind, a, literals ir.Attr, take func(string) uint32) []uint32 {
	var room [4]*spec.Enumerant
	value, enumerants := f.enumerants(room[:0], kind, a)
	words = append(words, value)
	rest := flatten(literals)
	for _, enumerant := range enumerants {
		for i, param := range enumerant.Params {
			if param.Kind.IsID() {
				words = append(words, take(enumerant.Name))
			} else {
				words, rest = f.takeArguments(words, enumerant.Params[i:i+1], rest)
			}
		}
	}
	return words
}

// Package spirv is the spirv dialect: SPIR-V as IR, with loops and selections as regions.
//
// Every instruction of the Khronos grammar has an op, defined on first use by [Inst] or [Ext].
// Its ids are operands. Its literals and enumerants are attributes, and so are scopes and memory
// semantics that are constant; these have upstream MLIR's names, or else the grammar's in snake
// case. Decorations are attributes in snake case too: binding, no_contraction.
package spirv

import (
	"sync"
	"sync/atomic"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
)

func init() {
	ir.DefineDialect("spirv", ir.Dialect{Op: lookupOp, Type: parseType})
}

// Enum returns an enumerant as an attribute, such as #spirv.scope<Workgroup>.
func Enum[E spec.Enum](e E) ir.Attr { return spvop.EnumAttr(e.Kind(), uint32(e)) }

// Literals returns the list of i32 that the attributes indices and components hold.
func Literals(values ...int) ir.Attr {
	list := make([]ir.ScalarAttr, len(values))
	for i, v := range values {
		list[i] = ir.IntAttr(ir.I32, int64(v))
	}
	return ir.List(list...)
}

var (
	commonDefs [512]atomic.Pointer[ir.OpDef] // by opcode
	otherDefs  sync.Map                      // *spec.Inst -> *ir.OpDef
)

// Inst returns the op for a core instruction. Instructions that the IR expresses by its own means,
// such as types, labels, phis and merges, have no use for one.
func Inst(op spec.Op) *ir.OpDef {
	if int(op) >= len(commonDefs) {
		return cachedDef(nil, op.Inst())
	}
	def := commonDefs[op].Load()
	if def == nil {
		def = define(nil, op.Inst())
		commonDefs[op].Store(def)
	}
	return def
}

// Ext returns the op for an instruction of an extended set, or nil if the set lacks it.
func Ext(set *spec.ExtSet, code uint32) *ir.OpDef {
	inst := set.Inst(code)
	if inst == nil {
		return nil
	}
	return cachedDef(set, inst)
}

// GL returns the op for an instruction of GLSL.std.450.
func GL(inst spec.GL) *ir.OpDef { return Ext(spec.FindExtSet("GLSL.std.450"), uint32(inst)) }

func cachedDef(set *spec.ExtSet, inst *spec.Inst) *ir.OpDef {
	def, ok := otherDefs.Load(inst)
	if !ok {
		def, _ = otherDefs.LoadOrStore(inst, define(set, inst))
	}
	return def.(*ir.OpDef)
}

// define registers an instruction's op, unless one with a syntax of its own has the name already.
func define(set *spec.ExtSet, inst *spec.Inst) *ir.OpDef {
	info := spvop.NewInfo(set, inst)
	name := spvop.OpName(set, inst)
	form := sync.OnceValue(func() *form { return formOf(name, info) })
	def := ir.OpDef{
		Name: name, Operands: "args:any...", Results: "result:any?", Traits: traits(info), Info: info,
		Parse: func(p *ir.Parser, op *ir.Op) {
			if atModuleLevel(op) {
				parseDeclaration(p, op)
			} else {
				form().parse(p, op)
			}
		},
		Print: func(p *ir.Printer, op *ir.Op) {
			if atModuleLevel(op) {
				printDeclaration(p, op)
			} else {
				form().print(p, op)
			}
		},
		Fits: func(op *ir.Op) bool {
			if atModuleLevel(op) {
				return op.NumArgs()+op.NumResults() == 0 && ir.Elems(op.Attr(spvop.Arguments)) != nil
			}
			return form().fits(op)
		},
	}
	for _, slot := range info.Slots {
		def.Props = append(def.Props, slot.Attr, slot.Literals)
	}
	return ir.Define(def)
}

func traits(info *spvop.Info) ir.Traits {
	if info.Set != nil {
		writes := info.Grammar.Name == "Modf" || info.Grammar.Name == "Frexp"
		if info.Set.Name == "GLSL.std.450" && !writes {
			return ir.NoEffects
		}
		return 0
	}
	switch info.Op {
	case spec.OpAccessChain, spec.OpInBoundsAccessChain, spec.OpUndef, spec.OpArrayLength:
		return ir.NoEffects
	case spec.OpLoad, spec.OpVariable, spec.OpImageFetch, spec.OpImageRead:
		return ir.ReadOnly
	}
	switch info.Grammar.Class {
	case "Arithmetic", "Bit", "Composite", "Conversion", "Relational_and_Logical":
		return ir.NoEffects
	}
	if spvbin.IsTerminator(info.Op) {
		return ir.Terminator
	}
	return 0
}

type source struct {
	set  *spec.ExtSet
	inst *spec.Inst
}

type nameTables struct {
	ops   map[string]source
	types map[string]spec.Op
}

// tables is needed only to parse text.
var tables = sync.OnceValue(func() nameTables {
	ops := map[string]source{}
	add := func(set *spec.ExtSet, insts []spec.Inst) {
		for i := range insts {
			ops[spvop.OpName(set, &insts[i])] = source{set, &insts[i]}
		}
	}
	add(nil, spec.Insts())
	for i, set := range spec.ExtSets() {
		add(&spec.ExtSets()[i], set.Insts)
	}
	return nameTables{ops, typeNames()}
})

func lookupOp(name string) *ir.OpDef {
	s, ok := tables().ops[name]
	if !ok {
		return nil
	}
	return define(s.set, s.inst)
}

// Package serialize turns modules of the spirv dialect into SPIR-V binaries.
package serialize

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// Modules returns one binary that holds the given spirv.module ops, which must be as [ir.Verify]
// wants them. They share types and constants, and each keeps its own symbols; only entry points
// need distinct names. For a module without a vce_triple, the least version, the capabilities, the
// extensions and the interfaces of entry points are deduced from what it uses.
//
// The modules are only read, so several goroutines may serialize the same one. The types of
// operands are not checked; see [Checked].
func Modules(modules ...*ir.Op) ([]uint32, error) {
	return newEncoder().encode(modules)
}

// Checked is [Modules], followed by the checks that a binary gets before it is run. A fault is
// reported at the op that caused it. If the only fault is one that MLIR allows (a capability that
// is not declared, no entry point, unstructured control flow), it is returned as unfit, with the words.
func Checked(modules ...*ir.Op) (words []uint32, unfit, err error) {
	e := newEncoder()
	e.origins = &origins{ofID: map[uint32]*ir.Op{}}
	if words, err = e.encode(modules); err != nil {
		return nil, nil, err
	}
	_, unfit, err = spvbin.DecodeWords(words)
	if err != nil {
		return nil, nil, e.origins.blame(err, words, modules[0])
	}
	return words, e.origins.blame(unfit, words, modules[0]), nil
}

// Deduce writes into a module without a vce_triple what [Modules] would deduce, so that its text
// is complete for other tools.
func Deduce(module *ir.Op) error {
	e := newEncoder()
	if _, err := e.encode([]*ir.Op{module}); err != nil {
		return err
	}
	for _, entry := range e.entries {
		var names []ir.SymbolAttr
		for _, s := range e.interfaceOf(entry) {
			names = append(names, ir.SymbolAttr{Name: s.op.StringAttr("sym_name")})
		}
		entry.op.SetAttr("interface", ir.List(names...))
	}
	module.SetAttr("vce_triple", e.vce.Attr())
	return nil
}

// encoder holds one buffer for each section of the binary. Its methods stop at the first fault by
// a panic that encode turns into an error.
type encoder struct {
	sections     [spvbin.Functions + 1][]uint32
	declarations []uint32 // functions without a body, which must precede the others
	bound        uint32
	op           *ir.Op // being encoded
	origins      *origins
	files        map[string]uint32 // the OpString of each source; nil unless lines are written

	vce      spvop.VCE
	needs    needs
	interned map[internKey]uint32
	imports  map[string]uint32
	undefs   map[uint32]bool
	entries  []entry

	// Of the current module.
	deducing  bool
	symbols   map[string]*symbol
	types     map[*ir.Type]uint32
	typeAttrs map[*ir.Type]*ir.DictAttr
	// constantAttrs has, by constantKey, the notes on constants that have not been written yet.
	constantAttrs map[string]*ir.DictAttr
	scalars       map[ir.ScalarAttr]uint32
	recursion     recursion
}

type entry struct {
	op       *ir.Op
	fn       *symbol
	globals  []*symbol
	deducing bool
}

func newEncoder() *encoder {
	return &encoder{bound: 1, interned: map[internKey]uint32{}, imports: map[string]uint32{}, undefs: map[uint32]bool{}}
}

func (e *encoder) failf(format string, args ...any) { panic(e.op.Errorf(format, args...)) }

func (e *encoder) encode(modules []*ir.Op) (words []uint32, err error) {
	if len(modules) == 0 {
		return nil, errors.New("there is no spirv.module to serialize")
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *ir.Error:
			words, err = nil, r
		default: // the generic form can give any attribute any type
			words, err = nil, e.op.Errorf("is malformed (%v)", r)
		}
	}()
	for _, module := range modules {
		e.op = module
		if !module.Is(spirv.Module) {
			e.failf("is not a spirv.module")
		}
		for _, model := range []string{"addressing_model", "memory_model"} {
			if module.Attr(model) != modules[0].Attr(model) {
				e.failf("has another %s than the module that it is linked with", model)
			}
		}
		e.module(module)
	}
	e.op = modules[0]
	e.preamble()
	words = []uint32{spec.Magic, uint32(e.vce.Version), 0, e.bound, 0}
	for _, section := range e.sections[:spvbin.Functions] {
		words = append(words, section...)
	}
	return slices.Insert(e.sections[spvbin.Functions], 0, append(words, e.declarations...)...), nil
}

func (e *encoder) newID() uint32 {
	e.bound++
	return e.bound - 1
}

// appendInst appends an instruction whose operands are already words.
func (e *encoder) appendInst(words []uint32, op spec.Op, operands ...uint32) []uint32 {
	if len(operands) >= 0xffff {
		e.failf("needs an %v of %d words, but an instruction holds at most 65535", op, len(operands)+1)
	}
	inst := op.Inst()
	e.require(&inst.Requirement)
	if e.origins != nil {
		e.origins.note(e.op, inst, operands)
	}
	if len(words)+len(operands) >= cap(words) {
		words = slices.Grow(words, len(words)+len(operands)+1) // append grows a long slice in steps that are too small
	}
	return spvbin.AppendInst(words, op, operands...)
}

// emit appends a module-level instruction to its section.
func (e *encoder) emit(op spec.Op, operands ...uint32) {
	section := spvbin.SectionOf(op)
	e.sections[section] = e.appendInst(e.sections[section], op, operands...)
}

func (e *encoder) module(module *ir.Op) {
	e.symbols, e.types = map[string]*symbol{}, map[*ir.Type]uint32{}
	e.typeAttrs, e.scalars = map[*ir.Type]*ir.DictAttr{}, map[ir.ScalarAttr]uint32{}
	e.recursion = recursion{}
	if e.deducing = module.Attr("vce_triple") == nil; !e.deducing {
		e.declare(module.Attr("vce_triple"))
	}
	e.enum(nil, spec.KindAddressingModel, module.Attr("addressing_model"))
	e.enum(nil, spec.KindMemoryModel, module.Attr("memory_model"))
	described := ir.Elems(module.Attr(spvop.TypeAttrs))
	for _, a := range described {
		dict := a.(*ir.DictAttr)
		e.typeAttrs[dict.Get("type").(*ir.Type)] = dict
	}
	e.constantAttrs = map[string]*ir.DictAttr{}
	noted := ir.Elems(module.Attr(spvop.ConstantAttrs))
	for _, a := range noted {
		e.constantAttrs[constantKey(plainConstant(a))] = a.(*ir.DictAttr)
	}
	for op := module.Body(0).First(); op != nil; op = op.Next() {
		if name, ok := op.Attr("sym_name").(ir.StringAttr); ok {
			e.symbols[string(name)] = &symbol{op: op}
		}
	}
	for _, a := range ir.Elems(module.Attr(spvop.Sources)) {
		e.source(ir.Elems(a))
	}
	for op := module.Body(0).First(); op != nil; op = op.Next() {
		if name, ok := op.Attr("sym_name").(ir.StringAttr); ok {
			e.define(e.symbols[string(name)])
		} else {
			e.define(&symbol{op: op})
		}
	}
	if size := module.Attr(spvop.WorkgroupSize); size != nil {
		if e.op = module; !e.lookup(size).op.Is(spirv.SpecConstantComposite) {
			e.failf("needs a spirv.SpecConstantComposite as its %s", spvop.WorkgroupSize)
		}
		e.decorate([]uint32{e.attrID(size)}, spec.DecorationBuiltIn, ir.StringAttr("WorkgroupSize"))
	}
	for _, a := range noted {
		e.constant(plainConstant(a))
	}
	for _, a := range described {
		e.typeID(a.(*ir.DictAttr).Get("type").(*ir.Type))
	}
}

func (e *encoder) source(list []ir.Attr) {
	for _, op := range []spec.Op{spec.OpSource, spec.OpSourceContinued, spec.OpSourceExtension, spec.OpModuleProcessed} {
		if len(list) > 0 && list[0] == ir.StringAttr(op.Inst().Name) {
			e.emit(op, e.arguments(nil, op.Inst().Operands, list[1:])...)
			return
		}
	}
	e.failf("has an entry among its sources that does not start with the name of a debug instruction")
}

// preamble writes the sections that depend on all the rest.
func (e *encoder) preamble() {
	e.deducing = false
	e.needs.resolve(&e.vce, e.op)
	for _, c := range e.vce.Capabilities {
		e.emit(spec.OpCapability, uint32(c))
	}
	for _, name := range e.vce.Extensions {
		e.emit(spec.OpExtension, e.text(nil, name)...)
	}
	// OpSamplerImageAddressingModeNV may be in the section already, and must follow.
	models := e.enum(e.enum(nil, spec.KindAddressingModel, e.op.Attr("addressing_model")), spec.KindMemoryModel, e.op.Attr("memory_model"))
	e.sections[spvbin.MemoryModel] = append(e.appendInst(nil, spec.OpMemoryModel, models...), e.sections[spvbin.MemoryModel]...)

	taken := map[[2]ir.Attr]bool{}
	for _, entry := range e.entries {
		e.op = entry.op
		name, ok := entry.op.Attr("name").(ir.StringAttr)
		if !ok {
			name = ir.StringAttr(entry.fn.op.StringAttr("sym_name"))
		}
		key := [2]ir.Attr{name, entry.op.Attr("execution_model")}
		if taken[key] {
			e.failf("defines the entry point %v a second time", name)
		}
		taken[key] = true
		words := e.text(append(e.enum(nil, spec.KindExecutionModel, key[1]), entry.fn.id), string(name))
		for _, s := range e.interfaceOf(entry) {
			words = append(words, s.id)
		}
		e.emit(spec.OpEntryPoint, words...)
	}
}

// interfaceOf lists the variables that an entry point names and, if deducing, those that it must.
func (e *encoder) interfaceOf(entry entry) []*symbol {
	if !entry.deducing {
		return entry.globals
	}
	var list []*symbol
	seen := map[*symbol]bool{}
	for work := append(slices.Clone(entry.globals), entry.fn); len(work) > 0; work = work[1:] {
		s := work[0]
		if seen[s] {
			continue
		}
		seen[s], work = true, append(work, s.uses...)
		if s.op.Is(spirv.GlobalVariable) {
			_, class := spirv.Pointee(s.op.Attr("type").(*ir.Type))
			if e.vce.Version >= spec.V1_4 || class == spec.StorageClassInput || class == spec.StorageClassOutput {
				list = append(list, s)
			}
		}
	}
	return list
}

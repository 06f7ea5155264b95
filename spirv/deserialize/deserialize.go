// Package deserialize reads SPIR-V binaries into the spirv dialect, with loops and selections as regions.
package deserialize

import (
	"fmt"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// Module reads a binary of SPIR-V 1.0 to 1.6, in either byte order, and returns a spirv.module.
// The binary is checked first, and an error names the offset of the word at fault. Faults that
// MLIR allows pass: a capability that is not declared, or the lack of an entry point. A function
// whose control flow is not structured stays as plain blocks.
func Module(data []byte) (module *ir.Op, err error) {
	words, err := spvbin.Words(data)
	if err != nil {
		return nil, err
	}
	m, _, err := spvbin.DecodeWords(words)
	if err != nil {
		return nil, err
	}
	defer func() {
		if r := recover(); r != nil {
			fault, ok := r.(*spvbin.Error)
			if !ok {
				panic(r)
			}
			module, err = nil, fault
		}
	}()
	d := &decoder{
		m: m, ids: make([]*idInfo, len(m.Insts)), values: make([]*value, len(m.Insts)), budget: 1<<20 + 256*len(words),
		symbols: map[string]bool{}, structNames: map[string]bool{}, repeats: map[*ir.Type]int{},
		extDefs: map[[2]uint32]*ir.OpDef{}, enums: map[[2]uint32]ir.Attr{}, lists: map[string]ir.Attr{}, fixed: map[ir.Attr]string{},
	}
	return d.module(), nil
}

// decoder converts a checked binary. Its methods stop at a fault by a panic that Module recovers.
type decoder struct {
	m *spvbin.Module
	// ids and values go by the position of the defining instruction. Most ids in functions need no idInfo.
	ids    []*idInfo
	values []*value
	// budget bounds, in bytes, what can outgrow the file: the text of nested types, and groups of decorations.
	budget int

	symbols, structNames map[string]bool
	repeats              map[*ir.Type]int // how many declarations gave each type
	annotatesBlocks      bool             // some label or phi has notes
	copiesLogically      bool

	extDefs map[[2]uint32]*ir.OpDef
	enums   map[[2]uint32]ir.Attr
	lists   map[string]ir.Attr
	fixed   map[ir.Attr]string // the symbols of literals in composites of specialization constants
}

// idInfo is what is known about one id.
type idInfo struct {
	notes    *notes
	symbol   string
	typ      *ir.Type // of a type, once converted
	constant ir.Attr  // of a constant, once converted
	parts    int      // of a type; see typeSize
	leaves   int      // the scalars that spelling a constant takes
}

func (d *decoder) info(in *spvbin.Inst) *idInfo {
	if d.ids[in.Index] == nil {
		d.ids[in.Index] = &idInfo{}
	}
	return d.ids[in.Index]
}

// notesOn returns the notes on an instruction's result, or nil.
func (d *decoder) notesOn(in *spvbin.Inst) *notes {
	if info := d.ids[in.Index]; info != nil {
		return info.notes
	}
	return nil
}

func (d *decoder) spend(in *spvbin.Inst, bytes int) {
	if d.budget -= bytes; d.budget < 0 {
		panic(in.Errorf("the module's types and decorations expand to far more than its size"))
	}
}

func (d *decoder) module() *ir.Op {
	module := spirv.NewModule(ir.Loc{})
	d.copiesLogically = d.m.Contains(spec.OpCopyLogical)
	d.gatherNotes()
	d.nameSymbols()
	b := ir.AtEnd(module.Body(0), ir.Loc{})
	vce := spvop.VCE{Version: d.m.Version}
	funcs := d.m.Funcs
	var sources []ir.Attr
	var last []*spvbin.Inst // upstream puts entry points after the functions
	for in := range d.m.Outline() {
		switch in.Op {
		case spec.OpCapability:
			vce.Capabilities = append(vce.Capabilities, spec.Capability(in.Args[0]))
		case spec.OpExtension:
			name := in.Text(in.Operands[0])
			if name == "" || strings.ContainsFunc(name, func(r rune) bool { return !isWordPart(r) && r != '-' }) {
				panic(in.Errorf("%q cannot be the name of an extension", name))
			}
			vce.Extensions = append(vce.Extensions, name)
		case spec.OpMemoryModel:
			module.SetAttr("addressing_model", d.enum(in, in.Operands[0])).SetAttr("memory_model", d.enum(in, in.Operands[1]))
		case spec.OpEntryPoint, spec.OpExecutionMode, spec.OpExecutionModeId:
			last = append(last, in)
		case spec.OpSource, spec.OpSourceContinued, spec.OpSourceExtension, spec.OpModuleProcessed:
			sources = append(sources, d.source(in))
		case spec.OpFunction:
			d.function(b, funcs[0])
			funcs = funcs[1:]
		default:
			d.global(b, in)
		}
	}
	for _, in := range last {
		d.global(b, in)
	}
	noteWorkgroupSize(module)
	if sources != nil {
		module.SetAttr(spvop.Sources, ir.List(sources...))
	}
	return module.SetAttr("vce_triple", vce.Attr()).SetAttr(spvop.ConstantAttrs, d.constantAttrs()).SetAttr(spvop.TypeAttrs, d.typeAttrs())
}

// source spells an instruction as plain data, so that upstream, which has no op for it, can read the module.
func (d *decoder) source(in *spvbin.Inst) ir.Attr {
	args := d.arguments(in, in.Operands, ir.I64)
	if in.Op == spec.OpSource {
		args[0] = ir.StringAttr(spec.KindSourceLanguage.Format(in.Args[0]))
	}
	return ir.List(append([]ir.Attr{ir.StringAttr(in.Grammar.Name)}, args...)...)
}

// nameSymbols decides which module-level ids are symbols, and names them.
func (d *decoder) nameSymbols() {
	entryNames, spelled := map[uint32]string{}, d.spelledAtUses()
	for in := range d.m.Outline() {
		switch info := d.info(in); {
		case in.Op == spec.OpEntryPoint && entryNames[in.Args[1]] == "":
			entryNames[in.Args[1]] = in.Text(in.Operands[2])
		case in.Op == spec.OpTypeForwardPointer:
			if pointer := d.info(d.m.Def(in.Args[0])); pointer.symbol == "" && d.typeSize(d.m.Def(in.Args[0])) > maxSpelled {
				d.nameSymbol(d.m.Def(in.Args[0]), "")
			}
		case in.Result == 0, spvbin.IsType(in.Op),
			in.Op == spec.OpExtInstImport, in.Op == spec.OpDecorationGroup && info.notes == nil:
		case in.Op == spec.OpSpecConstantOp && spelled[in.Result]:
		case !isLiteralConstant(in.Op) || info.notes != nil && !spelled[in.Result] || d.countLeaves(in) > 256+16*len(in.Args):
			info.leaves = 1
			d.nameSymbol(in, entryNames[in.Result])
		}
	}
}

func (d *decoder) nameSymbol(in *spvbin.Inst, name string) {
	info := d.info(in)
	if info.notes != nil && info.notes.named {
		name = info.notes.name
	} else if d.symbols[name] {
		name = ""
	}
	if name == "" || strings.HasPrefix(name, spvop.Unnamed) {
		name = fmt.Sprintf("%s%s_%d", spvop.Unnamed, spvop.Snake(in.Op.Inst().Name), in.Result)
	}
	info.symbol = claim(d.symbols, name, in.Result)
}

// claim returns a name that is not yet taken, and takes it.
func claim(taken map[string]bool, name string, id uint32) string {
	for taken[name] {
		name = fmt.Sprintf("%s_%d", name, id)
	}
	taken[name] = true
	return name
}

// global converts a module-level instruction, unless its uses stand for it.
func (d *decoder) global(b *ir.Builder, in *spvbin.Inst) {
	info := d.info(in)
	section := spvbin.SectionOf(in.Op)
	if in.Result != 0 && info.symbol == "" || section == spvbin.Names || section == spvbin.Annotations && in.Result == 0 ||
		in.Op == spec.OpTypeForwardPointer || in.Op == spec.OpNop {
		return
	}
	var op *ir.Op
	switch in.Op {
	case spec.OpTypeStructContinuedINTEL, spec.OpConstantCompositeContinuedINTEL, spec.OpSpecConstantCompositeContinuedINTEL:
		panic(in.Errorf("composites that continue over several instructions are not supported"))
	case spec.OpEntryPoint:
		d.entryPoint(b, in)
		return
	case spec.OpExecutionMode:
		d.executionMode(b, in)
		return
	case spec.OpTypePointer, spec.OpTypeUntypedPointerKHR:
		op = b.New(spirv.ForwardPointer, nil).SetAttr("type", d.dialectType(in).Type())
		d.setSymbol(op, in)
		return
	case spec.OpVariable:
		op = b.New(spirv.GlobalVariable, nil).SetAttr("type", d.typeOf(in.Type))
		if len(in.Args) > 1 {
			if value := d.m.Def(in.Args[1]); isLiteralConstant(value.Op) && d.info(value).symbol == "" {
				op.SetAttr(spvop.InitialValue, d.plainConstant(value))
			} else {
				op.SetAttr("initializer", d.reference(in, in.Args[1]))
			}
		}
	case spec.OpSpecConstant, spec.OpSpecConstantTrue, spec.OpSpecConstantFalse:
		op = b.New(spirv.SpecConstant, nil).SetAttr("default_value", spvop.Typed(d.literalValue(in), d.typeOf(in.Type)))
	case spec.OpSpecConstantComposite:
		parts := d.constituents(b, in)
		op = b.New(spirv.SpecConstantComposite, nil).SetAttr("type", d.typeOf(in.Type)).SetAttr("constituents", parts)
	default:
		if isLiteralConstant(in.Op) {
			op = b.New(spirv.GlobalConstant, nil).SetAttr("value", spvop.Typed(d.literalValue(in), d.typeOf(in.Type)))
		} else {
			op = d.declaration(b, in)
		}
	}
	if in.Result != 0 {
		d.setSymbol(op, in)
		d.decorate(op, in)
	}
}

func (d *decoder) setSymbol(op *ir.Op, in *spvbin.Inst) {
	info := d.info(in)
	op.SetAttr("sym_name", ir.StringAttr(info.symbol))
	if info.notes.renames(info.symbol) {
		op.SetAttr(spvop.DebugName, ir.StringAttr(info.notes.name))
	}
}

func (d *decoder) declaration(b *ir.Builder, in *spvbin.Inst) *ir.Op {
	def, set := d.defOf(in)
	op := b.New(def, nil)
	var args []ir.Attr
	switch {
	case in.Op == spec.OpSpecConstantOp:
		args = []ir.Attr{ir.StringAttr(strings.TrimPrefix(spvop.OpName(nil, in.Grammar), "spirv."))}
	case in.IsExt() && def.Info.(*spvop.Info).Set == nil:
		args = []ir.Attr{set, ir.IntAttr(ir.I64, int64(in.Args[1]))}
	default:
		op.SetAttr(spvop.Set, set)
	}
	if in.Type != 0 {
		op.SetAttr("type", d.typeOf(in.Type))
	}
	return op.SetAttr(spvop.Arguments, ir.List(append(args, d.arguments(in, in.Operands, ir.I64)...)...))
}

// defOf returns the op for an instruction and, unless the op implies it, the name of its extended set.
func (d *decoder) defOf(in *spvbin.Inst) (*ir.OpDef, ir.Attr) {
	if !in.IsExt() {
		return spirv.Inst(in.Op), nil
	}
	if in.Op != spec.OpExtInst && in.Grammar != &spvbin.AnyIDs {
		panic(in.Errorf("is only for non-semantic instructions"))
	}
	key := [2]uint32{in.Args[0], in.Args[1]}
	if def := d.extDefs[key]; def != nil && in.Op == spec.OpExtInst {
		return def, nil
	}
	name := d.m.SetName(in)
	const version = ".0123456789"
	for i, set := range spec.ExtSets() {
		if in.Op != spec.OpExtInst || strings.TrimRight(set.Name, version) != strings.TrimRight(name, version) || set.Inst(key[1]) == nil {
			continue
		}
		def := spirv.Ext(&spec.ExtSets()[i], key[1])
		if set.Name != name {
			return def, ir.StringAttr(name)
		}
		d.extDefs[key] = def
		return def, nil
	}
	return spirv.Inst(in.Op), ir.StringAttr(name)
}

func (d *decoder) entryPoint(b *ir.Builder, in *spvbin.Inst) {
	op := b.New(spirv.EntryPoint, nil).SetAttr("execution_model", d.enum(in, in.Operands[0]))
	op.SetAttr("fn", d.reference(in, in.Args[1])).SetAttr("interface", ir.List(d.arguments(in, in.Operands[3:], ir.I32)...))
	if name := in.Text(in.Operands[2]); name != d.info(d.m.Def(in.Args[1])).symbol {
		op.SetAttr("name", ir.StringAttr(name))
	}
}

func (d *decoder) executionMode(b *ir.Builder, in *spvbin.Inst) {
	for _, o := range in.Operands[2:] {
		if o.Kind.IsID() {
			panic(in.Errorf("a mode whose operands are ids needs OpExecutionModeId"))
		}
	}
	op := b.New(spirv.ExecutionMode, nil).SetAttr("fn", d.reference(in, in.Args[0]))
	op.SetAttr("execution_mode", d.enum(in, in.Operands[1])).SetAttr("values", d.literals(in.Args[2:]))
}

func (d *decoder) enum(in *spvbin.Inst, o spvbin.Operand) ir.Attr {
	return d.enumAttr(o.Kind, in.Word(o))
}

func (d *decoder) enumAttr(kind spec.Kind, value uint32) ir.Attr {
	key := [2]uint32{uint32(kind), value}
	if d.enums[key] == nil {
		d.enums[key] = spvop.EnumAttr(kind, value)
	}
	return d.enums[key]
}

// literals returns a list of i32.
func (d *decoder) literals(words []uint32) ir.Attr {
	key := spvbin.Bytes(words)
	if list, ok := d.lists[string(key)]; ok {
		return list
	}
	values := make([]int, len(words))
	for i, w := range words {
		values[i] = int(w)
	}
	list := spirv.Literals(values...)
	d.lists[string(key)] = list
	return list
}

// arguments returns operands as attributes; numbers get the type given.
func (d *decoder) arguments(in *spvbin.Inst, operands []spvbin.Operand, number *ir.Type) []ir.Attr {
	args := make([]ir.Attr, len(operands))
	for i, o := range operands {
		args[i] = d.argument(in, o, number)
	}
	return args
}

func (d *decoder) argument(in *spvbin.Inst, o spvbin.Operand, number *ir.Type) ir.Attr {
	switch {
	case o.Kind.IsID():
		return d.reference(in, in.Word(o))
	case o.Kind.IsEnum():
		return d.enum(in, o)
	case o.Kind == spec.KindLiteralString:
		return ir.StringAttr(in.Text(o))
	}
	return ir.IntAttr(number, int64(in.Word(o)))
}

// reference returns the attribute by which user names a module-level id.
func (d *decoder) reference(user *spvbin.Inst, id uint32) ir.Attr {
	def := d.m.Def(id)
	var a ir.Attr
	switch symbol := d.info(def).symbol; {
	case spvbin.IsType(def.Op):
		a = d.typeOf(id)
	case symbol != "":
		a = ir.SymbolAttr{Name: symbol}
	case def.Op == spec.OpExtInstImport:
		a = ir.StringAttr(def.Text(def.Operands[0]))
	case isLiteralConstant(def.Op):
		a = spvop.Typed(d.constant(def), d.typeOf(def.Type))
	default:
		panic(user.Errorf("%%%d, an %v, cannot be an operand here", id, def.Op))
	}
	if user.Block == nil {
		d.spend(user, len(a.String()))
	}
	return a
}

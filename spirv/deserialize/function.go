package deserialize

import (
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// function converts one function's body.
type function struct {
	*decoder
	fn          *spvbin.Func
	nodes       []node // by block
	root        region
	carried     map[move]*value
	positions   map[*spvbin.Block]map[*spvbin.Block]int // for large switches
	slab        spvbin.Slab[value]
	valueLists  spvbin.Slab[*ir.Value]
	blockLists  spvbin.Slab[*ir.Block]
	memberLists spvbin.Slab[*spvbin.Block]
	regions     spvbin.Slab[region]
	edges       spvbin.Slab[edgeArgs]

	entry    *ir.Block
	prologue *ir.Op // the last of the ops at the start that stand for module-level ids
	undefs   map[*ir.Type]*ir.Value

	// Of the instruction being converted.
	operands []*ir.Value
	attrs    []ir.NamedAttr
}

func (d *decoder) function(b *ir.Builder, fn *spvbin.Func) {
	def := fn.Def
	t := d.typeOf(def.Args[1])
	op := b.New(spirv.Func, nil).SetAttr("function_type", t).SetAttr("function_control", d.enum(def, def.Operands[0]))
	op.SetAttr("arg_attrs", d.aliasingOf(fn.Params))
	op.SetAttr(spvop.ParameterAttrs, d.dictionaries(fn.Params))
	d.setSymbol(op, def)
	d.decorate(op, def)
	body := op.AddRegion()
	if len(fn.Blocks) == 0 {
		return
	}
	f := &function{
		decoder: d, fn: fn, nodes: make([]node, len(fn.Blocks)), entry: ir.NewBlock(t.Inputs()...),
		carried: map[move]*value{}, positions: map[*spvbin.Block]map[*spvbin.Block]int{},
		undefs: map[*ir.Type]*ir.Value{},
	}
	for i, param := range fn.Params {
		f.values[param.Index] = f.newValue(f.entry.Arg(i), fn.Blocks[0], fn.Body)
	}
	f.structurize(body)
}

// atStart returns a builder for an op that the whole function can use.
func (f *function) atStart() *ir.Builder {
	if f.prologue == nil {
		return ir.AtStart(f.entry, ir.Loc{})
	}
	return ir.After(f.prologue)
}

func (f *function) undef(t *ir.Type) *ir.Value {
	if f.undefs[t] == nil {
		f.undefs[t] = f.atStart().Value(spirv.Inst(spec.OpUndef), t)
		f.prologue = f.undefs[t].Op()
	}
	return f.undefs[t]
}

// use returns an id as an operand of user, in a block and within a construct.
func (f *function) use(user *spvbin.Inst, id uint32, at *spvbin.Block, scope *spvbin.Construct) *ir.Value {
	def := f.m.Def(id)
	v := f.values[def.Index]
	switch {
	case def.Op == spec.OpUndef && f.notesOn(def) == nil:
		return f.undef(f.typeOf(def.Type))
	case def.Block != nil && v == nil: // only unreachable code comes before a definition
		return f.undef(f.typeOf(def.Type))
	case def.Block != nil:
		return f.route(user, v, at, scope)
	case v == nil || v.scope != f.fn.Body:
		v = f.newValue(f.materialize(user, def), f.fn.Blocks[0], f.fn.Body)
		f.values[def.Index], f.prologue = v, v.ir.Op()
	}
	return v.ir
}

// materialize makes the op that stands for a module-level id in this function.
func (f *function) materialize(user, def *spvbin.Inst) *ir.Value {
	var t *ir.Type
	if def.IsValue() {
		t = f.typeOf(def.Type)
	} else {
		t = spirv.TypeInfo{Op: spec.OpTypeVoid}.Type()
	}
	opDef, attr := spirv.ReferenceOf, "spec_const"
	switch {
	case def.Op == spec.OpVariable:
		opDef, attr = spirv.AddressOf, "variable"
	case def.Op == spec.OpExtInstImport:
		panic(user.Errorf("the import %%%d cannot be an operand", def.Result))
	case def.Op == spec.OpSpecConstantOp && f.info(def).symbol == "":
		return f.specOperation(def)
	case isLiteralConstant(def.Op) && f.info(def).symbol == "":
		if def.Op == spec.OpConstantNull {
			if zeros := f.zero(def, t, maxSpelled); zeros != nil {
				return spirv.NewConstant(f.atStart(), t, zeros).Op().SetAttr(spvop.IsNull, ir.UnitAttr{}).Result(0)
			}
		}
		return spirv.NewConstant(f.atStart(), t, f.constant(def))
	}
	return f.atStart().New(opDef, []*ir.Type{t}).SetAttr(attr, f.reference(user, def.Result)).Result(0)
}

// body converts a block's instructions, but for phis, merges and branches.
func (f *function) body(b *ir.Builder, block *spvbin.Block) {
	// A source position just before the label belongs to the block.
	first := block.Label.Index
	for spvbin.IsLine(f.m.Insts[first-1].Op) {
		first--
	}
	for i := first; i <= block.Terminator().Index; i++ {
		switch in := &f.m.Insts[i]; in.Op {
		case spec.OpLabel, spec.OpPhi, spec.OpLoopMerge, spec.OpSelectionMerge, spec.OpBranch, spec.OpBranchConditional, spec.OpSwitch:
		case spec.OpUnreachable:
			f.unreachable(b, block)
		default:
			if in.Op != spec.OpUndef || f.notesOn(in) != nil {
				f.instruction(b, in, block)
			}
		}
	}
}

func (f *function) instruction(b *ir.Builder, in *spvbin.Inst, block *spvbin.Block) {
	def, set := f.defOf(in)
	info := def.Info.(*spvop.Info)
	f.operands, f.attrs = f.operands[:0], f.attrs[:0]
	if set != nil {
		f.set(spvop.Set, set)
	}
	if in.IsExt() && info.Set == nil {
		f.set("instruction", ir.IntAttr(ir.I32, int64(in.Args[1])))
		for id := range in.IDs() {
			f.operands = append(f.operands, f.use(in, id, block, block.Inside()))
		}
	} else {
		for rest := in.Operands; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].Slot == rest[0].Slot {
				n++
			}
			f.slot(in, block, &info.Slots[rest[0].Slot], rest[:n])
			rest = rest[n:]
		}
	}
	if in.Result != 0 && in.Type == 0 {
		panic(in.Errorf("cannot be inside a function"))
	}
	var op *ir.Op
	if in.Result != 0 && (in.Used || f.m.Def(in.Type).Op != spec.OpTypeVoid) {
		result := b.Value(def, f.typeOf(in.Type), f.operands...)
		op, f.values[in.Index] = result.Op(), f.newValue(result, block, block.Inside())
	} else {
		op = b.New(def, nil, f.operands...)
	}
	for _, a := range f.attrs {
		op.SetAttr(a.Name, a.Value)
	}
	matchSigns(op)
	f.annotate(op, in)
}

// annotate gives op the name and the decorations of the instruction's result.
func (f *function) annotate(op *ir.Op, in *spvbin.Inst) {
	if n := f.notesOn(in); n != nil {
		if f.decorate(op, in); n.named {
			op.SetAttr(spvop.DebugName, ir.StringAttr(n.name))
		}
	}
}

func (f *function) set(name string, a ir.Attr) {
	if a != nil {
		f.attrs = append(f.attrs, ir.NamedAttr{Name: name, Value: a})
	}
}

// slot converts the operands that fill one entry of the grammar's list.
func (f *function) slot(in *spvbin.Inst, block *spvbin.Block, slot *spvop.Slot, operands []spvbin.Operand) {
	first := operands[0]
	switch {
	case slot.Kind.IsEnum():
		f.set(slot.Attr, f.enum(in, first))
		operands = operands[1:]
		f.set(slot.Literals, f.paramLiterals(in, operands))
	case slot.Variadic && !first.Kind.IsID():
		last := operands[len(operands)-1]
		f.set(slot.Attr, f.literals(in.Args[first.Start:last.Start+1]))
	case !first.Kind.IsID():
		f.set(slot.Attr, f.argument(in, first, ir.I32))
	case slot.Variadic:
	case !f.m.Def(in.Word(first)).IsValue():
		f.set(slot.Attr, f.reference(in, in.Word(first)))
		return
	case slot.HasEnum:
		if a := f.enumConstant(slot.Enum, in.Word(first)); a != nil {
			f.set(slot.Attr, a)
			return
		}
	}
	for _, o := range operands {
		if o.Kind.IsID() {
			f.operands = append(f.operands, f.use(in, in.Word(o), block, block.Inside()))
		}
	}
}

// paramLiterals returns the parameters of an enumerant that are not ids: nil, the one, or a list.
func (f *function) paramLiterals(in *spvbin.Inst, params []spvbin.Operand) ir.Attr {
	var words []uint32
	for _, o := range params {
		if !o.Kind.IsID() {
			words = append(words, in.Word(o))
		}
	}
	switch len(words) {
	case 0:
		return nil
	case 1:
		return ir.IntAttr(ir.I32, int64(words[0]))
	}
	return f.literals(words)
}

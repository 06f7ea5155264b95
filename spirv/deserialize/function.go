package deserialize

import (
	"github.com/spvgen/spvgen/internal/spvbin"
	"github.com/spvgen/spvgen/internal/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// function converts one function's body.
type function struct {
	*decoder
	fn      *spvbin.Func
	nodes   []node // by block
	regions map[*spvbin.Construct]*region
	edges   map[[2]int]*edgeArgs
	moved   map[move]*value

	entry    *ir.Block
	prologue *ir.Op // the last of the ops at the start that stand for module-level ids
	undefs   map[*ir.Type]*ir.Value
	operands []*ir.Value // scratch
}

func (d *decoder) function(b *ir.Builder, fn *spvbin.Func) {
	def := fn.Def
	t := d.typeOf(def.Args[1])
	op := b.New(spirv.Func, nil).SetAttr("function_type", t).SetAttr("function_control", d.enum(def, def.Operands[0]))
	op.SetAttr(spvop.ParameterAttrs, d.dictionaries(fn.Params))
	d.setSymbol(op, def)
	d.decorate(op, def)
	body := op.AddRegion()
	if len(fn.Blocks) == 0 {
		return
	}
	f := &function{
		decoder: d, fn: fn, nodes: make([]node, len(fn.Blocks)), entry: ir.NewBlock(t.Inputs()...),
		regions: map[*spvbin.Construct]*region{}, edges: map[[2]int]*edgeArgs{}, moved: map[move]*value{},
		undefs: map[*ir.Type]*ir.Value{},
	}
	for i, param := range fn.Params {
		f.ids[param.Index].value = &value{f.entry.Arg(i), fn.Blocks[0], fn.Body}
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
	info := &f.ids[def.Index]
	switch {
	case def.Op == spec.OpUndef && info.notes == nil:
		return f.undef(f.typeOf(def.Type))
	case def.Block != nil && info.value == nil: // only unreachable code comes before a definition
		return f.undef(f.typeOf(def.Type))
	case def.Block != nil:
		return f.route(user, info.value, at, scope)
	case info.value == nil || info.value.scope != f.fn.Body:
		info.value = &value{f.materialize(user, def), f.fn.Blocks[0], f.fn.Body}
		f.prologue = info.value.ir.Op()
	}
	return info.value.ir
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
	case isLiteralConstant(def.Op) && f.ids[def.Index].symbol == "":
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
		default:
			if in.Op != spec.OpUndef || f.ids[i].notes != nil {
				f.instruction(b, in, block)
			}
		}
	}
}

func (f *function) instruction(b *ir.Builder, in *spvbin.Inst, block *spvbin.Block) {
	def, set := f.defOf(in)
	info := def.Info.(*spvop.Info)
	op := ir.NewOp(def, ir.Loc{}, nil)
	f.operands = f.operands[:0]
	if set != nil {
		op.SetAttr(spvop.Set, set)
	}
	if in.IsExt() && info.Set == nil {
		op.SetAttr("instruction", ir.IntAttr(ir.I32, int64(in.Args[1])))
		for id := range in.IDs() {
			f.operands = append(f.operands, f.use(in, id, block, block.Inside()))
		}
	} else {
		for rest := in.Operands; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].Slot == rest[0].Slot {
				n++
			}
			f.slot(op, in, block, &info.Slots[rest[0].Slot], rest[:n])
			rest = rest[n:]
		}
	}
	op.AddArgs(f.operands...)
	b.Insert(op)
	if in.Result == 0 {
		return
	}
	if in.Type == 0 {
		panic(in.Errorf("cannot be inside a function"))
	}
	result := &f.ids[in.Index]
	if in.Used || f.m.Def(in.Type).Op != spec.OpTypeVoid {
		op.AddResults(f.typeOf(in.Type))
		result.value = &value{op.Result(0), block, block.Inside()}
	}
	if n := result.notes; n != nil {
		if f.decorate(op, in); n.named {
			op.SetAttr(spvop.DebugName, ir.StringAttr(n.name))
		}
	}
}

// slot converts the operands that fill one entry of the grammar's list.
func (f *function) slot(op *ir.Op, in *spvbin.Inst, block *spvbin.Block, slot *spvop.Slot, operands []spvbin.Operand) {
	first := operands[0]
	switch {
	case slot.Kind.IsEnum():
		op.SetAttr(slot.Attr, f.enum(in, first))
		operands = operands[1:]
		f.setLiterals(op, slot.Literals, in, operands)
	case slot.Variadic && !first.Kind.IsID():
		last := operands[len(operands)-1]
		op.SetAttr(slot.Attr, f.literals(in.Args[first.Start:last.Start+1]))
	case !first.Kind.IsID():
		op.SetAttr(slot.Attr, f.argument(in, first, ir.I32))
	case slot.Variadic:
	case !f.m.Def(in.Word(first)).IsValue():
		op.SetAttr(slot.Attr, f.reference(in, in.Word(first)))
		return
	case slot.HasEnum:
		if a := f.enumConstant(slot.Enum, in.Word(first)); a != nil {
			op.SetAttr(slot.Attr, a)
			return
		}
	}
	for _, o := range operands {
		if o.Kind.IsID() {
			f.operands = append(f.operands, f.use(in, in.Word(o), block, block.Inside()))
		}
	}
}

// setLiterals keeps the parameters of an enumerant that are not ids: the one, or a list.
func (f *function) setLiterals(op *ir.Op, name string, in *spvbin.Inst, params []spvbin.Operand) {
	var words []uint32
	for _, o := range params {
		if !o.Kind.IsID() {
			words = append(words, in.Word(o))
		}
	}
	if len(words) == 1 {
		op.SetAttr(name, ir.IntAttr(ir.I32, int64(words[0])))
	} else if len(words) > 1 {
		op.SetAttr(name, f.literals(words))
	}
}

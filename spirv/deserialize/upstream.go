package deserialize

// This file chooses the spellings that MLIR can read, where the binary has something that its dialect has no op for.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// maxSpelled bounds the parts of a type or constant that is spelled out only for MLIR's sake.
const maxSpelled = 4096

// twins sorts the module's types and constants into classes, whose members a round trip may merge.
func (d *decoder) twins() map[uint32]uint32 {
	class, first := map[uint32]uint32{}, map[string]uint32{}
	for in := range d.m.Outline() {
		if class[in.Result] = in.Result; !spvbin.IsType(in.Op) && !isLiteralConstant(in.Op) && in.Op != spec.OpSpecConstantOp {
			continue
		}
		words := append([]uint32{uint32(in.Op), class[in.Type]}, in.Args...)
		for _, o := range in.Operands {
			if o.Kind.IsID() {
				words[2+o.Start] = class[in.Word(o)]
			}
		}
		key := string(spvbin.Bytes(words))
		if first[key] == 0 {
			first[key] = in.Result
		}
		class[in.Result] = first[key]
	}
	return class
}

// spelledAtUses returns the constants with names or decorations, and the operations on specialization constants, that need no symbol.
// Their values tell them from all others, and only functions use the operations.
func (d *decoder) spelledAtUses() map[uint32]bool {
	var candidates []*spvbin.Inst
	for in := range d.m.Outline() {
		if isLiteralConstant(in.Op) && in.Op != spec.OpUndef && d.notesOn(in) != nil || in.Op == spec.OpSpecConstantOp {
			candidates = append(candidates, in)
		}
	}
	if candidates == nil {
		return nil
	}
	class, members, spelled := d.twins(), map[uint32]int{}, map[uint32]bool{}
	for _, in := range candidates {
		members[class[in.Result]]++
	}
	for _, in := range candidates {
		if spelled[in.Result] = members[class[in.Result]] == 1; in.Op == spec.OpSpecConstantOp {
			spelled[in.Result] = spelled[in.Result] && in.Used && upstreamWraps(spec.Op(in.Grammar.Code))
		}
	}
	// Users come after what they use, but for annotations and modes, which are done first.
	users := slices.Collect(d.m.Outline())
	slices.Reverse(users)
	for _, operations := range []bool{false, true} {
		for _, in := range users {
			if (in.Op == spec.OpSpecConstantOp) != operations || spelled[in.Result] && operations || in.Op == spec.OpName || in.Op == spec.OpDecorate {
				continue
			}
			for id := range in.IDs() {
				if d.m.Def(id).Op == spec.OpSpecConstantOp {
					spelled[id] = false
				}
			}
		}
	}
	return spelled
}

func upstreamWraps(op spec.Op) bool {
	const ops = ` FConvert SConvert UConvert CompositeExtract CompositeInsert IEqual INotEqual LogicalAnd LogicalEqual LogicalNot
		 LogicalNotEqual LogicalOr SGreaterThan SGreaterThanEqual SLessThan SLessThanEqual Select UGreaterThan UGreaterThanEqual ULessThan
		 ULessThanEqual BitwiseAnd BitwiseOr BitwiseXor ShiftLeftLogical ShiftRightArithmetic ShiftRightLogical Not IAdd IMul ISub SDiv SMod
		 SNegate SRem UDiv UMod`
	return slices.Contains(strings.Fields(ops), op.Inst().Name)
}

// specOperation makes the op that computes an OpSpecConstantOp in this function.
func (f *function) specOperation(in *spvbin.Inst) *ir.Value {
	f.spend(in, 64)
	var operands []*ir.Value
	for id := range in.IDs() {
		operands = append(operands, f.use(in, id, f.fn.Blocks[0], f.fn.Body))
	}
	t := f.typeOf(in.Type)
	inner := f.atStart().New(spirv.Inst(spec.Op(in.Grammar.Code)), []*ir.Type{t}, operands...)
	if indices := in.Args[1+len(operands):]; len(indices) > 0 {
		inner.SetAttr("indices", f.literals(indices))
	}
	matchSigns(inner)
	f.annotate(inner, in)
	// MLIR wraps only an op of constants, and a cast is none.
	if slices.ContainsFunc(inner.Args(), func(v *ir.Value) bool {
		return !v.Op().Is(spirv.Constant, spirv.ReferenceOf, spirv.SpecConstantOperation)
	}) {
		return inner.SetAttr(spvop.Specialized, ir.UnitAttr{}).Result(0)
	}
	op := ir.Before(inner).New(spirv.SpecConstantOperation, []*ir.Type{t})
	b := ir.AtEnd(op.AddRegion().AddBlock(), ir.Loc{})
	b.New(ir.LookupOp("spirv.mlir.yield"), nil, b.Insert(inner).Result(0))
	return op.Result(0)
}

// constantAttrs lists the names and decorations of the constants that have no symbol.
func (d *decoder) constantAttrs() ir.Attr {
	var list []ir.Attr
	for in := range d.m.Outline() {
		if isLiteralConstant(in.Op) && d.notesOn(in) != nil && d.info(in).symbol == "" {
			entries := ir.Elems(d.dictionaries([]*spvbin.Inst{in}))[0].(*ir.DictAttr).Entries
			list = append(list, ir.Dict(slices.Concat(entries, d.plainConstant(in).Entries)...))
		}
	}
	if list == nil {
		return nil
	}
	return ir.List(list...)
}

// noteWorkgroupSize moves that decoration from a composite of specialization constants to the module.
// MLIR prints a composite without its attributes, which would change the size of the workgroups.
func noteWorkgroupSize(module *ir.Op) {
	for op := range module.Body(0).Ops() {
		if op.Is(spirv.SpecConstantComposite) && op.StringAttr("built_in") == "WorkgroupSize" {
			module.SetAttr(spvop.WorkgroupSize, ir.SymbolAttr{Name: op.SetAttr("built_in", nil).StringAttr("sym_name")})
			return
		}
	}
}

// plainConstant spells a constant with no attribute that MLIR would refuse: a null one has a type, and no value.
func (d *decoder) plainConstant(in *spvbin.Inst) *ir.DictAttr {
	entries := []ir.NamedAttr{{Name: "type", Value: d.typeOf(in.Type)}}
	if value := d.constant(in); value != spvop.Null {
		d.spend(in, len(value.String()))
		entries = append(entries, ir.NamedAttr{Name: "value", Value: value})
	}
	return ir.Dict(entries...)
}

// zero returns the null constant of type t as zeros, or nil if it has none or more than room.
func (d *decoder) zero(user *spvbin.Inst, t *ir.Type, room uint64) ir.Attr {
	switch info := spirv.InfoOf(t); {
	case t.IsScalar():
		return ir.ScalarAttr{Type: t}
	case t.IsVector() && t.Elem().IsScalar():
		return ir.Dense(t, make([]uint64, t.NumElements())...)
	case info != nil && info.Op == spec.OpTypeArray:
		n, ok := info.Args[1].(ir.ScalarAttr)
		if !ok || n.Bits == 0 || n.Bits > room {
			return nil
		}
		if part := d.zero(user, spirv.Element(t, 0), room/n.Bits); part != nil && d.budget > 1<<19+int(n.Bits)*len(part.String()) {
			list := ir.List(slices.Repeat([]ir.Attr{part}, int(n.Bits))...)
			d.spend(user, len(list.String()))
			return list
		}
	}
	return nil
}

// constituents returns the parts of an OpSpecConstantComposite. MLIR takes only symbols, so a scalar literal gets one, marked as fixed.
func (d *decoder) constituents(b *ir.Builder, in *spvbin.Inst) ir.Attr {
	parts := d.arguments(in, in.Operands, ir.I32)
	for i, part := range parts {
		if _, literal := part.(ir.ScalarAttr); !literal {
			continue
		}
		if d.fixed[part] == "" {
			d.fixed[part] = claim(d.symbols, fmt.Sprintf("%sconstant_%d", spvop.Unnamed, in.Args[i]), in.Args[i])
			b.New(spirv.SpecConstant, nil).SetAttr("sym_name", ir.StringAttr(d.fixed[part])).SetAttr("default_value", part).SetAttr(spvop.Fixed, ir.UnitAttr{})
		}
		parts[i] = ir.SymbolAttr{Name: d.fixed[part]}
	}
	return ir.List(parts...)
}

// typeSize counts the parts of a type when it is spelled out. One that refers to itself has more than maxSpelled.
func (d *decoder) typeSize(in *spvbin.Inst) int {
	info := d.info(in)
	if info.parts == 0 && spvbin.IsType(in.Op) {
		parts := 1
		info.parts = maxSpelled + 1
		for id := range in.IDs() {
			parts = min(parts+d.typeSize(d.m.Def(id)), maxSpelled+1)
		}
		info.parts = parts
	}
	return info.parts
}

// aliasingOf takes from each parameter its decoration Aliased, Restrict or one of their kin, which MLIR wants in arg_attrs.
func (d *decoder) aliasingOf(params []*spvbin.Inst) ir.Attr {
	list, found := slices.Repeat([]ir.Attr{ir.Dict()}, len(params)), false
	for i, param := range params {
		n, t := d.notesOn(param), d.typeOf(param.Type)
		if n == nil || !strings.Contains(t.String(), "PhysicalStorageBuffer") {
			continue
		}
		if at := slices.IndexFunc(n.decorations, func(dec decoration) bool {
			return slices.Contains([]spec.Decoration{spec.DecorationAliased, spec.DecorationRestrict, spec.DecorationAliasedPointer, spec.DecorationRestrictPointer}, dec.kind())
		}); at >= 0 {
			list[i], found = ir.Dict(ir.NamedAttr{Name: "spirv.decoration", Value: spirv.Enum(n.decorations[at].kind())}), true
			n.decorations = slices.Delete(n.decorations, at, at+1)
		}
	}
	if !found {
		return nil
	}
	return ir.List(list...)
}

// unreachable ends a block with OpUnreachable. MLIR allows that only in a block that nothing leads to, so any other gets a marked return.
func (f *function) unreachable(b *ir.Builder, block *spvbin.Block) {
	switch results := f.typeOf(f.fn.Def.Args[1]).Outputs(); {
	case block.Closes == nil && block.Index > 0 && len(block.Preds) == 0:
		b.New(spirv.Inst(spec.OpUnreachable), nil)
	case len(results) == 0:
		b.New(spirv.Inst(spec.OpReturn), nil).SetAttr(spvop.Unreachable, ir.UnitAttr{})
	default:
		b.New(spirv.Inst(spec.OpReturnValue), nil, f.undef(results[0])).SetAttr(spvop.Unreachable, ir.UnitAttr{})
	}
}

// matchSigns casts the operands of op whose signedness MLIR would refuse. The casts are marked, and are no instructions.
func matchSigns(op *ir.Op) {
	if op.NumResults() == 0 || op.NumArgs() == 0 || !op.Has(ir.NoEffects) {
		return
	}
	want := op.Result(0).Type()
	if want.Elem() == ir.I1 {
		want = op.Arg(0).Type()
	}
	var given []*ir.Value
	for i := range op.NumArgs() {
		t := op.Arg(i).Type()
		if t == want || !t.Elem().IsInt() || !want.Elem().IsInt() || t.Elem().Width() != want.Elem().Width() || !slices.Equal(t.Shape(), want.Shape()) {
			continue
		}
		if given == nil {
			if given = op.Args(); op.Def.Fits(op) {
				return
			}
		}
		cast := ir.Before(op).Value(spirv.Inst(spec.OpBitcast), want, op.Arg(i))
		cast.Op().SetAttr(spvop.Implicit, ir.UnitAttr{})
		op.SetArg(i, cast)
	}
}

package deserialize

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

// converting marks a type whose conversion has begun; a decoration's operand can lead back to it.
var converting = new(ir.Type)

func (d *decoder) typeOf(id uint32) *ir.Type {
	in := d.m.Def(id)
	info := d.info(in)
	switch info.typ {
	case converting:
		panic(in.Errorf("the type is defined in terms of itself"))
	case nil:
		info.typ = converting
		info.typ = d.convertType(in)
		d.spend(in, len(info.typ.String()))
	}
	return info.typ
}

func (d *decoder) convertType(in *spvbin.Inst) *ir.Type {
	if t := d.builtinType(in); t != nil {
		return t
	}
	if symbol := d.info(in).symbol; symbol != "" {
		args := []ir.Attr{ir.SymbolAttr{Name: symbol}, d.enum(in, in.Operands[0])}
		return spirv.TypeInfo{Op: spec.OpTypeForwardPointer, Args: args}.Type()
	}
	info := d.dialectType(in)
	if n := d.notesOn(in); in.Op == spec.OpTypeStruct && n != nil && n.name != "" {
		info.Name = claim(d.structNames, identifier(n.name), in.Result)
	}
	t := info.Type()
	// SPIR-V may declare equal aggregates as distinct types, and OpCopyLogical needs them so.
	switch d.repeats[t]++; {
	case d.repeats[t] == 1:
		return t
	case in.Op == spec.OpTypeStruct:
		info.Name = claim(d.structNames, fmt.Sprintf("%sstruct_%d", spvop.Unnamed, in.Result), in.Result)
	case in.Op == spec.OpTypeArray && d.copiesLogically:
		info.Decorations = append(info.Decorations, ir.NamedAttr{Name: spvop.Variant, Value: ir.IntAttr(ir.I64, int64(d.repeats[t]))})
	}
	return info.Type()
}

func isWordPart(r rune) bool {
	return r == '_' || r == '.' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// identifier makes a name fit upstream's syntax for structures.
func identifier(name string) string {
	if name[0] < 'A' {
		name = "_" + name
	}
	return strings.Map(func(r rune) rune {
		if isWordPart(r) {
			return r
		}
		return '_'
	}, name)
}

// builtinType returns nil for the types that the dialect defines.
func (d *decoder) builtinType(in *spvbin.Inst) *ir.Type {
	switch in.Op {
	case spec.OpTypeBool:
		return ir.I1
	case spec.OpTypeInt:
		return ir.IntType(int(in.Args[0]), [...]ir.Signedness{ir.Signless, ir.Signed}[in.Args[1]])
	case spec.OpTypeFloat:
		if len(in.Args) == 1 {
			return map[uint32]*ir.Type{16: ir.F16, 32: ir.F32, 64: ir.F64}[in.Args[0]]
		}
		if in.Args[0] == 16 && spec.KindFPEncoding.Format(in.Args[1]) == "BFloat16KHR" {
			return ir.BF16
		}
	case spec.OpTypeVector:
		return ir.VectorType(d.typeOf(in.Args[0]), int64(in.Args[1]))
	case spec.OpTypeFunction:
		var inputs, outputs []*ir.Type
		for _, id := range in.Args[1:] {
			inputs = append(inputs, d.reference(in, id).(*ir.Type))
		}
		if d.m.Def(in.Args[0]).Op != spec.OpTypeVoid {
			outputs = append(outputs, d.typeOf(in.Args[0]))
		}
		return ir.FuncType(inputs, outputs)
	}
	return nil
}

func (d *decoder) dialectType(in *spvbin.Inst) spirv.TypeInfo {
	info := spirv.TypeInfo{Op: in.Op, Args: d.arguments(in, in.Operands, ir.I64)}
	size := func(i int) {
		if n, ok := d.plainInteger(in.Args[i]); ok && n>>32 == 0 {
			info.Args[i] = ir.IntAttr(ir.I32, int64(n))
		}
	}
	enum := func(i int, kind spec.Kind) {
		if a := d.enumConstant(kind, in.Args[i]); a != nil {
			info.Args[i] = a
		}
	}
	switch in.Op {
	case spec.OpTypeArray:
		size(1)
	case spec.OpTypeCooperativeMatrixKHR:
		enum(1, spec.KindScope)
		size(2)
		size(3)
		enum(4, spec.KindCooperativeMatrixUse)
	}
	if n := d.notesOn(in); n != nil {
		info.Decorations = d.typeDecorations(n)
		for i := range n.members {
			info.MemberDecorations = append(info.MemberDecorations, d.typeDecorations(&n.members[i]))
		}
	}
	return info
}

// typeAttrs lists what types cannot hold without leaving upstream's syntax: names, and decorations
// of builtin types. It also keeps the decorated types that nothing uses.
func (d *decoder) typeAttrs() ir.Attr {
	var list []ir.Attr
	listed := map[*ir.Type]bool{}
	for i := len(d.m.Insts) - 1; i >= 0; i-- {
		in, info := &d.m.Insts[i], d.ids[i]
		if info == nil || info.notes == nil || info.symbol != "" || !spvbin.IsType(in.Op) {
			continue
		}
		unused := info.typ == nil
		t := d.typeOf(in.Result)
		entries := d.typeEntries(t, info.notes)
		if (len(entries) > 0 || unused) && !listed[t] {
			listed[t] = true
			list = append(list, ir.Dict(append(entries, ir.NamedAttr{Name: "type", Value: t})...))
		}
	}
	if list == nil {
		return nil
	}
	slices.Reverse(list)
	return ir.List(list...)
}

func (d *decoder) typeEntries(t *ir.Type, n *notes) (entries []ir.NamedAttr) {
	ownName := ""
	if info := spirv.InfoOf(t); info != nil {
		ownName = info.Name
	} else {
		entries = d.decorationAttrs(n, nil)
	}
	if n.renames(ownName) {
		entries = append(entries, ir.NamedAttr{Name: spvop.DebugName, Value: ir.StringAttr(n.name)})
	}
	if slices.ContainsFunc(n.members, func(member notes) bool { return member.named }) {
		names := make([]ir.Attr, len(n.members))
		for i, member := range n.members {
			if names[i] = (ir.UnitAttr{}); member.named {
				names[i] = ir.StringAttr(member.name)
			}
		}
		entries = append(entries, ir.NamedAttr{Name: spvop.MemberNames, Value: ir.List(names...)})
	}
	return entries
}

package deserialize

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
)

// notes are the name and the decorations of an id or of a member.
type notes struct {
	name        string
	named       bool
	decorations []decoration
	members     []notes
}

// decoration is the operands of an annotation, from the decoration on.
type decoration struct {
	in       *spvbin.Inst
	operands []spvbin.Operand
}

func (d decoration) kind() spec.Decoration { return spec.Decoration(d.in.Word(d.operands[0])) }

// renames reports whether there is a name, and the symbol would not give it back.
func (n *notes) renames(symbol string) bool {
	return n != nil && n.named && (n.name != symbol || symbol == "" || strings.HasPrefix(symbol, spvop.Unnamed))
}

// distinct returns the decorations without exact repeats, which overlapping groups can cause.
func (n *notes) distinct() []decoration {
	if len(n.decorations) < 2 {
		return n.decorations
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(n.decorations), func(d decoration) bool {
		key := string(spvbin.Bytes(d.in.Args[d.operands[0].Start:]))
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func (d *decoder) notesOf(id uint32) *notes {
	info := d.info(d.m.Def(id))
	if info.notes == nil {
		info.notes = &notes{}
		if def := d.m.Def(id); def.Op == spec.OpLabel || def.Op == spec.OpPhi {
			d.annotatesBlocks = true
		}
	}
	return info.notes
}

func (d *decoder) memberNotes(id, member uint32) *notes {
	n := d.notesOf(id)
	if n.members == nil {
		n.members = make([]notes, len(d.m.Def(id).Args))
	}
	return &n.members[member]
}

func (d *decoder) gatherNotes() {
	var groups []*spvbin.Inst
	for in := range d.m.Outline() {
		switch in.Op {
		case spec.OpName:
			n := d.notesOf(in.Args[0])
			n.name, n.named = in.Text(in.Operands[1]), true
		case spec.OpMemberName:
			n := d.memberNotes(in.Args[0], in.Args[1])
			n.name, n.named = in.Text(in.Operands[2]), true
		case spec.OpDecorate, spec.OpDecorateId, spec.OpDecorateString:
			n := d.notesOf(in.Args[0])
			n.decorations = append(n.decorations, decoration{in, in.Operands[1:]})
		case spec.OpMemberDecorate, spec.OpMemberDecorateString, spec.OpMemberDecorateIdEXT:
			n := d.memberNotes(in.Args[0], in.Args[1])
			n.decorations = append(n.decorations, decoration{in, in.Operands[2:]})
		case spec.OpGroupDecorate, spec.OpGroupMemberDecorate:
			groups = append(groups, in)
		}
	}
	for _, in := range groups {
		if d.notesOn(d.m.Def(in.Args[0])) == nil {
			continue
		}
		group := d.notesOf(in.Args[0]).decorations
		for targets := in.Args[1:]; len(targets) > 0; targets = targets[1:] {
			n := d.notesOf(targets[0])
			if in.Op == spec.OpGroupMemberDecorate {
				n, targets = d.memberNotes(targets[0], targets[1]), targets[1:]
			}
			d.spend(in, 128*len(group))
			n.decorations = append(n.decorations, group...)
		}
	}
}

// decorationValue returns a unit, the one parameter, or a list.
func (d *decoder) decorationValue(dec decoration, number *ir.Type) ir.Attr {
	in, params := dec.in, dec.operands[1:]
	switch {
	case dec.kind() == spec.DecorationBuiltIn:
		return ir.StringAttr(spec.BuiltIn(in.Word(params[0])).String())
	case dec.kind() == spec.DecorationLinkageAttributes:
		return spvop.Linkage(in.Text(params[0]), in.Word(params[1]))
	case len(params) == 0:
		return ir.UnitAttr{}
	case len(params) == 1:
		return d.argument(in, params[0], number)
	}
	return ir.List(d.arguments(in, params, number)...)
}

// typeDecorations returns decorations as a type holds them.
func (d *decoder) typeDecorations(n *notes) (list []ir.NamedAttr) {
	for _, dec := range n.distinct() {
		list = append(list, ir.NamedAttr{Name: dec.kind().String(), Value: d.decorationValue(dec, ir.I64)})
	}
	return list
}

// maxRepeats bounds how often one id may have the same decoration.
const maxRepeats = 99

// decorationAttrs returns decorations as an op holds them.
func (d *decoder) decorationAttrs(n *notes, owner *spvop.Info) (list []ir.NamedAttr) {
	seen := map[spec.Decoration]int{}
	for _, dec := range n.distinct() {
		kind := dec.kind()
		if seen[kind]++; seen[kind] > maxRepeats {
			panic(dec.in.Errorf("one id has the decoration %v more than %d times", kind, maxRepeats))
		}
		list = append(list, ir.NamedAttr{Name: spvop.DecorationAttr(kind, seen[kind], owner), Value: d.decorationValue(dec, ir.I32)})
	}
	return list
}

// decorate gives op the decorations of the instruction's result.
func (d *decoder) decorate(op *ir.Op, in *spvbin.Inst) {
	if n := d.notesOn(in); n != nil {
		owner, _ := op.Def.Info.(*spvop.Info)
		for _, a := range d.decorationAttrs(n, owner) {
			op.SetAttr(a.Name, a.Value)
		}
	}
}

// dictionaries returns a list of the names and decorations of each result, or nil if there are none.
func (d *decoder) dictionaries(insts []*spvbin.Inst) ir.Attr {
	if !slices.ContainsFunc(insts, func(in *spvbin.Inst) bool { return d.notesOn(in) != nil }) {
		return nil
	}
	list := make([]ir.Attr, len(insts))
	for i, in := range insts {
		var entries []ir.NamedAttr
		if n := d.notesOn(in); n != nil {
			if entries = d.decorationAttrs(n, nil); n.named {
				entries = append(entries, ir.NamedAttr{Name: spvop.DebugName, Value: ir.StringAttr(n.name)})
			}
		}
		list[i] = ir.Dict(entries...)
	}
	return ir.List(list...)
}

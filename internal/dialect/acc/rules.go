package acc

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// Listing returns the directives of the given kinds, or of any, that list the result of an entry op.
func Listing(entry *ir.Op, kinds ...*ir.OpDef) (directives []*ir.Op) {
	for use := range entry.Result(0).Uses() {
		if IsDirective(use.Op) && (kinds == nil || use.Op.Is(kinds...)) {
			directives = append(directives, use.Op)
		}
	}
	return directives
}

// DirectiveOf returns the directive to which a clause belongs, or nil if it outlasts each that lists it.
func DirectiveOf(entry *ir.Op) *ir.Op {
	all := Listing(entry)
	for _, d := range all {
		outside := func(other *ir.Op) bool { return !d.Contains(other) && (!d.Is(EnterData) || !other.Is(ExitData)) }
		if d.Block() == entry.Block() && !slices.ContainsFunc(all, outside) {
			return d
		}
	}
	return nil
}

// IsDynamic reports whether a clause lasts until an acc.exit_data, and not until its own exit op.
func IsDynamic(entry *ir.Op) bool {
	return Listing(entry, EnterData) != nil || DirectiveOf(entry) == nil && entry.Attr("structured") == ir.BoolAttr(false)
}

// Unpaired returns the clauses that end with a directive, because they have no exit op and no later use.
func Unpaired(directive *ir.Op) (entries []*ir.Op) {
	later := func(u *ir.Use) bool {
		other := directive.Block().Ancestor(u.Op)
		return IsExit(u.Op) || other == nil || directive.Before(other)
	}
	for _, v := range Group(directive, "data") {
		if !directive.Is(EnterData, Update) && directive.NumResults() == 0 && !IsPrivate(v.Op()) && directive.Block() == v.Block() &&
			!slices.ContainsFunc(slices.Collect(v.Uses()), later) {
			entries = append(entries, v.Op())
		}
	}
	return entries
}

// original is [Variable], but also looks through private variables and views.
func original(v *ir.Value) *ir.Value {
	for op := v.Op(); IsEntry(op) || op != nil && op.Has(ir.ViewLike); op = v.Op() {
		v = op.Arg(0)
	}
	return v
}

// ScalarAttr numbers a memref.alloca, and scalarsAttr lists the numbers of those that are firstprivate in a compute construct.
const ScalarAttr, scalarsAttr = "spvgen.scalar", "spvgen.firstprivate"

// NoteLocalScalars makes the answers of [IsLocalScalar] under root outlast inlining, after which
// a callee's argument looks like its own variable, and a routine's clauses like those of its caller.
func NoteLocalScalars(root *ir.Op) {
	var constructs []*ir.Op
	var last int64
	for op := range root.Walk() {
		if op.Is(Parallel, Serial) && op.Attr(scalarsAttr) == nil {
			constructs = append(constructs, op)
		} else if op.Is(memref.Alloca) {
			last = max(last, op.IntAttr(ScalarAttr))
		}
	}
	for _, op := range constructs {
		var numbers []int64
		for _, v := range op.Captures() {
			if !IsLocalScalar(op, v) {
				continue
			}
			if v.Op().Attr(ScalarAttr) == nil {
				last++
				v.Op().SetAttr(ScalarAttr, ir.IntAttr(ir.I64, last))
			}
			numbers = append(numbers, v.Op().IntAttr(ScalarAttr))
		}
		op.SetAttr(scalarsAttr, ir.Array(ir.I64, numbers...))
	}
}

// IsLocalScalar reports whether v is firstprivate in a compute construct, without a clause, where it is not present.
func IsLocalScalar(construct *ir.Op, v *ir.Value) bool {
	if construct.Is(Kernels) || !v.Op().Is(memref.Alloca) || v.Type().Rank() > 0 {
		return false
	}
	if noted := construct.Attr(scalarsAttr); noted != nil {
		return slices.Contains(ir.Ints(noted), v.Op().IntAttr(ScalarAttr))
	}
	for op := range construct.Walk() {
		if IsCompute(op) || op.Is(Loop) {
			if slices.ContainsFunc(append(Group(op, "data"), op.Group("reduction")...), func(listed *ir.Value) bool { return original(listed) == v }) {
				return false
			}
		}
	}
	return true
}

// CountsGangs reports whether the code that all gangs of a construct run has an effect for each of them:
// an atomic update, or a term of one of its reductions. If not, one gang can stand for all.
func CountsGangs(construct *ir.Op) bool {
	reduced := func(v *ir.Value) bool {
		return slices.ContainsFunc(construct.Group("reduction"), func(r *ir.Value) bool { return original(r) == original(v) })
	}
	for op := range construct.Walk() {
		writes := !IsEntry(op) && !op.Has(ir.ReadOnly) && !op.Has(ir.NoEffects) && slices.ContainsFunc(op.Args(), reduced)
		if op == construct || !writes && !op.Is(AtomicUpdate, memref.AtomicRMW, memref.GenericAtomicRMW) {
			continue
		}
		for op != construct && !SharedByGangs(op) {
			op = op.Parent()
		}
		if op == construct {
			return len(Gangs(construct)) > 0
		}
	}
	return false
}

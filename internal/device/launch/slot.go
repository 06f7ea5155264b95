package launch

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// Attributes of the arguments and results of a function or a kernel.
const (
	// SlotAttr asks for a descriptor set and a binding.
	SlotAttr = "spirv.interface_var_abi"
	// SpecIDAttr makes a scalar a specialization constant, and DefaultAttr is its value unless a pipeline sets another.
	SpecIDAttr  = "spvgen.spec_id"
	DefaultAttr = "spvgen.default"
)

// StandaloneAttr marks a gpu.func whose arguments are all part of its interface, used or not, under their [NameAttr].
const StandaloneAttr = "spvgen.standalone"

// DeclaredSizeAttr on a launch has the workgroup size that its kernel declares, if the launch itself gives another.
const DeclaredSizeAttr = "spvgen.workgroup_size"

// ContentAttr on a memref.alloca of words holds the elements that it starts with.
const ContentAttr = "spvgen.content"

// Slot is the place of a descriptor.
type Slot struct{ Set, Binding int }

func (s Slot) String() string { return fmt.Sprintf("set %d, binding %d", s.Set, s.Binding) }

// Attr returns the value of a [SlotAttr].
func (s Slot) Attr() ir.Attr {
	return ir.DialectAttr{Name: SlotAttr, Body: fmt.Sprintf("(%d, %d)", s.Set, s.Binding)}
}

// Attrs returns the attributes of argument or result i of fn, as list is arg_attrs or res_attrs.
func Attrs(fn *ir.Op, list string, i int) *ir.DictAttr {
	if dicts, ok := fn.Attr(list).(*ir.ListAttr); ok && i < len(dicts.Elems) {
		if dict, ok := dicts.Elems[i].(*ir.DictAttr); ok {
			return dict
		}
	}
	return ir.Dict()
}

var slotSyntax = regexp.MustCompile(`^\s*\(\s*(\d+)\s*,\s*(\d+)\s*\)\s*(?:,\s*(\w+)\s*)?$`)

// SlotOf reads the [SlotAttr] among the attributes of an argument or a result of fn. It refuses one that cannot be honoured.
func SlotOf(fn *ir.Op, attrs *ir.DictAttr) (_ Slot, ok bool) {
	const maxSet, maxBinding = 31, 1<<16 - 1
	if attrs.Get(SlotAttr) == nil {
		return Slot{}, false
	}
	a, _ := attrs.Get(SlotAttr).(ir.DialectAttr)
	parts := slotSyntax.FindStringSubmatch(a.Body)
	if a.Name != SlotAttr || parts == nil {
		panic(fn.Errorf("has a %s that is not of the form #%[1]s<(SET, BINDING)>", SlotAttr))
	}
	// A number that is too long becomes the greatest int.
	set, _ := strconv.Atoi(parts[1])
	binding, _ := strconv.Atoi(parts[2])
	switch {
	case set > maxSet || binding > maxBinding:
		panic(fn.Errorf("has %v; a set is at most %d and a binding at most %d", a, maxSet, maxBinding))
	case parts[3] != "" && parts[3] != "StorageBuffer":
		panic(fn.Errorf("has %v, but an argument with a binding is always in a StorageBuffer", a))
	}
	return Slot{set, binding}, true
}

// markAttr holds a slot on an access, and standInAttr on an op that is only there to carry one.
const markAttr, standInAttr = "spvgen.slot", "spvgen.slot_of"

// AskSlot notes, in the body of a launch, where a buffer is to be bound. Passes replace both the buffer and the
// accesses to it, so the note is an atomic that changes nothing, which they all keep.
func AskSlot(b *ir.Builder, buffer *ir.Value, slot Slot) {
	t := buffer.Type()
	kind, combiner := "addi", arith.AddI
	if t.Elem().IsFloat() {
		kind, combiner = "addf", arith.AddF
	}
	at := make([]*ir.Value, t.Rank())
	for d := range at {
		at[d] = arith.Idx(b, 0)
	}
	memref.NewAtomicRMW(b, kind, arith.Const(b, arith.Identity(combiner, t.Elem())), buffer, at...).Op().SetAttr(standInAttr, slot.Attr())
}

// Slots returns those that were asked for the buffers of l. It moves the notes of [AskSlot] to the real accesses.
func (l Launch) Slots() map[*ir.Value]Slot {
	slots := map[*ir.Value]Slot{}
	for op := range l.Walk() {
		if mark := cmp.Or(op.Attr(markAttr), op.Attr(standInAttr)); mark != nil {
			root := Accesses(op)[0].Root()
			if _, known := slots[root]; !known {
				slots[root], _ = SlotOf(l.Op, ir.Dict(ir.NamedAttr{Name: SlotAttr, Value: mark}))
			}
		}
	}
	if len(slots) == 0 {
		return nil
	}
	for _, a := range Accesses(l.Op) {
		if slot, ok := slots[a.Root()]; a.Op.Attr(standInAttr) != nil {
			a.Op.Erase()
		} else if ok {
			a.Op.SetAttr(markAttr, slot.Attr())
		}
	}
	return slots
}

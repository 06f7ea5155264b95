package scf

import (
	"cmp"

	"github.com/spvgen/spvgen/ir"
)

// Carried returns the operand from which result i of a For or Forall starts, and the argument that stands for it in the body.
func Carried(loop *ir.Op, i int) (init int, arg *ir.Value) {
	args := loop.Body(0).Args()
	return loop.NumArgs() - loop.NumResults() + i, args[len(args)-loop.NumResults()+i]
}

// Slot is one value that a For, If or While carries.
type Slot struct {
	// Feeds are the operands that give it, and Values the block arguments and results that receive it.
	Feeds  []Operand
	Values []*ir.Value
}

// Operand is a position among the operands of an op.
type Operand struct {
	Op    *ir.Op
	Index int
}

// Value returns what is there now.
func (o Operand) Value() *ir.Value { return o.Op.Arg(o.Index) }

// SlotOf returns the slot that v receives. It is empty if there is none.
func SlotOf(v *ir.Value) Slot {
	op, i := cmp.Or(v.Op(), v.Block().Parent()), v.Index()
	end := func(region, operand int) Operand { return Operand{op.Body(region).Last(), operand} }
	switch {
	case op.Is(If):
		return Slot{[]Operand{end(0, i), end(1, i)}, []*ir.Value{v}}
	case op.Is(For) && v != op.Body(0).Arg(0):
		if v.Op() == nil {
			i-- // the induction variable comes first
		}
		init, arg := Carried(op, i)
		return Slot{[]Operand{{op, init}, end(0, i)}, []*ir.Value{arg, op.Result(i)}}
	case op.Is(While) && v.Block() == op.Body(0):
		return Slot{[]Operand{{op, i}, end(1, i)}, []*ir.Value{v}}
	case op.Is(While):
		return Slot{[]Operand{end(0, 1+i)}, []*ir.Value{op.Body(1).Arg(i), op.Result(i)}}
	}
	return Slot{}
}

// Slots returns all slots of a For, If or While.
func Slots(op *ir.Op) (slots []Slot) {
	received := op.Results()
	if op.Is(While) {
		received = append(received, op.Body(0).Args()...)
	}
	for _, v := range received {
		slots = append(slots, SlotOf(v))
	}
	return slots
}

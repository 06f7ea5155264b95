package ir

import "iter"

// Value is an SSA value: the result of an op or the argument of a block.
type Value struct {
	typ      *Type
	op       *Op
	block    *Block
	index    int
	firstUse *Use
	// replacement is what last took over the uses.
	replacement *Value
}

// Use is one operand of an op.
type Use struct {
	Op         *Op
	Index      int
	value      *Value
	prev, next *Use
}

// Set makes the operand refer to v.
func (u *Use) Set(v *Value) {
	if u.value != nil {
		if u.prev != nil {
			u.prev.next = u.next
		} else {
			u.value.firstUse = u.next
		}
		if u.next != nil {
			u.next.prev = u.prev
		}
	}
	u.value, u.prev, u.next = v, nil, nil
	if v != nil {
		if u.next = v.firstUse; u.next != nil {
			u.next.prev = u
		}
		v.firstUse = u
	}
}

// Type returns the value's type.
func (v *Value) Type() *Type { return v.typ }

// SetType changes the value's type. The caller keeps its uses valid.
func (v *Value) SetType(t *Type) { v.typ = t }

// Op returns the op whose result v is, or nil for a block argument.
func (v *Value) Op() *Op { return v.op }

// DefinedBy returns the op whose result v is if def defines that op, else nil.
func (v *Value) DefinedBy(def *OpDef) *Op {
	if v.op != nil && v.op.Def == def {
		return v.op
	}
	return nil
}

// Index returns v's position among its op's results or its block's arguments.
func (v *Value) Index() int { return v.index }

// Block returns the block in which v is defined.
func (v *Value) Block() *Block {
	if v.op != nil {
		return v.op.block
	}
	return v.block
}

// Constant returns the value of the constant op that defines v, or nil.
func (v *Value) Constant() Attr {
	if v.op != nil && v.op.Has(ConstantLike) {
		return v.op.Attr("value")
	}
	return nil
}

// ConstantInt returns the signed value of v if it is a scalar integer constant.
func (v *Value) ConstantInt() (int64, bool) {
	if s, ok := v.Constant().(ScalarAttr); ok && s.Type.IsIntOrIndex() {
		return s.Int(), true
	}
	return 0, false
}

// Uses yields the uses of v. The loop may change or erase the op that it was given.
func (v *Value) Uses() iter.Seq[*Use] {
	return func(yield func(*Use) bool) {
		var room [8]*Use
		uses := room[:0]
		for u := v.firstUse; u != nil; u = u.next {
			uses = append(uses, u)
		}
		for _, u := range uses {
			if u.value == v && !yield(u) {
				return
			}
		}
	}
}

// Unused reports whether v has no use.
func (v *Value) Unused() bool { return v.firstUse == nil }

// OnlyUse returns the use of v if it has exactly one, else nil.
func (v *Value) OnlyUse() *Use {
	if v.firstUse != nil && v.firstUse.next == nil {
		return v.firstUse
	}
	return nil
}

// ReplaceUses makes every use of v refer to w.
func (v *Value) ReplaceUses(w *Value) {
	v.replacement = w
	for v != w && v.firstUse != nil {
		v.firstUse.Set(w)
	}
}

// Replacement returns the value last given to [Value.ReplaceUses], or nil. It leads from an erased op to its successor.
func (v *Value) Replacement() *Value { return v.replacement }

// DefinedIn reports whether v is defined in one of op's regions, at any depth.
func (v *Value) DefinedIn(op *Op) bool {
	b := v.Block()
	return b != nil && op.Contains(b.Parent())
}

package ir

import "iter"

// Walk yields op and the ops in it, each before those that it holds.
// The loop may erase, move and add ops; it does not see those added to a block that it has entered.
func (op *Op) Walk() iter.Seq[*Op] {
	return func(yield func(*Op) bool) { op.walk(false, yield) }
}

// WalkPost is Walk with each op after those that it holds.
func (op *Op) WalkPost() iter.Seq[*Op] {
	return func(yield func(*Op) bool) { op.walk(true, yield) }
}

func (op *Op) walk(post bool, yield func(*Op) bool) bool {
	if !post && !yield(op) {
		return false
	}
	for _, r := range op.regions {
		for _, b := range r.blocks {
			for inner := range b.Ops() {
				if !inner.walk(post, yield) {
					return false
				}
			}
		}
	}
	return !post || yield(op)
}

// Captures returns the values from outside that op's regions use, in order of first use.
func (op *Op) Captures() []*Value {
	var values []*Value
	seen := map[*Value]bool{}
	for inner := range op.Walk() {
		for _, u := range inner.operands {
			if inner != op && u.value.Block() != inner.block && !u.value.DefinedIn(op) && !seen[u.value] {
				seen[u.value] = true
				values = append(values, u.value)
			}
		}
	}
	return values
}

// Inputs returns the operands, and then the [Op.Captures], in a new slice.
func (op *Op) Inputs() []*Value {
	if len(op.regions) == 0 {
		return op.Args()
	}
	return append(op.Args(), op.Captures()...)
}

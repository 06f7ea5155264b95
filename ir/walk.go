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

// Effects is what running an op may do besides computing its results.
type Effects uint8

// The effects, from least to most.
const (
	// Pure ops may be removed, repeated and reordered.
	Pure Effects = iota
	// Reads means reading or allocating memory. Such an op may be removed if it is unused.
	Reads
	// Writes means anything else.
	Writes
)

// Effects returns the greatest effect of op and the ops in it.
func (op *Op) Effects() Effects {
	e := Writes
	switch {
	case op.Has(NoEffects):
		e = Pure
	case op.Has(ReadOnly):
		e = Reads
	case op.Has(ViaMemRefs):
		e = Pure
		for _, u := range op.operands {
			if u.value.typ.IsMemRef() {
				return Writes
			}
		}
	}
	for _, r := range op.regions {
		for _, b := range r.blocks {
			for inner := b.first; inner != nil && e < Writes; inner = inner.next {
				e = max(e, inner.Effects())
			}
		}
	}
	return e
}

// Mapping says which values stand for which in a copy.
type Mapping map[*Value]*Value

// Get returns what stands for v: v itself if nothing does.
func (m Mapping) Get(v *Value) *Value {
	if w, ok := m[v]; ok {
		return w
	}
	return v
}

// GetAll returns what stands for each of values.
func (m Mapping) GetAll(values []*Value) []*Value {
	mapped := make([]*Value, len(values))
	for i, v := range values {
		mapped[i] = m.Get(v)
	}
	return mapped
}

// SetAll maps each of from to its counterpart in to.
func (m Mapping) SetAll(from, to []*Value) {
	for i, v := range from {
		m[v] = to[i]
	}
}

// Clone returns a deep copy of op that is in no block. Operands go through m, which gains the values copied.
func (op *Op) Clone(m Mapping) *Op {
	if len(op.regions) == 0 {
		c := op.cloneShape(m, nil, nil)
		c.copyArgs(op, m)
		return c
	}
	// Operands come last: with several blocks, a use may be listed before its definition.
	var pairs [][2]*Op
	blocks := map[*Block]*Block{}
	c := op.cloneShape(m, blocks, &pairs)
	for _, pair := range pairs {
		pair[1].copyArgs(pair[0], m)
	}
	return c
}

func (op *Op) copyArgs(from *Op, m Mapping) {
	for i, u := range from.operands {
		op.operands[i].Set(m.Get(u.value))
	}
}

// cloneShape copies op but leaves all operands unset.
func (op *Op) cloneShape(m Mapping, blocks map[*Block]*Block, pairs *[][2]*Op) *Op {
	types := make([]*Type, 0, 4)
	for _, v := range op.results {
		types = append(types, v.typ)
	}
	c := allocateOp(types, len(op.operands))
	c.Def, c.Loc, c.attrs = op.Def, op.Loc, op.attrs
	m.SetAll(op.results, c.results)
	for _, b := range op.Successors {
		if copied, ok := blocks[b]; ok {
			b = copied
		}
		c.Successors = append(c.Successors, b)
	}
	if pairs != nil {
		*pairs = append(*pairs, [2]*Op{op, c})
	}
	for _, r := range op.regions {
		region := c.AddRegion()
		for _, b := range r.blocks {
			blocks[b] = region.AddBlock(TypesOf(b.args)...)
			blocks[b].argNames = b.argNames
			m.SetAll(b.args, blocks[b].args)
		}
		for _, b := range r.blocks {
			for inner := b.first; inner != nil; inner = inner.next {
				blocks[b].Insert(inner.cloneShape(m, blocks, pairs), nil)
			}
		}
	}
	return c
}

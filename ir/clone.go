package ir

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

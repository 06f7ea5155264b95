package ir

// Builder creates ops at one place in a block.
type Builder struct {
	// Loc is given to each new op.
	Loc    Loc
	block  *Block
	before *Op
}

// Before returns a builder that inserts just before op, with op's location.
func Before(op *Op) *Builder { return &Builder{op.Loc, op.block, op} }

// After returns a builder that inserts just after op, with op's location.
func After(op *Op) *Builder { return &Builder{op.Loc, op.block, op.next} }

// AtEnd returns a builder that appends to block.
func AtEnd(block *Block, loc Loc) *Builder { return &Builder{loc, block, nil} }

// AtStart returns a builder that inserts before all that block now holds.
func AtStart(block *Block, loc Loc) *Builder { return &Builder{loc, block, block.first} }

// Block returns the block that b inserts into.
func (b *Builder) Block() *Block { return b.block }

// Insert moves op to the builder's place and returns it.
func (b *Builder) Insert(op *Op) *Op {
	b.block.Insert(op, b.before)
	return op
}

// New creates an op. Attributes and regions are added to it afterwards.
func (b *Builder) New(def *OpDef, results []*Type, operands ...*Value) *Op {
	return b.Insert(NewOp(def, b.Loc, results, operands...))
}

// Value creates an op with one result, of type t, and returns that result.
func (b *Builder) Value(def *OpDef, t *Type, operands ...*Value) *Value {
	return b.New(def, []*Type{t}, operands...).results[0]
}

// NewGrouped creates an op from one list of operands for each group that def declares.
func (b *Builder) NewGrouped(def *OpDef, results []*Type, groups ...[]*Value) *Op {
	op := b.New(def, results)
	op.SetGroups(groups...)
	return op
}

// Clone inserts a copy of op; see [Op.Clone].
func (b *Builder) Clone(op *Op, m Mapping) *Op { return b.Insert(op.Clone(m)) }

// CloneBody inserts copies of the ops of block, less its terminator, with args for the block's arguments.
// It returns what stands for the terminator's operands.
func (b *Builder) CloneBody(block *Block, args ...*Value) []*Value {
	m := Mapping{}
	m.SetAll(block.args, args)
	for op := block.first; op != block.last; op = op.next {
		b.Clone(op, m)
	}
	return m.GetAll(block.last.Args())
}

// MoveBody is CloneBody, but moves the ops and leaves block empty.
func (b *Builder) MoveBody(block *Block, args ...*Value) []*Value {
	for i, arg := range block.args {
		arg.ReplaceUses(args[i])
	}
	for block.first != block.last {
		b.Insert(block.first)
	}
	results := block.last.Args()
	block.last.Erase()
	return results
}

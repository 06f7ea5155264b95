package ir

import (
	"iter"
	"slices"
	"sync/atomic"
)

// Region is a list of blocks inside an op. Control enters at the first.
type Region struct {
	op     *Op
	blocks []*Block
}

// Op returns the op that holds r.
func (r *Region) Op() *Op { return r.op }

// Blocks returns the blocks. The slice must not be changed.
func (r *Region) Blocks() []*Block { return slices.Clip(r.blocks) }

// AddBlock appends a new block with arguments of the given types.
func (r *Region) AddBlock(args ...*Type) *Block {
	b := NewBlock(args...)
	r.Append(b)
	return b
}

// Append adds a block that is in no region.
func (r *Region) Append(b *Block) {
	b.region = r
	r.blocks = append(r.blocks, b)
}

// TakeBlocks empties r and returns its blocks, which may be appended to any region.
func (r *Region) TakeBlocks() []*Block {
	blocks := r.Blocks()
	r.blocks = nil
	for _, b := range blocks {
		b.region = nil
	}
	return blocks
}

// Block is a list of ops that run in order.
type Block struct {
	region      *Region
	args        []*Value
	argNames    []string // as a parsed function had them
	first, last *Op
	size        int
	numbered    bool
	// listed holds the ops of a long block until it next changes. Following their links waits for memory at every op.
	listed atomic.Pointer[[]*Op]
}

// NewBlock returns an empty block that is in no region.
func NewBlock(args ...*Type) *Block {
	b := &Block{}
	for _, t := range args {
		b.AddArg(t)
	}
	return b
}

// Region returns the region that holds b, or nil.
func (b *Block) Region() *Region { return b.region }

// Parent returns the op that holds b, or nil.
func (b *Block) Parent() *Op {
	if b.region == nil {
		return nil
	}
	return b.region.op
}

// Args returns the arguments. The slice must not be changed.
func (b *Block) Args() []*Value { return slices.Clip(b.args) }

// Arg returns argument i.
func (b *Block) Arg(i int) *Value { return b.args[i] }

// AddArg appends an argument.
func (b *Block) AddArg(t *Type) *Value {
	b.args = appendValue(b.args, Value{typ: t, block: b})
	return b.args[len(b.args)-1]
}

// RemoveArg removes argument i, which must be unused.
func (b *Block) RemoveArg(i int) { b.args, b.argNames = removeValue(b.args, i), nil }

// ArgName returns the name, without its %, that argument i of a function had in the parsed text, or "".
func (b *Block) ArgName(i int) string {
	if i >= len(b.argNames) {
		return ""
	}
	return b.argNames[i]
}

// First returns the first op, or nil.
func (b *Block) First() *Op { return b.first }

// Last returns the last op, which in a finished block is its terminator.
func (b *Block) Last() *Op { return b.last }

// Ops yields the ops that b has when the loop starts, less those that have left it since.
func (b *Block) Ops() iter.Seq[*Op] {
	return func(yield func(*Op) bool) {
		var room [shortBlock]*Op
		for _, op := range b.list(room[:0]) {
			if op.block == b && !yield(op) {
				return
			}
		}
	}
}

// shortBlock is the number of ops that a loop lists on its stack.
const shortBlock = 32

// list returns the ops that b has now, in room if they fit. The slice must not be changed.
func (b *Block) list(room []*Op) []*Op {
	if b.size <= cap(room) {
		return b.appendOps(room)
	}
	ops := b.listed.Load()
	if ops == nil {
		ops = new(b.appendOps(make([]*Op, 0, b.size)))
		b.listed.Store(ops)
	}
	return *ops
}

func (b *Block) appendOps(ops []*Op) []*Op {
	for op := b.first; op != nil; op = op.next {
		ops = append(ops, op)
	}
	return ops
}

// resize notes that an op has come or gone.
func (b *Block) resize(by int) {
	b.size += by
	if b.listed.Load() != nil { // a load is much cheaper than a store
		b.listed.Store(nil)
	}
}

// Insert moves op into b, before the op before, or to the end if that is nil.
func (b *Block) Insert(op, before *Op) {
	if op == before {
		return
	}
	op.Detach()
	b.resize(1)
	op.block, op.next, op.prev = b, before, b.last
	if before != nil {
		op.prev, before.prev = before.prev, op
	} else {
		b.last = op
	}
	low := 0
	if op.prev != nil {
		op.prev.next, low = op, op.prev.order
	} else {
		b.first = op
	}
	op.order = low + orderGap
	if before != nil {
		op.order = (low + before.order) / 2
	}
	b.numbered = b.numbered && op.order > low
}

// orderGap leaves room, so that few insertions force a block to be numbered again.
const orderGap = 1 << 10

func (b *Block) number() {
	if !b.numbered {
		for op, n := b.first, orderGap; op != nil; op, n = op.next, n+orderGap {
			op.order = n
		}
		b.numbered = true
	}
}

// Ancestor returns the op of b that is op or holds it, or nil.
func (b *Block) Ancestor(op *Op) *Op {
	for op != nil && op.block != b {
		op = op.Parent()
	}
	return op
}

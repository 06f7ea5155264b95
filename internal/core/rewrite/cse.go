package rewrite

import (
	"hash/maphash"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// CSE replaces each pure op that has no regions by an equal one that dominates it.
func CSE(root *ir.Op) { newCSE().regions(root) }

// opKey holds enough of an op to make collisions rare. It is plain memory, which is hashed in one step.
type opKey struct {
	def      *ir.OpDef
	result   *ir.Type
	operands [3]*ir.Value
	attr     uint64
	owner    *ir.Op
}

type cse struct {
	seed maphash.Seed
	// The ops with one hash form a chain from the latest back. A link is a position in known, counted from 1.
	latest map[uint32]int32
	known  []knownOp
	// inScope holds the positions in known of the ops that dominate the current one.
	inScope []int
}

// knownOp has no op once its block has ended.
type knownOp struct {
	op      *ir.Op
	earlier int32
}

func newCSE() *cse { return &cse{seed: maphash.MakeSeed(), latest: map[uint32]int32{}} }

func (c *cse) regions(op *ir.Op) {
	if op.Has(ir.Isolated) {
		c = newCSE()
	}
	for _, r := range op.Regions() {
		for _, block := range r.Blocks() {
			mark := len(c.inScope)
			for inner := range block.Ops() {
				c.visit(inner)
			}
			for _, i := range c.inScope[mark:] {
				c.known[i].op = nil
			}
			c.inScope = c.inScope[:mark]
		}
	}
}

func (c *cse) visit(op *ir.Op) {
	if len(op.Regions()) > 0 {
		c.regions(op)
		return
	}
	if op.NumResults() == 0 || op.Effects() != ir.Pure {
		return
	}
	key := c.hash(op)
	// Blocks end in the reverse of the order that they start in, so the ops out of scope are all at the head of a chain.
	head := c.latest[key]
	for head != 0 && c.known[head-1].op == nil {
		head = c.known[head-1].earlier
	}
	for link := head; link != 0; link = c.known[link-1].earlier {
		if other := c.known[link-1].op; equal(op, other) {
			op.ReplaceWith(other.Results()...)
			return
		}
	}
	c.inScope, c.known = append(c.inScope, len(c.known)), append(c.known, knownOp{op, head})
	c.latest[key] = int32(len(c.known))
}

func (c *cse) hash(op *ir.Op) uint32 {
	key := opKey{def: op.Def, result: op.Result(0).Type(), owner: owner(op)}
	for i := range min(op.NumArgs(), len(key.operands)) {
		key.operands[i] = op.Arg(i)
	}
	if attrs := op.Attrs(); len(attrs) > 0 {
		key.attr = maphash.Comparable(c.seed, attrs[len(attrs)-1].Value)
	}
	return uint32(maphash.Comparable(c.seed, key))
}

// owner returns the op around op if op's value depends on it.
func owner(op *ir.Op) *ir.Op {
	if op.Has(ir.Positional) {
		return op.Parent()
	}
	return nil
}

func equal(op, other *ir.Op) bool {
	if op.Def != other.Def || op.NumArgs() != other.NumArgs() || owner(op) != owner(other) {
		return false
	}
	for i := range op.NumArgs() {
		if op.Arg(i) != other.Arg(i) {
			return false
		}
	}
	return slices.Equal(op.Attrs(), other.Attrs()) &&
		slices.EqualFunc(op.Results(), other.Results(), func(v, w *ir.Value) bool { return v.Type() == w.Type() })
}

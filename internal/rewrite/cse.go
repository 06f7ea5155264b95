package rewrite

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// CSE replaces each pure op that has no regions by an equal one that dominates it.
func CSE(root *ir.Op) { (&cse{latest: map[opKey]int32{}}).regions(root) }

// opKey holds enough of an op to make collisions rare.
type opKey struct {
	def      *ir.OpDef
	result   *ir.Type
	operands [3]*ir.Value
	attr     ir.Attr
	// owner is set for an op whose value depends on the op around it.
	owner *ir.Op
}

type cse struct {
	// The ops with one key form a chain from the latest back. A link is a position in known, counted from 1.
	latest map[opKey]int32
	known  []knownOp
	// inScope holds the positions in known of the ops that dominate the current one.
	inScope []int
}

// knownOp has no op once its block has ended.
type knownOp struct {
	op      *ir.Op
	earlier int32
}

func (c *cse) regions(op *ir.Op) {
	if op.Has(ir.Isolated) {
		c = &cse{latest: map[opKey]int32{}}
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
	key := opKey{def: op.Def, result: op.Result(0).Type()}
	if op.NumArgs() == 0 && op.Name() == "linalg.index" {
		key.owner = op.Parent()
	}
	for i := range min(op.NumArgs(), len(key.operands)) {
		key.operands[i] = op.Arg(i)
	}
	if attrs := op.Attrs(); len(attrs) > 0 {
		key.attr = attrs[len(attrs)-1].Value
	}
	// Blocks end in the reverse of the order that they start in, so the ops out of scope are all at the head of a chain.
	head := c.latest[key]
	for head != 0 && c.known[head-1].op == nil {
		head = c.known[head-1].earlier
	}
	for link := head; link != 0; link = c.known[link-1].earlier {
		other := c.known[link-1].op
		if slices.Equal(op.Attrs(), other.Attrs()) && slices.Equal(op.Args(), other.Args()) &&
			slices.Equal(ir.TypesOf(op.Results()), ir.TypesOf(other.Results())) {
			op.ReplaceWith(other.Results()...)
			return
		}
	}
	c.inScope, c.known = append(c.inScope, len(c.known)), append(c.known, knownOp{op, head})
	c.latest[key] = int32(len(c.known))
}

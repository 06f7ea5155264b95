package rewrite

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// CSE replaces each pure op that has no regions by an equal one that dominates it.
func CSE(root *ir.Op) { (&cse{known: map[opKey][]*ir.Op{}}).regions(root) }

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
	known map[opKey][]*ir.Op
	added []opKey
}

func (c *cse) regions(op *ir.Op) {
	if op.Has(ir.Isolated) {
		c = &cse{known: map[opKey][]*ir.Op{}}
	}
	for _, r := range op.Regions() {
		for _, block := range r.Blocks() {
			mark := len(c.added)
			for inner := range block.Ops() {
				c.visit(inner)
			}
			for _, key := range c.added[mark:] {
				c.known[key] = c.known[key][:len(c.known[key])-1]
			}
			c.added = c.added[:mark]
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
	for _, other := range c.known[key] {
		if slices.Equal(op.Attrs(), other.Attrs()) && slices.Equal(op.Args(), other.Args()) &&
			slices.Equal(ir.TypesOf(op.Results()), ir.TypesOf(other.Results())) {
			op.ReplaceWith(other.Results()...)
			return
		}
	}
	c.known[key], c.added = append(c.known[key], op), append(c.added, key)
}

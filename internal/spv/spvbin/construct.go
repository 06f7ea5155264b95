package spvbin

import "github.com/spvgen/spvgen/spirv/spec"

// maxNesting is the specification's universal limit on the depth of control flow.
const maxNesting = 1023

// Construct is a loop, a selection, or the body of a function, which has no Header.
type Construct struct {
	Parent                  *Construct
	Header, Merge, Continue *Block // only a loop has a Continue
	Depth                   int
	Loop                    *Construct // the innermost loop, which may be this construct
}

// IsLoop reports whether the construct is a loop; it may be nil.
func (c *Construct) IsLoop() bool { return c != nil && c.Continue != nil }

// Encloses reports whether inner is c or lies within it.
func (c *Construct) Encloses(inner *Construct) bool {
	for inner.Depth > c.Depth {
		inner = inner.Parent
	}
	return inner == c
}

// Inside returns the innermost construct that holds the block's instructions.
func (b *Block) Inside() *Construct {
	if b.Heads.IsLoop() {
		return b.Heads
	}
	return b.In
}

// Out returns the innermost construct that holds the block's terminator.
func (b *Block) Out() *Construct {
	if b.Heads != nil {
		return b.Heads
	}
	return b.In
}

// Edge classifies a branch by what it does to the constructs around it.
type Edge uint8

// The kinds of edge.
const (
	Invalid  Edge = iota // breaks the nesting; Decode allows it only from unreachable blocks
	Forward              // to an ordinary block of the same construct
	Back                 // to the header of the loop
	Break                // to the merge block of this or an enclosing construct
	Continue             // to the continue target of the innermost loop
)

// EdgeTo classifies the branch from b to a successor.
func (b *Block) EdgeTo(to *Block) Edge {
	from := b.Out()
	switch c := to.Closes; {
	case to.Heads.IsLoop() && to.Heads == from:
		return Back
	case c == from:
		return Break
	case c != nil:
		breakable := c.IsLoop() || c.Header.Terminator().Op == spec.OpSwitch
		if breakable && c.Loop == from.Loop && c.Encloses(from) {
			return Break
		}
	case to.Continues != nil:
		if to.Continues == from.Loop {
			return Continue
		}
	case to.In == from:
		return Forward
	}
	return Invalid
}

// structure builds the tree of constructs. Without the Shader capability merge instructions are
// only hints, so if they do not nest the function is left as plain blocks.
func (m *Module) structure(f *Func) {
	f.Body = &Construct{}
	err := m.nest(f)
	if m.Has(spec.CapabilityShader) {
		if err == nil {
			err = checkStructured(f)
		}
		m.tolerate(err)
	}
	if err != nil {
		for _, b := range f.Blocks {
			b.In, b.Heads, b.Closes, b.Continues = f.Body, nil, nil, nil
		}
	}
}

func (m *Module) nest(f *Func) error {
	for _, b := range f.Blocks {
		if b.Merge != nil {
			if err := m.declareConstruct(b); err != nil {
				return err
			}
		}
	}
	if err := place(f.Blocks[0], f.Body); err != nil {
		return err
	}
	searched := make([]bool, len(f.Blocks))
	for _, b := range f.Blocks {
		if b.In == nil && b.Closes == nil && b.Continues == nil {
			if err := place(b, homeOfDead(b, f.Body, searched)); err != nil {
				return err
			}
		}
	}
	for _, b := range f.Blocks {
		if b.In == nil {
			return b.Label.Errorf("the constructs around %%%d do not nest", b.Label.Result)
		}
	}
	for _, b := range f.Blocks {
		for _, to := range b.Succs {
			if b.Reachable() && b.EdgeTo(to) == Invalid {
				return b.Terminator().Errorf("the branch to %%%d is not a structured way into or out of a construct", to.Label.Result)
			}
		}
	}
	return nil
}

func (m *Module) declareConstruct(header *Block) (err error) {
	in := header.Merge
	c := m.constructs.New(Construct{Header: header})
	header.Heads = c
	if c.Merge, err = m.target(in, in.Args[0]); err != nil {
		return err
	}
	if c.Merge == header || c.Merge.Closes != nil || c.Merge.Continues != nil {
		return in.Errorf("%%%d cannot be the merge block, as it has another role", in.Args[0])
	}
	c.Merge.Closes = c
	if in.Op != spec.OpLoopMerge {
		return nil
	}
	if c.Continue, err = m.target(in, in.Args[1]); err != nil || c.Continue == header {
		return err
	}
	if c.Continue.Closes != nil || c.Continue.Continues != nil {
		return in.Errorf("%%%d cannot be the continue target, as it has another role", in.Args[1])
	}
	c.Continue.Continues = c
	return nil
}

// place assigns constructs to root and to the blocks that follow from it. Merge blocks and
// continue targets are placed by their header, never by a branch.
func place(root *Block, in *Construct) error {
	root.In = in
	for work := []*Block{root}; len(work) > 0; {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		if c := b.Heads; c != nil {
			c.Parent, c.Depth, c.Loop = b.In, b.In.Depth+1, b.In.Loop
			if c.Depth > maxNesting {
				return b.Merge.Errorf("constructs nest more than %d deep", maxNesting)
			}
			c.Merge.In = b.In
			work = append(work, c.Merge)
			if c.IsLoop() {
				c.Loop = c
			}
			if c.IsLoop() && c.Continue != b {
				c.Continue.In = c
				work = append(work, c.Continue)
			}
		}
		for _, to := range b.Succs {
			if to.In == nil && to.Closes == nil && to.Continues == nil {
				to.In = b.Out()
				work = append(work, to)
			}
		}
	}
	return nil
}

// homeOfDead picks a construct for unreachable code: the deepest that its branches lead into.
func homeOfDead(b *Block, home *Construct, searched []bool) *Construct {
	if b.In != nil {
		own := b.In
		if b.Closes != nil {
			own = b.Closes
		}
		if own.Depth > home.Depth {
			return own
		}
		return home
	}
	if searched[b.Index] {
		return home
	}
	searched[b.Index] = true
	if b.Heads != nil {
		home = homeOfDead(b.Heads.Merge, home, searched)
	}
	for _, to := range b.Succs {
		home = homeOfDead(to, home, searched)
	}
	return home
}

// checkStructured applies the rules for shaders: every cycle is a declared loop with one back
// edge, and every choice between paths is declared by a merge instruction.
func checkStructured(f *Func) error {
	waiting := make([]int32, len(f.Blocks))
	for _, b := range f.Blocks {
		if !b.Reachable() {
			continue
		}
		backEdges, own := 0, 0
		for _, pred := range b.Preds {
			if pred.Reachable() && pred.EdgeTo(b) != Back {
				waiting[b.Index]++
			} else if pred.Reachable() {
				if backEdges++; backEdges > 1 || !b.Heads.Continue.Dominates(pred) {
					return pred.Terminator().Errorf("a loop's only back edge must come from its continue construct")
				}
			}
		}
		for _, to := range b.Succs {
			if b.EdgeTo(to) == Forward && len(to.Preds) == 1 {
				own++
			}
		}
		if b.Merge == nil && (own > 1 || b.Terminator().Op == spec.OpSwitch) {
			return b.Terminator().Errorf("needs an OpSelectionMerge before it")
		}
		if c := b.Closes; c != nil && !c.Header.Dominates(b) {
			return c.Header.Merge.Errorf("the header does not dominate its merge block")
		}
	}
	for work := append(make([]*Block, 0, len(f.Blocks)), f.Blocks[0]); len(work) > 0; work = work[1:] {
		for _, to := range work[0].Succs {
			if work[0].EdgeTo(to) == Back {
				continue
			}
			if waiting[to.Index]--; waiting[to.Index] == 0 {
				work = append(work, to)
			}
		}
	}
	for i, n := range waiting {
		if n > 0 {
			return f.Blocks[i].Label.Errorf("a cycle that no OpLoopMerge declares leads to this block")
		}
	}
	return nil
}

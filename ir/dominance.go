package ir

import "slices"

// dominance is the dominator tree of a region's blocks.
type dominance struct {
	nodes map[*Block]*domNode
}

type domNode struct {
	postorder    int
	parent       *domNode
	predecessors []*domNode
	size, start  int // the subtree is numbered start .. start+size-1
}

// newDominance computes the dominator tree of r, by the iteration of Cooper, Harvey and Kennedy.
func newDominance(r *Region) *dominance {
	d := &dominance{map[*Block]*domNode{}}
	var order []*domNode
	root := d.visit(r.blocks[0], &order)
	root.parent = root
	for changed := true; changed; {
		changed = false
		for _, n := range slices.Backward(order[:len(order)-1]) {
			var parent *domNode
			for _, p := range n.predecessors {
				if p.parent != nil {
					parent = commonAncestor(parent, p)
				}
			}
			changed = changed || parent != n.parent
			n.parent = parent
		}
	}
	for _, n := range order[:len(order)-1] {
		n.parent.size += n.size
	}
	next := map[*domNode]int{root: 1}
	for _, n := range slices.Backward(order[:len(order)-1]) {
		n.start = next[n.parent]
		next[n.parent] += n.size
		next[n] = n.start + 1
	}
	return d
}

func (d *dominance) visit(b *Block, order *[]*domNode) *domNode {
	if n := d.nodes[b]; n != nil {
		return n
	}
	n := &domNode{size: 1}
	d.nodes[b] = n
	if b.last != nil {
		for _, successor := range b.last.Successors {
			s := d.visit(successor, order)
			s.predecessors = append(s.predecessors, n)
		}
	}
	n.postorder = len(*order)
	*order = append(*order, n)
	return n
}

func commonAncestor(a, b *domNode) *domNode {
	for a != nil && a != b {
		if a.postorder < b.postorder {
			a = a.parent
		} else {
			b = b.parent
		}
	}
	return b
}

// dominates reports whether every path from the entry to b goes through a. That holds if there is no such path.
func (d *dominance) dominates(a, b *Block) bool {
	x, y := d.nodes[a], d.nodes[b]
	return y == nil || x != nil && x.start <= y.start && y.start < x.start+x.size
}

package spvbin

import (
	"slices"
)

// domNode is a block's state in Lengauer and Tarjan's algorithm. Nodes are numbered depth-first
// from 1, and 0 means none.
type domNode struct {
	block                              *Block
	parent, semi, idom, ancestor, best int32
	bucket, nextInBucket               int32
	size                               int32 // of its subtree in the dominator tree
}

type domTree []domNode

// numberDominators sets the intervals that Dominates compares.
func numberDominators(blocks []*Block) {
	t := make(domTree, 1, len(blocks)+1)
	number := make([]int32, len(blocks))
	// The search keeps its own stack, since a long function is a deep graph.
	type visit struct{ block, parent int32 }
	for work := []visit{{}}; len(work) > 0; {
		v, n := work[len(work)-1], int32(len(t))
		if work = work[:len(work)-1]; number[v.block] != 0 {
			continue
		}
		number[v.block] = n
		t = append(t, domNode{block: blocks[v.block], parent: v.parent, semi: n, best: n, size: 1})
		for _, succ := range slices.Backward(blocks[v.block].Succs) {
			work = append(work, visit{int32(succ.Index), n})
		}
	}

	for n := int32(len(t)) - 1; n > 1; n-- {
		node := &t[n]
		for _, pred := range node.block.Preds {
			if p := number[pred.Index]; p != 0 {
				node.semi = min(node.semi, t[t.eval(p)].semi)
			}
		}
		node.nextInBucket, t[node.semi].bucket = t[node.semi].bucket, n
		node.ancestor = node.parent
		for v := t[node.parent].bucket; v != 0; v = t[v].nextInBucket {
			if t[v].idom = t.eval(v); t[t[v].idom].semi == t[v].semi {
				t[v].idom = node.parent
			}
		}
		t[node.parent].bucket = 0
	}
	for n := int32(2); n < int32(len(t)); n++ {
		node := &t[n]
		if node.idom != node.semi {
			node.idom = t[node.idom].idom
		}
	}
	t.setIntervals()
}

// eval returns the node of least semidominator on the path to v, and shortens that path.
func (t domTree) eval(v int32) int32 {
	if a := t[v].ancestor; a != 0 && t[a].ancestor != 0 {
		if best := t.eval(a); t[best].semi < t[t[v].best].semi {
			t[v].best = best
		}
		t[v].ancestor = t[a].ancestor
	}
	return t[v].best
}

// setIntervals relies on a dominator having a lower number than the nodes below it.
func (t domTree) setIntervals() {
	for n := len(t) - 1; n > 1; n-- {
		t[t[n].idom].size += t[n].size
	}
	free := make([]int32, len(t)) // the start of what is left of each node's interval
	free[0] = 1
	for n := 1; n < len(t); n++ {
		node := &t[n]
		enter := free[node.idom]
		free[node.idom], free[n] = enter+node.size, enter+1
		node.block.enter, node.block.leave = enter, enter+node.size-1
	}
}

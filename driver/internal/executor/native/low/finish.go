package low

import "slices"

// Finish drops what nothing depends on, and moves loads next to their first use.
func (f *Builder) Finish() {
	f.removeDead()
	waiting := make([]bool, f.Nodes)
	for _, b := range f.Blocks {
		b.sink(waiting)
	}
	uses := make([]use, f.Nodes)
	for _, b := range f.Blocks {
		if b.pressure(uses) > f.Registers {
			f.reload(b, uses)
		}
	}
}

func (f *Func) removeDead() {
	live, passed := make([]bool, f.Nodes), make([][]*Node, f.Nodes)
	var work []*Node
	for _, b := range f.Blocks {
		for i, arg := range b.Args {
			id := b.Next.Params[i].ID
			passed[id] = append(passed[id], arg)
		}
		for _, n := range b.Nodes {
			if n.Op.hasEffect() {
				work = append(work, n)
			}
		}
		if b.Test != nil {
			work = append(work, b.Test.Args...)
		}
	}
	for len(work) > 0 {
		n := work[len(work)-1]
		if work = work[:len(work)-1]; !live[n.ID] {
			live[n.ID] = true
			work = append(append(work, n.Args...), passed[n.ID]...)
		}
	}
	for _, b := range f.Blocks {
		args := b.Args[:0]
		for i, arg := range b.Args {
			if live[b.Next.Params[i].ID] {
				args = append(args, arg)
			}
		}
		b.Args = args
	}
	dead := func(n *Node) bool { return !live[n.ID] }
	for _, b := range f.Blocks {
		b.Params, b.Nodes = slices.DeleteFunc(b.Params, dead), slices.DeleteFunc(b.Nodes, dead)
	}
}

// sink holds back loads, and what only decodes them, until they are needed. A tile loads all its operands first, and
// they would not fit in the registers beside its sums. The sums keep their order, which is that of the schedule.
func (b *Block) sink(waiting []bool) {
	placed := make([]*Node, 0, len(b.Nodes))
	var held, loads []*Node
	var release func(n *Node)
	release = func(n *Node) {
		if waiting[n.ID] {
			waiting[n.ID] = false
			for _, arg := range n.Args {
				release(arg)
			}
			placed = append(placed, n)
		}
	}
	for _, n := range b.Nodes {
		if n.Op.hasEffect() {
			for _, load := range loads {
				release(load)
			}
			loads = loads[:0]
		}
		if waiting[n.ID] = true; !n.sinks(waiting) {
			release(n)
		} else if held = append(held, n); !n.Op.Pure() {
			loads = append(loads, n)
		}
	}
	for _, n := range held {
		release(n)
	}
	b.Nodes = placed
}

// sinks reports whether n can wait without keeping a vector alive.
func (n *Node) sinks(waiting []bool) bool {
	switch n.Op {
	case FAdd, Fma, DAdd, DFma, FMin, FMax, Get:
		return false
	}
	return !n.Op.hasEffect() && !slices.ContainsFunc(n.Args, func(arg *Node) bool {
		return arg.Class != Scalar && arg.Block == n.Block && !waiting[arg.ID]
	})
}

// use is what is known of the latest use of a node, while going through a block.
type use struct {
	at int
	// copy is the load that stands for it now.
	copy *Node
}

// pressure returns about how many vectors of a block's own are live at once.
func (b *Block) pressure(uses []use) (most int) {
	live := 0
	see := func(nodes []*Node) {
		for _, n := range nodes {
			if n.Class == Vector && n.Block != nil && uses[n.ID].at != -1-b.Index {
				uses[n.ID].at, live = -1-b.Index, live+1
			}
		}
	}
	see(b.Args)
	for _, n := range slices.Backward(b.Nodes) {
		if uses[n.ID].at == -1-b.Index {
			live--
		}
		see(n.Args)
		most = max(most, live)
	}
	return most
}

// reload repeats the loads whose uses are far apart, which is cheaper than to spill them or a sum. The windows of a convolution overlap so.
func (f *Builder) reload(b *Block, uses []use) {
	const far = 12
	var placed []*Node
	effect := -1
	for _, n := range b.Nodes {
		for i, arg := range n.Args {
			if arg.Block != b || arg.Class != Vector || arg.Op < Load || arg.Op > LoadSplat {
				continue
			}
			// No effect may have come since its window was opened.
			u := &uses[arg.ID]
			if len(placed)-u.at > far && uses[arg.Args[0].ID].at > effect {
				u.copy = f.node(*arg)
				placed = append(placed, u.copy)
			}
			u.at, n.Args[i] = len(placed), u.copy
		}
		if n.Op.hasEffect() {
			effect = len(placed)
		}
		uses[n.ID], placed = use{len(placed), n}, append(placed, n)
	}
	b.Nodes = placed
}

package lower

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// structurer rebuilds any graph of blocks as one block.
//
// The strongly connected components run in topological order, each under an scf.if that asks whether control has
// come to it, and each cycle in an scf.while, whose body is treated alike once the edges back to its entries
// are cut. What can only be reached through a component is nested in its scf.if, so definitions stay in scope.
type structurer struct {
	copies ir.Mapping
	preds  map[*ir.Block][]*ir.Block
	// exit stands for leaving the region. Its arguments are the operands of the terminators that do.
	exit *ir.Block
	// heads are the entries of loops. An edge to one ends the iteration.
	heads map[*ir.Block]bool
	// escapes counts the enclosing loops after which a value is used.
	escapes map[*ir.Value]int
}

func structure(region *ir.Region) error {
	entry := region.Blocks()[0]
	s := &structurer{
		copies: ir.Mapping{}, preds: map[*ir.Block][]*ir.Block{},
		heads: map[*ir.Block]bool{}, escapes: map[*ir.Value]int{},
	}
	items := components([]*ir.Block{entry}, func(*ir.Block) bool { return true })
	var end *ir.Op
	for _, block := range slices.Concat(items...) {
		last := block.Last()
		if len(last.Successors) == 0 {
			end = last
		}
		for _, next := range last.Successors {
			s.preds[next] = append(s.preds[next], block)
		}
	}
	if end == nil {
		return region.Op().Errorf("never ends: every path through its blocks loops forever")
	}
	s.exit = ir.NewBlock(ir.TypesOf(end.Args())...)
	body := ir.NewBlock(ir.TypesOf(entry.Args())...)
	b := ir.AtEnd(body, region.Op().Loc)
	var start flow
	start.goTo(b, entry, arith.Int(b, ir.I1, 1), body.Args())
	final := s.sequence(b, items, start)
	b.Clone(end, ir.Mapping{}).SetArgs(final.args(s.exit)...)
	for _, block := range region.TakeBlocks() {
		for block.Last() != nil {
			block.Last().Erase()
		}
	}
	region.Append(body)
	return nil
}

// components returns, in topological order, the strongly connected components of what is
// reached from roots through the blocks for which follow is true. It is Tarjan's algorithm.
func components(roots []*ir.Block, follow func(*ir.Block) bool) [][]*ir.Block {
	var found [][]*ir.Block
	var stack []*ir.Block
	low, done := map[*ir.Block]int{}, map[*ir.Block]bool{}
	var visit func(block *ir.Block)
	visit = func(block *ir.Block) {
		number, depth := len(low)+1, len(stack)
		low[block], stack = number, append(stack, block)
		for _, next := range slices.Backward(block.Last().Successors) {
			if follow(next) && low[next] == 0 {
				visit(next)
			}
			if follow(next) && !done[next] {
				low[block] = min(low[block], low[next])
			}
		}
		if low[block] == number {
			found = append(found, slices.Clone(stack[depth:]))
			for _, member := range stack[depth:] {
				done[member] = true
			}
			stack = stack[:depth]
		}
	}
	for _, root := range roots {
		visit(root)
	}
	slices.Reverse(found)
	return found
}

// sequence emits items, which are components in topological order.
func (s *structurer) sequence(b *ir.Builder, items [][]*ir.Block, f flow) flow {
	for len(items) > 0 {
		count := leading(items, f)
		first := slices.Concat(items[:count]...)
		inside, outside := f.split(first)
		if len(outside.targets()) == 0 {
			f, items = s.component(b, first, inside), items[1:]
			continue
		}
		var then, otherwise [][]*ir.Block
		then, otherwise, items = s.partition(items, count, outside)
		f = choose(b, f.anyOf(b, first),
			func(b *ir.Builder) flow { return s.sequence(b, then, inside) },
			func(b *ir.Builder) flow { return s.sequence(b, otherwise, outside) })
	}
	return f
}

// leading returns how many of items the next scf.if asks for: one, or half of those that a wide switch may have gone to.
func leading(items [][]*ir.Block, f flow) int {
	const fewTargets = 8
	targets := f.targets()
	if len(targets) <= fewTargets {
		return 1
	}
	var ends []int
	for i, item := range items {
		if slices.ContainsFunc(item, func(block *ir.Block) bool { return slices.Contains(targets, block) }) {
			ends = append(ends, i+1)
		}
	}
	if len(ends) <= fewTargets {
		return 1
	}
	return ends[len(ends)/2]
}

// partition sorts items into the first count with those reached only through them, those that they cannot reach, and the rest.
// elsewhere has the other blocks to which control may have come.
func (s *structurer) partition(items [][]*ir.Block, count int, elsewhere flow) (then, otherwise, rest [][]*ir.Block) {
	const viaFirst, viaOthers = 1, 2
	via := map[*ir.Block]int{}
	others := elsewhere.targets()
	for i, item := range items {
		ways := 0
		for _, block := range item {
			if slices.Contains(others, block) {
				ways |= viaOthers
			}
			for _, pred := range s.preds[block] {
				ways |= via[pred]
			}
		}
		switch {
		case i < count || ways == viaFirst:
			ways, then = viaFirst, append(then, item)
		case ways == viaOthers:
			otherwise = append(otherwise, item)
		default:
			rest = append(rest, item)
		}
		for _, block := range item {
			via[block] = ways
		}
	}
	return then, otherwise, rest
}

// component emits item, given that control has come to it.
func (s *structurer) component(b *ir.Builder, item []*ir.Block, f flow) flow {
	block := item[0]
	if len(item) > 1 || slices.Contains(block.Last().Successors, block) && !s.heads[block] {
		return s.loop(b, item, f)
	}
	s.copies.SetAll(block.Args(), f.args(block))
	defined := block.Args()
	for op := block.First(); op != block.Last(); op = op.Next() {
		b.Clone(op, s.copies)
		defined = append(defined, op.Results()...)
	}
	_, f = f.split(item)
	for _, v := range defined {
		if s.escapes[v] > 0 {
			f.set(slot{value: v}, s.copies[v])
		}
	}
	s.leave(b, block.Last(), &f)
	return f
}

// leave records in f where a terminator goes.
func (s *structurer) leave(b *ir.Builder, end *ir.Op, f *flow) {
	conds := []*ir.Value{arith.Int(b, ir.I1, 1)}
	switch end.Def {
	case cf.CondBranch:
		cond := s.copies.Get(end.Arg(0))
		conds = []*ir.Value{cond, arith.Binary(b, arith.XOrI, cond, conds[0])}
	case cf.Switch:
		flag := s.copies.Get(end.Arg(0))
		for _, value := range ir.Ints(end.Attr("case_values")) {
			hit := arith.Binary(b, arith.AndI, conds[0], arith.Compare(b, arith.EQ, flag, arith.Int(b, flag.Type(), value)))
			conds[0] = arith.Binary(b, arith.XOrI, conds[0], hit)
			conds = append(conds, hit)
		}
	}
	if len(end.Successors) == 0 {
		f.goTo(b, s.exit, conds[0], s.copies.GetAll(end.Args()))
	}
	for i, next := range end.Successors {
		f.goTo(b, next, conds[i], s.copies.GetAll(cf.Passed(end, i)))
	}
}

// loop emits a cycle as an scf.while whose first region runs the blocks once.
func (s *structurer) loop(b *ir.Builder, item []*ir.Block, f flow) flow {
	entries := f.targets()
	entering := f.filter(func(key slot) bool { return key.block != nil })
	outer := f.filter(func(key slot) bool { return key.block == nil })
	for _, block := range entries {
		s.heads[block] = true
	}
	members := map[*ir.Block]bool{}
	for _, block := range item {
		members[block] = true
	}
	escaping := usedOutside(item, members)
	for _, v := range escaping {
		s.escapes[v]++
	}
	var leaving flow
	loop := scf.NewWhile(b, entering.values, func(b *ir.Builder, args []*ir.Value) (*ir.Value, []*ir.Value) {
		items := components(entries, func(next *ir.Block) bool { return members[next] && !s.heads[next] })
		leaving = s.sequence(b, items, entering.with(args))
		return leaving.anyOf(b, entries), leaving.values
	}, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return leaving.with(args).fill(b, entering)
	})
	_, after := leaving.with(loop.Results()).split(entries)
	for _, v := range escaping {
		s.escapes[v]--
		s.copies[v] = after.get(slot{value: v})
	}
	for i, key := range after.slots {
		if key.value == nil || s.escapes[key.value] > 0 {
			outer.set(key, after.values[i])
		}
	}
	return outer
}

// usedOutside returns the values that blocks define and that other blocks use.
func usedOutside(blocks []*ir.Block, members map[*ir.Block]bool) []*ir.Value {
	var escaping []*ir.Value
	for _, block := range blocks {
		defined := block.Args()
		for op := range block.Ops() {
			defined = append(defined, op.Results()...)
		}
		for _, v := range defined {
			for use := range v.Uses() {
				user := use.Op
				for user.Block().Region() != block.Region() {
					user = user.Parent()
				}
				if !members[user.Block()] {
					escaping = append(escaping, v)
					break
				}
			}
		}
	}
	return escaping
}

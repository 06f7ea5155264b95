package lower

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// slot names something that structured code passes along in place of a branch: whether control has come to
// block (arg is taken), an argument of block, or a value that is used after the loop that defines it.
type slot struct {
	block *ir.Block
	arg   int
	value *ir.Value
}

const taken = -1

// flow is the state of control at a point of the structured code. It has come to exactly one of the targets.
type flow struct {
	slots  []slot
	values []*ir.Value
}

func (f flow) get(key slot) *ir.Value {
	if i := slices.Index(f.slots, key); i >= 0 {
		return f.values[i]
	}
	return nil
}

func (f *flow) set(key slot, v *ir.Value) {
	if i := slices.Index(f.slots, key); i >= 0 {
		f.values[i] = v
		return
	}
	f.slots, f.values = append(f.slots, key), append(f.values, v)
}

// with returns the same slots with other values.
func (f flow) with(values []*ir.Value) flow { return flow{f.slots, values} }

func (f flow) filter(keep func(slot) bool) (kept flow) {
	for i, key := range f.slots {
		if keep(key) {
			kept.slots, kept.values = append(kept.slots, key), append(kept.values, f.values[i])
		}
	}
	return kept
}

// split returns f as it is if control has come to one of blocks, and as it is if not.
func (f flow) split(blocks []*ir.Block) (inside, outside flow) {
	return f.filter(func(key slot) bool { return key.block == nil || slices.Contains(blocks, key.block) }),
		f.filter(func(key slot) bool { return !slices.Contains(blocks, key.block) })
}

func (f flow) targets() (blocks []*ir.Block) {
	for _, key := range f.slots {
		if key.arg == taken {
			blocks = append(blocks, key.block)
		}
	}
	return blocks
}

// goTo adds an edge that is taken if cond holds.
func (f *flow) goTo(b *ir.Builder, block *ir.Block, cond *ir.Value, args []*ir.Value) {
	earlier := f.get(slot{block: block, arg: taken})
	for i, v := range args {
		if earlier != nil {
			v = arith.Choose(b, cond, v, f.get(slot{block: block, arg: i}))
		}
		f.set(slot{block: block, arg: i}, v)
	}
	if earlier != nil {
		cond = arith.Binary(b, arith.OrI, cond, earlier)
	}
	f.set(slot{block: block, arg: taken}, cond)
}

func (f flow) args(block *ir.Block) []*ir.Value {
	args := make([]*ir.Value, len(block.Args()))
	for i := range args {
		args[i] = f.get(slot{block: block, arg: i})
	}
	return args
}

// anyOf returns whether control has come to one of blocks.
func (f flow) anyOf(b *ir.Builder, blocks []*ir.Block) *ir.Value {
	var cond *ir.Value
	for _, block := range blocks {
		if here := f.get(slot{block: block, arg: taken}); here != nil && cond != nil {
			cond = arith.Binary(b, arith.OrI, cond, here)
		} else if here != nil {
			cond = here
		}
	}
	if cond == nil {
		return arith.Int(b, ir.I1, 0)
	}
	return cond
}

// fill returns the values of f for the slots of like. One that f lacks is false, or is never read.
func (f flow) fill(b *ir.Builder, like flow) []*ir.Value {
	values := make([]*ir.Value, len(like.slots))
	for i, key := range like.slots {
		if values[i] = f.get(key); values[i] == nil {
			values[i] = anyValue(b, like.values[i].Type())
		}
	}
	return values
}

// choose emits an scf.if and returns the flow after it.
func choose(b *ir.Builder, cond *ir.Value, then, otherwise func(*ir.Builder) flow) flow {
	op := b.New(scf.If, nil, cond)
	var builders [2]*ir.Builder
	var sides [2]flow
	for i, emit := range [...]func(*ir.Builder) flow{then, otherwise} {
		builders[i] = ir.AtEnd(op.AddRegion().AddBlock(), b.Loc)
		sides[i] = emit(builders[i])
	}
	var merged, yielded flow
	for _, side := range sides {
		for i, key := range side.slots {
			v, x, y := side.values[i], sides[0].get(key), sides[1].get(key)
			// A slot that one side lacks is not read there, unless it says that control has come.
			if x == y || (x == nil || y == nil) && key.arg != taken && !v.DefinedIn(op) {
				merged.set(key, v)
			} else {
				yielded.set(key, v)
			}
		}
	}
	for i, side := range sides {
		builders[i].New(scf.Yield, nil, side.fill(builders[i], yielded)...)
	}
	op.AddResults(ir.TypesOf(yielded.values)...)
	for i, key := range yielded.slots {
		merged.set(key, op.Result(i))
	}
	return merged
}

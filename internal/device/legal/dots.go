package legal

import (
	"math/bits"
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// factor is one of the bytes of a word, widened, less a zero point if that is not nil.
type factor struct {
	word, zero *ir.Value
	signed     bool
}

// quad is the terms of a sum that multiply the same bytes of two words.
type quad struct {
	factors [2]factor
	terms   [4]*ir.Value
}

// formDots makes one instruction of each four terms of a sum of i32 that multiply the bytes of two words.
// It runs last, when bytes are fields of words, so it serves any kernel, however that was scheduled.
func formDots(fn *ir.Op) {
	var sums []*ir.Op
	for op := range fn.Walk() {
		if op.Is(arith.AddI) && op.Result(0).Type() == ir.I32 && !isPartialSum(op.Result(0)) {
			sums = append(sums, op)
		}
	}
	changed := false
	for _, sum := range sums {
		changed = formDotsIn(sum) || changed
	}
	if !changed {
		return
	}
	for op := range fn.Walk() {
		for i := 0; op.Is(arith.AddI) && i < 2; i++ {
			if n, ok := op.Arg(i).ConstantInt(); ok && n == 0 {
				op.Result(0).ReplaceUses(op.Arg(1 - i))
				break
			}
		}
	}
	rewrite.CSE(fn)
	rewrite.RemoveDead(fn)
}

func isPartialSum(v *ir.Value) bool {
	use := v.OnlyUse()
	return v.Op().Is(arith.AddI) && use != nil && use.Op.Is(arith.AddI) && use.Op.Block() == v.Block()
}

// formDotsIn puts each instruction where the last of its terms was added, which keeps a long sum from holding all its words at once.
func formDotsIn(sum *ir.Op) (changed bool) {
	type place struct {
		add   *ir.Op
		index int
	}
	open, places := map[[2]factor]*quad{}, map[*ir.Value]place{}
	var visit func(add *ir.Op)
	visit = func(add *ir.Op) {
		for i, v := range add.Args() {
			if isPartialSum(v) {
				visit(v.Op())
				continue
			}
			factors, at, ok := productOfBytes(v)
			if !ok {
				continue
			}
			if open[factors] == nil {
				open[factors] = &quad{factors: factors}
			}
			q := open[factors]
			if q.terms[at] != nil {
				continue
			}
			if q.terms[at], places[v] = v, (place{add, i}); slices.Contains(q.terms[:], nil) {
				continue
			}
			for _, term := range q.terms {
				p := places[term]
				p.add.SetArg(p.index, arith.Zero(ir.Before(p.add), ir.I32))
			}
			add.SetArg(i, q.emit(ir.Before(add)))
			delete(open, factors)
			changed = true
		}
	}
	visit(sum)
	return changed
}

// productOfBytes reports whether v multiplies the byte at one position of two words.
func productOfBytes(v *ir.Value) (factors [2]factor, at int, ok bool) {
	product := v.DefinedBy(arith.MulI)
	if product == nil {
		return factors, 0, false
	}
	var positions [2]int
	for i, operand := range product.Args() {
		var zero *ir.Value
		if less := operand.DefinedBy(arith.SubI); less != nil {
			operand, zero = less.Arg(0), less.Arg(1)
		}
		if factors[i], positions[i] = byteOf(operand); factors[i].word == nil {
			return factors, 0, false
		}
		factors[i].zero = zero
	}
	return factors, positions[0], positions[0] == positions[1]
}

// byteOf returns the word that v is a widened byte of, if any, and the position of that byte.
func byteOf(v *ir.Value) (f factor, at int) {
	with := func(v *ir.Value, defs ...*ir.OpDef) (*ir.Value, int64) {
		if op := v.Op(); op.Is(defs...) {
			if n, ok := op.Arg(1).ConstantInt(); ok {
				return op.Arg(0), n
			}
		}
		return nil, 0
	}
	isBytes := func(shift int64) bool { return shift == 8 || shift == 16 || shift == 24 }
	if word, mask := with(v, arith.AndI); mask == 0xFF {
		f.word = word
	} else if word, shift := with(v, arith.ShRSI, arith.ShRUI); shift == 24 {
		f, at = factor{word: word, signed: v.Op().Is(arith.ShRSI)}, 3
		source, up := with(word, arith.ShLI)
		if scaled, by := with(word, arith.MulI); by&(by-1) == 0 && by > 0 {
			source, up = scaled, int64(bits.TrailingZeros64(uint64(by)))
		}
		if isBytes(up) {
			f.word, at = source, 3-int(up/8)
		}
	} else {
		return f, 0
	}
	if source, down := with(f.word, arith.ShRSI, arith.ShRUI); isBytes(down) && at+int(down/8) < 4 {
		f.word, at = source, at+int(down/8)
	}
	return f, at
}

// emit multiplies out the zero points, which is exact since all of it wraps:
//
//	sum (x - a) * (y - b)  =  dot(x, y) - b * dot(x, 1) - a * (dot(1, y) - 4 * b)
func (q *quad) emit(b *ir.Builder) *ir.Value {
	x, y := q.factors[0], q.factors[1]
	total := dot(b, x, y)
	bytes := func(f factor) *ir.Value {
		return dot(b, f, factor{word: arith.Int(b, ir.I32, 0x01010101), signed: f.signed})
	}
	if y.zero != nil {
		total = arith.Binary(b, arith.SubI, total, arith.Binary(b, arith.MulI, y.zero, bytes(x)))
	}
	if x.zero != nil {
		sum := bytes(y)
		if y.zero != nil {
			sum = arith.Binary(b, arith.SubI, sum, arith.Binary(b, arith.MulI, y.zero, arith.Int(b, ir.I32, 4)))
		}
		total = arith.Binary(b, arith.SubI, total, arith.Binary(b, arith.MulI, x.zero, sum))
	}
	return total
}

func dot(b *ir.Builder, x, y factor) *ir.Value {
	inst := spec.OpUDot
	switch {
	case x.signed && y.signed:
		inst = spec.OpSDot
	case x.signed:
		inst = spec.OpSUDot
	case y.signed:
		inst, x, y = spec.OpSUDot, y, x
	}
	op := b.New(spirv.Inst(inst), []*ir.Type{ir.I32}, x.word, y.word)
	return op.SetAttr("format", spvop.EnumAttr(spec.KindPackedVectorFormat, 0)).Result(0)
}

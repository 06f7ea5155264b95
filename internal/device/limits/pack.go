package limits

import (
	"cmp"
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/emulate"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// buffer is a root of the host that a kernel accesses.
type buffer struct {
	root     *ir.Value
	accesses []launch.Access
}

func buffersOf(l launch.Launch) []*buffer {
	var buffers []*buffer
	byRoot := map[*ir.Value]*buffer{}
	for _, a := range launch.Accesses(l.Op) {
		root := a.Root()
		if root.DefinedIn(l.Op) {
			continue
		}
		if byRoot[root] == nil {
			byRoot[root] = &buffer{root: root}
			buffers = append(buffers, byRoot[root])
		}
		byRoot[root].accesses = append(byRoot[root].accesses, a)
	}
	return buffers
}

func (b *buffer) elem() *ir.Type { return b.root.Type().Elem() }

func (b *buffer) has(is func(op *ir.Op) bool) bool {
	return slices.ContainsFunc(b.accesses, func(a launch.Access) bool { return is(a.Op) })
}

func writes(op *ir.Op) bool  { return op.Effects() == ir.Writes }
func isTexel(op *ir.Op) bool { return op.Attr(launch.TexelAttr) != nil }

func (b *buffer) dropTexelView() {
	for _, a := range b.accesses {
		a.Op.SetAttr(launch.TexelAttr, nil)
	}
}

// limitTexelViews leaves only the texel reads that t has views for.
func limitTexelViews(l launch.Launch, t *target.Target) {
	left := launch.TexelViews(t)
	for _, b := range buffersOf(l) {
		if !b.has(isTexel) {
			continue
		}
		const texelBytes = 16
		bytes := t.MaxBindingBytes
		if b.root.Type().IsStatic() {
			bytes = b.root.Type().NumElements() * int64(b.elem().Bytes())
		}
		if left == 0 || (bytes+program.Padding-1)/program.Padding*program.Padding > t.MaxTexelElements*texelBytes {
			b.dropTexelView()
		} else {
			left--
		}
	}
}

// packElem returns the element type of the packs that b can be in. Plain accesses, and vectors of narrow
// elements, can go through words, unless neighbours that are written share one.
func (b *buffer) packElem() *ir.Type {
	narrow := b.elem().Bytes() < 4
	special := b.has(func(op *ir.Op) bool {
		return !op.Is(memref.Load, memref.Store) && (!narrow || !emulate.IsQuadAccess(op))
	})
	if special || narrow && b.has(writes) {
		return b.elem()
	}
	return ir.I32
}

// copyCost estimates the bytes that packing b copies.
func (b *buffer) copyCost() int64 {
	n := b.root.Type().NumElements()
	if n == ir.Dynamic {
		n = 1 << (10 * min(b.root.Type().Rank(), 3))
	}
	if b.has(writes) {
		n *= 2
	}
	return min(n, math.MaxUint32) * int64(b.elem().Bytes())
}

// timesOf numbers the ops of l in order, with one number for a loop and all that it holds.
func timesOf(l launch.Launch) map[*ir.Op]int {
	times := map[*ir.Op]int{}
	for op := range l.Walk() {
		times[op] = len(times)
		if loop := op.Enclosing(scf.For, scf.While, gpu.Launch); op != l.Op && loop != l.Op {
			times[op] = times[loop]
		}
	}
	return times
}

// sees reports whether an access to b may follow a write to other.
func (b *buffer) sees(other *buffer, times map[*ir.Op]int) bool {
	last := times[b.accesses[len(b.accesses)-1].Op]
	return other.has(func(op *ir.Op) bool { return writes(op) && times[op] <= last })
}

// packBuffers copies the smallest buffers of a launch that has too many into shared ones, and back.
func packBuffers(l launch.Launch, t *target.Target) {
	all := buffersOf(l)
	if len(all) < t.MaxStorageBuffers {
		return
	}
	bound := slices.DeleteFunc(slices.Clone(all), func(b *buffer) bool { return !b.has(func(op *ir.Op) bool { return !isTexel(op) }) })
	needed, spills := len(bound), parameterWords(l)*4 > t.MaxPushConstantBytes
	if spills {
		needed++
	}
	// A copy would hide what is written to a buffer from another name for it.
	times := timesOf(l)
	candidates := slices.DeleteFunc(bound, func(b *buffer) bool {
		return slices.ContainsFunc(all, func(other *buffer) bool {
			return other != b && view.MayOverlap(b.root, other.root) && (b.sees(other, times) || other.sees(b, times))
		})
	})
	slices.SortStableFunc(candidates, func(a, b *buffer) int { return cmp.Compare(a.copyCost(), b.copyCost()) })
	var packs [][]*buffer
	for _, b := range candidates {
		if needed <= t.MaxStorageBuffers {
			break
		}
		i := slices.IndexFunc(packs, func(pack []*buffer) bool { return pack[0].packElem() == b.packElem() })
		if i < 0 {
			packs = append(packs, []*buffer{b})
			continue
		}
		packs[i] = append(packs[i], b)
		needed--
	}
	if needed > t.MaxStorageBuffers {
		panic(l.Loc.Errorf("this kernel needs %d storage buffers even when those that can share one do, "+
			"and %s allows %d (maxPerStageDescriptorStorageBuffers)", needed, t.Name, t.MaxStorageBuffers))
	}
	for _, members := range packs {
		if len(members) > 1 {
			pack(l, members)
		}
	}
	if !spills && parameterWords(l)*4 > t.MaxPushConstantBytes {
		packBuffers(l, t) // the offsets in the packs have filled the push constants
	}
}

// parameterWords bounds the words of the scalars that l will take once its grid is folded.
func parameterWords(l launch.Launch) int {
	words := 5
	for _, v := range l.Captures() {
		if v.Type().IsScalar() && v.Constant() == nil {
			words += int(wordsOf(v.Type()))
		}
	}
	return words
}

// pack makes l access members in one new buffer.
func pack(l launch.Launch, members []*buffer) {
	host, after := l.Host(), ir.After(l.Op)
	padding, size := host.Const(program.Padding), host.Const(0)
	offsets := make([]*ir.Value, len(members))
	for i, b := range members {
		bytes := host.Mul(host.Len(b.root), host.Const(int64(b.elem().Bytes())))
		offsets[i], size = size, host.Add(size, host.Mul(host.CeilDiv(bytes, padding), padding))
	}
	storage := host.Alloc(ir.I8, size)
	part := func(elem *ir.Type, offset, length *ir.Value) *ir.Value {
		t, sizes := launch.FlatType(elem, length)
		return host.Value(memref.View, t, append([]*ir.Value{storage, offset}, sizes...)...)
	}
	elem := members[0].packElem()
	unit := host.Const(int64(elem.Bytes()))
	whole := part(elem, host.Const(0), host.Div(size, unit))
	for i, b := range members {
		original, copied := host.Flat(b.root), part(b.elem(), offsets[i], host.Len(b.root))
		host.New(memref.Copy, nil, original, copied)
		if b.has(writes) {
			after.New(memref.Copy, nil, copied, original)
		}
		b.dropTexelView()
		base := host.Div(offsets[i], unit)
		for _, a := range b.accesses {
			redirect(a, b.elem(), whole, base)
		}
	}
}

// redirect makes an access to elements of type t go to the copy that starts at element base of pack.
func redirect(a launch.Access, t *ir.Type, pack, base *ir.Value) {
	m, index := launch.Math{Builder: ir.Before(a.Op)}, a.Index()
	if t == pack.Type().Elem() {
		a.Redirect(pack, m.Add(base, index))
		return
	}
	switch a.Op.Def {
	case memref.Load:
		a.Op.ReplaceWith(loadPacked(m, pack, base, index, t))
	case vector.Load:
		a.Op.ReplaceWith(loadFields(m, a.Op, pack, m.Add(base, m.Div(m.Mul(index, m.Const(int64(t.Bytes()))), m.Const(4)))))
	default:
		v, word := a.Op.Arg(0), m.Add(base, m.Mul(index, m.Const(int64(t.Bytes()/4))))
		if t == ir.Index {
			v = convert(m, v, ir.I64)
		}
		storeWords(m, v, pack, word)
		a.Op.Erase()
	}
}

// loadPacked returns an element of the array of t that starts at word base of a buffer of i32.
func loadPacked(m launch.Math, words, base, index *ir.Value, t *ir.Type) *ir.Value {
	if t.Bytes() >= 4 {
		return loadWords(m, words, m.Add(base, m.Mul(index, m.Const(int64(t.Bytes()/4)))), t)
	}
	byteOffset := m.Mul(index, m.Const(int64(t.Bytes())))
	at := m.Add(base, m.Div(byteOffset, m.Const(4)))
	shift := m.Mul(arith.Binary(m.Builder, arith.AndI, byteOffset, m.Const(3)), m.Const(8))
	return field(m, memref.NewLoad(m.Builder, words, at), convert(m, shift, ir.I32), t)
}

// field returns the element of type t that starts at some bit of a word.
func field(m launch.Math, word, bit *ir.Value, t *ir.Type) *ir.Value {
	return convert(m, arith.Binary(m.Builder, arith.ShRUI, word, bit), t)
}

// loadFields returns the vector of narrow elements that op loads, from the words of pack that start at an index.
func loadFields(m launch.Math, op *ir.Op, pack, at *ir.Value) *ir.Value {
	t := op.Result(0).Type()
	bits := 8 * int64(t.Elem().Bytes())
	words := vector.NewLoad(m.Builder, ir.VectorType(ir.I32, t.NumElements()*bits/32), pack, at)
	emulate.LikeAccess(words.Op(), op)
	var elements []*ir.Value
	for i := range t.NumElements() {
		word := vector.NewExtract(m.Builder, words, int(i*bits/32))
		elements = append(elements, field(m, word, arith.Int(m.Builder, ir.I32, i*bits%32), t.Elem()))
	}
	return vector.NewFromElements(m.Builder, elements...)
}

package complexes

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// pairedType returns the type that has the bytes of t as floats, with a last dimension of size 2. A scalar becomes a tensor.
func pairedType(op *ir.Op, t *ir.Type) *ir.Type {
	switch {
	case !isComplex(t):
		return t
	case !t.IsShaped():
		return ir.TensorType(t.Part(), 2)
	case t.IsUnranked():
		return partOf(t)
	}
	paired := partOf(t).WithShape(append(t.Shape(), 2)...)
	if !t.IsMemRef() || t.Layout() == nil {
		return paired
	}
	strides, offset, ok := t.Strides()
	if !ok {
		panic(op.Errorf("has a %v; complex numbers need a strided layout", t))
	}
	for i, stride := range strides {
		strides[i] = shaped.Mul(stride, 2)
	}
	return paired.WithLayout(ir.Strided(append(strides, 1), shaped.Mul(offset, 2)))
}

func allPaired(op *ir.Op, types []*ir.Type) []*ir.Type {
	types = slices.Clone(types)
	for i, t := range types {
		types[i] = pairedType(op, t)
	}
	return types
}

func pairGlobal(op *ir.Op) {
	t := op.Attr("type").(*ir.Type)
	if !isComplex(t) {
		return
	}
	op.SetAttr("type", pairedType(op, t))
	for _, name := range []string{"initial_value", "value"} {
		dense, ok := op.Attr(name).(*ir.DenseAttr)
		if !ok {
			continue
		}
		paired, size := *dense, t.Elem().Part().Bytes()
		paired.Type = pairedType(op, dense.Type)
		if count := dense.Type.NumElements(); len(dense.Data) == 2*size {
			if paired.Data = dense.Data[:size]; !slices.Equal(paired.Data, dense.Data[size:]) {
				if count > maxRepeatedBytes/int64(2*size) {
					panic(op.Errorf("repeats one complex number over more than the limit of %d GiB; fill a buffer instead", maxRepeatedBytes>>30))
				}
				paired.Data = slices.Repeat(dense.Data, int(count))
			}
		}
		op.SetAttr(name, &paired)
	}
}

// maxRepeatedBytes bounds the data that one line of source can ask for.
const maxRepeatedBytes = 1 << 30

func (s *splitter) pair(op *ir.Op, v *ir.Value) {
	v.SetType(pairedType(op, v.Type()))
	s.paired[v] = true
}

// partSlice returns the slice of the paired v that has its real parts for 0, and its imaginary ones for 1.
func partSlice(b *ir.Builder, v *ir.Value, which int) shaped.Slice {
	dim := tensor.Dim
	if v.Type().IsMemRef() {
		dim = memref.Dim
	}
	slice, last := shaped.Box(nil, shaped.Sizes(b, dim, v)), v.Type().Rank()-1
	slice.Offsets[last], slice.Sizes[last] = shaped.Static(int64(which)), shaped.Static(1)
	return slice
}

// unpair returns views of the two parts of a paired tensor or memref.
func unpair(b *ir.Builder, v *ir.Value) (parts []*ir.Value) {
	t := v.Type()
	shape := t.Shape()[:t.Rank()-1]
	for which := range 2 {
		if slice := partSlice(b, v, which); t.IsMemRef() {
			parts = append(parts, memref.NewSubView(b, v, slice, shape))
		} else {
			parts = append(parts, slice.New(b, tensor.ExtractSlice, []*ir.Type{t.WithShape(shape...)}, v).Result(0))
		}
	}
	return parts
}

// receive gives values, which come from outside, their paired types.
func (s *splitter) receive(b *ir.Builder, op *ir.Op, values []*ir.Value) {
	for _, v := range values {
		switch t := v.Type(); {
		case !isComplex(t):
		case t.IsMemRef():
			s.pair(op, v)
		case t.IsUnranked():
			panic(op.Errorf("is not supported on %v: the rank must be known at compile time", t))
		case t.IsTensor():
			v.SetType(pairedType(op, t))
			s.parts[v] = unpair(b, v)
		default:
			v.SetType(pairedType(op, t))
			s.parts[v] = []*ir.Value{tensor.NewExtract(b, v, arith.Idx(b, 0)), tensor.NewExtract(b, v, arith.Idx(b, 1))}
		}
	}
}

// send gives op its operands in pairs.
func (s *splitter) send(op *ir.Op) {
	b := s.b.Builder
	for i, v := range op.Args() {
		parts := s.parts[v]
		if parts == nil {
			continue
		}
		t := parts[0].Type()
		if t.IsUnranked() {
			panic(op.Errorf("is not supported on %v: the rank must be known at compile time", v.Type()))
		}
		if !t.IsTensor() {
			op.SetArg(i, b.Value(tensor.FromElements, ir.TensorType(t, 2), parts...))
			continue
		}
		op.SetArg(i, interleave(b, parts))
	}
}

// interleave returns the paired tensor with the given parts. One generic writes both, so that it can join the kernel that computes them.
func interleave(b *ir.Builder, parts []*ir.Value) *ir.Value {
	t := parts[0].Type()
	shape := append(t.Shape(), 2)
	paired := memref.NewAlloc(b, ir.MemRefType(t.Elem(), shape...), build.DynamicSizes(t, func(dim int) *ir.Value { return tensor.Size(b, parts[0], dim) })...)
	var ins []*ir.Value
	for _, part := range parts {
		ins = append(ins, b.New(bufferization.ToBuffer, []*ir.Type{ir.MemRefType(t.Elem(), t.Shape()...)}, part).SetAttr("read_only", ir.UnitAttr{}).Result(0))
	}
	maps := slices.Repeat([]*ir.AffineMap{ir.IdentityMap(t.Rank())}, 4)
	linalg.NewGeneric(b, ins, unpair(b, paired), maps, make([]linalg.Iterator, t.Rank()), func(_ *ir.Builder, args []*ir.Value) []*ir.Value { return args[:2] })
	return b.New(bufferization.ToTensor, []*ir.Type{t.WithShape(shape...)}, paired).SetAttr("restrict", ir.UnitAttr{}).Result(0)
}

// memoryOp adapts an op to the last dimension of its memrefs.
func (s *splitter) memoryOp(op *ir.Op) {
	b := s.b.Builder
	switch op.Def {
	case memref.Load:
		for which := range 2 {
			s.parts[op.Result(0)] = append(s.parts[op.Result(0)], memref.NewLoad(b, op.Arg(0), append(op.Args()[1:], arith.Idx(b, int64(which)))...))
		}
		s.remove(op)
		return
	case memref.Store:
		for which, part := range s.parts[op.Arg(0)] {
			memref.NewStore(b, part, op.Arg(1), append(op.Args()[2:], arith.Idx(b, int64(which)))...)
		}
		s.remove(op)
		return
	case memref.Prefetch:
		s.remove(op)
	case memref.Rank:
		panic(op.Errorf("is not supported on complex numbers: the rank must be known at compile time"))
	case memref.SubView:
		extendArrays(op, map[string]int64{"static_offsets": 0, "static_sizes": 2, "static_strides": 1})
	case memref.ExpandShape:
		extendArrays(op, map[string]int64{"static_output_shape": 2})
		addGroup(op, op.Result(0).Type().Rank())
	case memref.CollapseShape:
		addGroup(op, op.Arg(0).Type().Rank()-1)
	case memref.Transpose:
		order, _ := op.Attr("permutation").(*ir.AffineMap).Projected()
		op.SetAttr("permutation", ir.Projection(len(order)+1, append(order, len(order))...))
	case memref.ReinterpretCast:
		for _, name := range []string{"offsets", "strides"} {
			double(b, op, name)
		}
		extendArrays(op, map[string]int64{"static_sizes": 2, "static_strides": 1})
	case memref.Reshape:
		if !op.Result(0).Type().IsStatic() {
			panic(op.Errorf("is only supported with a static result"))
		}
		s.standIn(op.Result(0), whole(b, op.Arg(0), pairedType(op, op.Result(0).Type())))
		s.remove(op)
		return
	case memref.ExtractStridedMetadata:
		s.metadata(op)
		return
	}
	s.extend(op, op.Results(), nil)
}

// standIn gives the uses of a memref to another, which is paired.
func (s *splitter) standIn(old, paired *ir.Value) {
	old.ReplaceUses(paired)
	s.paired[paired] = true
}

// whole returns the start of v's buffer as the static, row-major type t.
func whole(b *ir.Builder, v *ir.Value, t *ir.Type) *ir.Value {
	strides, _, _ := t.Strides()
	slice := shaped.Slice{Offsets: shaped.Statics(0), Sizes: shaped.Statics(t.Shape()...), Strides: shaped.Statics(strides...)}
	return slice.New(b, memref.ReinterpretCast, []*ir.Type{t}, v).Result(0)
}

func extendArrays(op *ir.Op, last map[string]int64) {
	for _, attr := range op.Attrs() {
		if n, ok := last[attr.Name]; ok {
			op.SetAttr(attr.Name, ir.Array(ir.I64, append(slices.Clone(ir.Ints(attr.Value)), n)...))
		}
	}
}

// addGroup makes the new dimension, whose number is last, a group of a reshape. It takes in any others that have none.
func addGroup(op *ir.Op, last int) {
	groups := shaped.Groups(op)
	var group []int
	for dim := len(slices.Concat(groups...)); dim <= last; dim++ {
		group = append(group, dim)
	}
	op.SetAttr("reassociation", shaped.GroupsAttr(append(groups, group)))
}

// double doubles the offsets or the strides of a reinterpret_cast.
func double(b *ir.Builder, op *ir.Op, name string) {
	groups := map[string][]*ir.Value{"offsets": op.Group("offsets"), "strides": op.Group("strides")}
	for i, v := range groups[name] {
		groups[name][i] = linear.Of(v).Scale(2).Emit(b)
	}
	op.SetGroups(op.Args()[:1], groups["offsets"], op.Group("sizes"), groups["strides"])
	static := slices.Clone(ir.Ints(op.Attr("static_" + name)))
	for i, n := range static {
		static[i] = shaped.Mul(n, 2)
	}
	op.SetAttr("static_"+name, ir.Array(ir.I64, static...))
}

func (s *splitter) metadata(op *ir.Op) {
	b, t := s.b.Builder, op.Arg(0).Type()
	all := b.New(op.Def, append([]*ir.Type{t.WithShape()}, shaped.IndexTypes(1+2*t.Rank())...), op.Arg(0)).Results()
	half := func(v *ir.Value) *ir.Value { return arith.Binary(b, arith.DivSI, v, arith.Idx(b, 2)) }
	results := append([]*ir.Value{whole(b, all[0], t.WithShape(2)), half(all[1])}, all[2:1+t.Rank()]...)
	for _, stride := range all[2+t.Rank() : len(all)-1] {
		results = append(results, half(stride))
	}
	s.standIn(op.Result(0), results[0])
	s.remove(op, results...)
}

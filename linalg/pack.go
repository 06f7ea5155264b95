package linalg

import (
	"errors"
	"fmt"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

const tilingSyntax = "{?} outer_dims_perm = {ints outer_dims_perm}{/} inner_dims_pos = {ints inner_dims_pos} " +
	"inner_tiles = {mixed inner_tiles static_inner_tiles} into {dest} {attrs} : {type source} -> {type dest}"

// Pack is linalg.pack, which lays a tensor out in tiles, and Unpack its inverse. See [PackedDims].
var (
	Pack   = definePack("linalg.pack")
	Unpack = defineUnpack("linalg.unpack")
)

func init() {
	// The two ops began in the tensor dialect.
	older := map[string]*ir.OpDef{"tensor.pack": Pack, "tensor.unpack": Unpack}
	ir.DefineDialect("tensor", ir.Dialect{Op: func(name string) *ir.OpDef { return older[name] }})
}

func definePack(name string) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     name,
		Operands: "source:tensor dest:tensor padding_value:elem(source)? inner_tiles:index...",
		Results:  "result:same(dest)",
		Traits:   ir.NoEffects,
		Syntax:   "{source}{?} padding_value({padding_value} : {type padding_value}){/}" + tilingSyntax,
		Check: func(op *ir.Op) error {
			return checkPacking(op, op.Arg(0).Type(), op.Arg(1).Type(), len(op.Group("padding_value")) > 0)
		},
		Info: aggregate(expandPack),
	})
}

func defineUnpack(name string) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     name,
		Operands: "source:tensor dest:tensor inner_tiles:index...",
		Results:  "result:same(dest)",
		Traits:   ir.NoEffects,
		Syntax:   "{source}" + tilingSyntax,
		Check:    func(op *ir.Op) error { return checkPacking(op, op.Arg(1).Type(), op.Arg(0).Type(), true) },
		Info:     aggregate(expandUnpack),
	})
}

// PackedDim says where one dimension of a plain tensor is in the packed one.
type PackedDim struct {
	Outer, Inner int // Inner is -1 if the dimension is not tiled
	Tile         shaped.Mixed
}

// PackedDims describes each dimension of the plain tensor of a pack or an unpack.
func PackedDims(op *ir.Op) []PackedDim {
	rank := min(op.Arg(0).Type().Rank(), op.Arg(1).Type().Rank())
	dims := make([]PackedDim, rank)
	for d := range dims {
		dims[d] = PackedDim{Outer: d, Inner: -1, Tile: shaped.Static(1)}
	}
	for i, d := range dimsAttr(op, "outer_dims_perm") {
		dims[d].Outer = i
	}
	tiles := shaped.List(op, "inner_tiles", "static_inner_tiles")
	for i, d := range dimsAttr(op, "inner_dims_pos") {
		dims[d].Inner, dims[d].Tile = rank+i, tiles[i]
	}
	return dims
}

func checkPacking(op *ir.Op, plain, packed *ir.Type, partial bool) error {
	rank, tiles := plain.Rank(), ir.Ints(op.Attr("static_inner_tiles"))
	if plain.IsUnranked() || plain.Elem() != packed.Elem() || packed.Rank() != rank+len(tiles) {
		return fmt.Errorf("cannot hold %v in %v with %d tiled dimensions", plain, packed, len(tiles))
	}
	if n := len(dimsAttr(op, "outer_dims_perm")); n != 0 && n != rank || len(dimsAttr(op, "inner_dims_pos")) != len(tiles) {
		return errors.New("needs a tile for each of inner_dims_pos, and all dimensions or none in outer_dims_perm")
	}
	for _, name := range []string{"outer_dims_perm", "inner_dims_pos"} {
		if err := checkDims(op, name, rank); err != nil {
			return err
		}
	}
	for i, d := range PackedDims(op) {
		size, outer := plain.Shape()[i], packed.Shape()[d.Outer]
		switch {
		case d.Tile.Static == ir.Dynamic:
		case d.Tile.Static <= 0 || d.Inner >= 0 && !shaped.Agree(packed.Shape()[d.Inner], d.Tile.Static):
			return fmt.Errorf("cannot have tiles of %d in %v", d.Tile.Static, packed)
		case size == ir.Dynamic:
		case !partial && size%d.Tile.Static != 0:
			return fmt.Errorf("needs a padding_value, as tiles of %d do not divide %d", d.Tile.Static, size)
		case !shaped.Agree(outer, (size+d.Tile.Static-1)/d.Tile.Static):
			return fmt.Errorf("needs %d in dimension %d of %v", (size+d.Tile.Static-1)/d.Tile.Static, d.Outer, packed)
		}
	}
	return nil
}

// assertPacking checks at run time that the tiles hold the plain array, with room to spare only if they may be partial.
func assertPacking(b *ir.Builder, op *ir.Op, plain, packed *ir.Value, partial bool) {
	for i, d := range PackedDims(op) {
		if plain.Type().Shape()[i] != ir.Dynamic && d.Tile.Static != ir.Dynamic && packed.Type().IsStatic() {
			continue
		}
		room, holds := tensor.Size(b, packed, d.Outer), arith.EQ
		if d.Inner >= 0 {
			tile := tensor.Size(b, packed, d.Inner)
			cf.NewAssert(b, arith.Compare(b, arith.EQ, tile, d.Tile.Emit(b)), fmt.Sprintf("dimension %d differs in size from its tile", d.Inner))
			if room = arith.Binary(b, arith.MulI, room, tile); partial {
				holds = arith.SLE
			}
		}
		cf.NewAssert(b, arith.Compare(b, holds, tensor.Size(b, plain, i), room), fmt.Sprintf("dimension %d does not fit its tiles", i))
	}
}

func firstArg(_ *ir.Builder, args []*ir.Value) *ir.Value { return args[0] }

// expandPack reads through an affine map where the tiles divide the source, and by guarded extraction elsewhere.
func expandPack(b *ir.Builder, op *ir.Op) *ir.Op {
	source, dest := op.Arg(0), op.Arg(1)
	assertPacking(b, op, source, dest, len(op.Group("padding_value")) > 0)
	dims, all := PackedDims(op), ir.IdentityMap(dest.Type().Rank())
	var subscripts []*ir.AffineExpr
	for i, d := range dims {
		switch size := source.Type().Shape()[i]; {
		case d.Inner < 0:
			subscripts = append(subscripts, ir.Dim(d.Outer))
		case size != ir.Dynamic && d.Tile.Static != ir.Dynamic && size%d.Tile.Static == 0:
			subscripts = append(subscripts, ir.Dim(d.Outer).Mul(d.Tile.Static).Add(ir.Dim(d.Inner)))
		}
	}
	if len(subscripts) == len(dims) {
		return newSingle(b, []*ir.Value{source}, dest, []*ir.AffineMap{ir.Map(all.Dims, 0, subscripts...), all}, firstArg)
	}
	lasts := make([]*ir.Value, len(dims))
	for i := range dims {
		lasts[i] = arith.Binary(b, arith.SubI, tensor.Size(b, source, i), arith.Idx(b, 1))
	}
	return newSingle(b, nil, dest, []*ir.AffineMap{all}, func(b *ir.Builder, _ []*ir.Value) *ir.Value {
		inside, at := arith.Int(b, ir.I1, 1), make([]*ir.Value, len(dims))
		for i, d := range dims {
			if at[i] = NewIndex(b, d.Outer); d.Inner >= 0 {
				wanted := arith.Binary(b, arith.AddI, arith.Binary(b, arith.MulI, at[i], d.Tile.Emit(b)), NewIndex(b, d.Inner))
				inside = arith.Binary(b, arith.AndI, inside, arith.Compare(b, arith.SLE, wanted, lasts[i]))
				at[i] = arith.Binary(b, arith.MinSI, wanted, lasts[i])
			}
		}
		element := tensor.NewExtract(b, source, at...)
		if padding := op.Group("padding_value"); len(padding) > 0 {
			return arith.Choose(b, inside, element, padding[0])
		}
		return element
	})
}

func expandUnpack(b *ir.Builder, op *ir.Op) *ir.Op {
	source, dest := op.Arg(0), op.Arg(1)
	assertPacking(b, op, dest, source, true)
	rank := dest.Type().Rank()
	return newSingle(b, nil, dest, []*ir.AffineMap{ir.IdentityMap(rank)}, func(b *ir.Builder, _ []*ir.Value) *ir.Value {
		at := make([]*ir.Value, source.Type().Rank())
		for i, d := range PackedDims(op) {
			if at[d.Outer] = NewIndex(b, i); d.Inner >= 0 {
				at[d.Inner] = arith.Binary(b, arith.RemUI, at[d.Outer], d.Tile.Emit(b))
				at[d.Outer] = arith.Binary(b, arith.DivUI, at[d.Outer], d.Tile.Emit(b))
			}
		}
		return tensor.NewExtract(b, source, at...)
	})
}

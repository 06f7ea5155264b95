package linalg

import (
	"errors"
	"fmt"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

const tilingSyntax = "{?} outer_dims_perm = {ints outer_dims_perm}{/} inner_dims_pos = {ints inner_dims_pos} " +
	"inner_tiles = {mixed inner_tiles static_inner_tiles} into {dest} {attrs} : {type source} -> {type dest}"

func init() {
	// The two ops began in the tensor dialect.
	older := map[string]*ir.OpDef{"tensor.pack": definePack("linalg.pack"), "tensor.unpack": defineUnpack("linalg.unpack")}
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

// packedDim says where one dimension of a plain tensor is in the packed one.
type packedDim struct {
	outer, inner int // inner is -1 if the dimension is not tiled
	tile         int64
	dynamicTile  *ir.Value
}

func packedDims(op *ir.Op, rank int) []packedDim {
	dims := make([]packedDim, rank)
	for d := range dims {
		dims[d] = packedDim{outer: d, inner: -1, tile: 1}
	}
	for i, d := range dimsAttr(op, "outer_dims_perm") {
		dims[d].outer = i
	}
	tiles, dynamic := ir.Ints(op.Attr("static_inner_tiles")), op.Group("inner_tiles")
	for i, d := range dimsAttr(op, "inner_dims_pos") {
		if dims[d].inner, dims[d].tile = rank+i, tiles[i]; tiles[i] == ir.Dynamic {
			dims[d].dynamicTile, dynamic = dynamic[0], dynamic[1:]
		}
	}
	return dims
}

func (d packedDim) tileValue(b *ir.Builder) *ir.Value {
	if d.dynamicTile != nil {
		return d.dynamicTile
	}
	return arith.Idx(b, d.tile)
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
	for i, d := range packedDims(op, rank) {
		size, outer := plain.Shape()[i], packed.Shape()[d.outer]
		switch {
		case d.tile == ir.Dynamic:
		case d.tile <= 0 || d.inner >= 0 && !compatible(packed.Shape()[d.inner], d.tile):
			return fmt.Errorf("cannot have tiles of %d in %v", d.tile, packed)
		case size == ir.Dynamic:
		case !partial && size%d.tile != 0:
			return fmt.Errorf("needs a padding_value, as tiles of %d do not divide %d", d.tile, size)
		case !compatible(outer, (size+d.tile-1)/d.tile):
			return fmt.Errorf("needs %d in dimension %d of %v", (size+d.tile-1)/d.tile, d.outer, packed)
		}
	}
	return nil
}

// assertPacking checks at run time that the tiles hold the plain array, with room to spare only if they may be partial.
func assertPacking(b *ir.Builder, op *ir.Op, plain, packed *ir.Value, partial bool) {
	for i, d := range packedDims(op, plain.Type().Rank()) {
		if plain.Type().Shape()[i] != ir.Dynamic && d.tile != ir.Dynamic && packed.Type().IsStatic() {
			continue
		}
		room, holds := tensor.Size(b, packed, d.outer), arith.EQ
		if d.inner >= 0 {
			tile := tensor.Size(b, packed, d.inner)
			cf.NewAssert(b, arith.Compare(b, arith.EQ, tile, d.tileValue(b)), fmt.Sprintf("dimension %d differs in size from its tile", d.inner))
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
	dims, all := packedDims(op, source.Type().Rank()), ir.IdentityMap(dest.Type().Rank())
	var subscripts []*ir.AffineExpr
	for i, d := range dims {
		switch size := source.Type().Shape()[i]; {
		case d.inner < 0:
			subscripts = append(subscripts, ir.Dim(d.outer))
		case size != ir.Dynamic && d.tile != ir.Dynamic && size%d.tile == 0:
			subscripts = append(subscripts, ir.Dim(d.outer).Mul(d.tile).Add(ir.Dim(d.inner)))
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
			if at[i] = NewIndex(b, d.outer); d.inner >= 0 {
				wanted := arith.Binary(b, arith.AddI, arith.Binary(b, arith.MulI, at[i], d.tileValue(b)), NewIndex(b, d.inner))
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
		for i, d := range packedDims(op, rank) {
			if at[d.outer] = NewIndex(b, i); d.inner >= 0 {
				at[d.inner] = arith.Binary(b, arith.RemUI, at[d.outer], d.tileValue(b))
				at[d.outer] = arith.Binary(b, arith.DivUI, at[d.outer], d.tileValue(b))
			}
		}
		return tensor.NewExtract(b, source, at...)
	})
}

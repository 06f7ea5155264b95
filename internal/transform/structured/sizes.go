package structured

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// measurer defines an op that computes sizes for the target. All its results have one type: parameters, or handles to ops that compute them.
func measurer(r rewriter, results int, measure func(s *step, whole shaped.Mixed, target int64) ([][]linear.Expr, error)) *ir.OpDef {
	r.reads, r.measures, r.ints = true, true, r.ints+" dimension target_size"
	r.syntax = "{target} {attrs} : {signature}"
	r.fields = map[string]ir.Field{"signature": {Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf("%v", ir.FuncType(ir.TypesOf(op.Args()), ir.TypesOf(op.Results()[:1])))
	}}}
	r.parse = func(p *ir.Parser, op *ir.Op) {
		parseSignature(p, op, [][]ir.Ref{{p.Ref()}})
		if op.NumResults() != 1 {
			panic(op.Errorf("needs one type for all its results"))
		}
		for range results - 1 {
			op.AddResults(op.Result(0).Type())
		}
	}
	r.run = func(s *step) error {
		t, loop, err := s.dimension()
		if err != nil {
			return err
		}
		params, whole := transform.KindOf(s.Op.Result(0).Type()) == transform.Params, t.Range(s.b, loop)
		if s.Op.IntAttr("target_size") < 1 || params && whole.Value != nil {
			return errors.New("needs a positive target_size, and a static range if it is to give parameters")
		}
		lists, err := measure(s, whole, s.Op.IntAttr("target_size"))
		for i, list := range lists {
			for _, e := range list {
				if params {
					s.AddInts(i, e.C)
				} else {
					s.AddOps(i, ownOp(s.b, e))
				}
			}
		}
		return err
	}
	return define(r)
}

// ownOp returns a new op whose result is e.
func ownOp(b *ir.Builder, e linear.Expr) *ir.Op {
	if e.IsConst() {
		return e.Emit(b).Op()
	}
	return arith.Binary(b, arith.AddI, e.Plus(-e.C).Emit(b), arith.Idx(b, e.C)).Op()
}

// The two sizes differ by the divisor, and together cover the range in as few tiles as the target size allows.
var _ = measurer(rewriter{name: "multitile_sizes", results: "low_size:any high_size:any split_point:any", ints: "divisor"}, 3,
	func(s *step, whole shaped.Mixed, target int64) ([][]linear.Expr, error) {
		divisor := transform.Number(s.Op, "divisor", 1)
		if divisor < 1 || whole.Value == nil && whole.Static%divisor != 0 {
			return nil, fmt.Errorf("needs a positive divisor of the loop's range, not %d", divisor)
		}
		b := s.b
		units := linear.FloorDiv(b, linalg.Expr(whole), linear.Const(divisor))
		tiles := atLeast(b, linalg.CeilDiv(b, mixed(b, units), shaped.Static((target-1)/divisor+1)), 1)
		low := linear.FloorDiv(b, units, tiles).Scale(divisor)
		return [][]linear.Expr{{low}, {low.Plus(divisor)}, {linear.Mul(b, low, tiles.Sub(linear.Mod(b, units, tiles)))}}, nil
	})

// After the target size come the powers of two below it, each for as much of the range as is left.
var _ = measurer(rewriter{name: "continuous_tile_sizes", results: "tile_sizes:any chunk_sizes:any"}, 2,
	func(s *step, whole shaped.Mixed, size int64) ([][]linear.Expr, error) {
		var sizes, chunks []linear.Expr
		for left := linalg.Expr(whole); !left.Is(0); size = 1 << (bits.Len64(uint64(size-1)) - 1) {
			if chunk := linear.FloorDiv(s.b, left, linear.Const(size)).Scale(size); !chunk.Is(0) {
				sizes, chunks = append(sizes, linear.Const(size)), append(chunks, chunk)
			}
			if left = linear.Mod(s.b, left, linear.Const(size)); size == 1 {
				break
			}
		}
		return [][]linear.Expr{sizes, chunks}, nil
	})

package tmtensor

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/sum"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/tmtensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// scan gives each row to one invocation, unless its body is one op that has an identity.
func scan(b *ir.Builder, op *ir.Op) []*ir.Value {
	in, dim, inclusive := op.Arg(0), tmtensor.Dimension(op), tmtensor.Flag(op, "inclusive")
	rows := without(sizesOf(b, in), dim)
	assertSizes(b, op.Arg(1), sizesOf(b, in), "output")
	assertSizes(b, op.Arg(2), rows, "accumulator")
	if combine := arith.OnlyStep(op.Body(0)); combine != nil {
		return scanAsGeneric(b, op, combine)
	}
	out, last := allocLike(b, op.Arg(1), in.Type().Elem()), bufferCopy(b, op.Arg(2))
	length, elem, body := tensor.Size(b, in, dim), in.Type().Elem(), op.Body(0)
	if s := sum.Find(body.Arg(0), 0); s != nil {
		s.Widen()
	}
	inParallel(b, rows, func(b *ir.Builder, row []*ir.Value) {
		at := func(i *ir.Value) []*ir.Value { return slices.Insert(slices.Clone(row), dim, i) }
		zero, one := arith.Idx(b, 0), arith.Idx(b, 1)
		when(b, arith.Compare(b, arith.SGT, length, zero), func(b *ir.Builder) {
			start := memref.NewLoad(b, last, row...)
			if inclusive {
				start = tensor.NewExtract(b, in, at(zero)...)
			}
			memref.NewStore(b, start, out, at(zero)...)
			start = sum.Convert(b, start, body.Arg(0).Type())
			loop := scf.NewFor(b, one, length, one, []*ir.Value{start}, func(b *ir.Builder, i *ir.Value, total []*ir.Value) []*ir.Value {
				from := i
				if !inclusive {
					from = arith.Binary(b, arith.SubI, i, one)
				}
				next := b.CloneBody(body, total[0], tensor.NewExtract(b, in, at(from)...))
				memref.NewStore(b, sum.Convert(b, next[0], elem), out, at(i)...)
				return next
			})
			memref.NewStore(b, sum.Convert(b, loop.Result(0), elem), last, row...)
		})
	})
	return []*ir.Value{toTensor(b, out), toTensor(b, last)}
}

// scanAsGeneric emits a reduction that also writes its running total, which is scheduled, and split if its rows are few and long.
func scanAsGeneric(b *ir.Builder, op *ir.Op, combine *ir.OpDef) []*ir.Value {
	in, old, dim, inclusive := op.Arg(0), op.Arg(2), tmtensor.Dimension(op), tmtensor.Flag(op, "inclusive")
	elem, rank := in.Type().Elem(), in.Type().Rank()
	wide := sum.Type(combine, elem)
	from := []*ir.Value{old}
	if inclusive {
		from = nil
	}
	start := build.Elementwise(b, from, emptyLike(b, old, wide), func(b *ir.Builder, v []*ir.Value) *ir.Value {
		if inclusive {
			return arith.Const(b, arith.Identity(combine, wide))
		}
		return sum.Convert(b, v[0], wide)
	}).Result(0)
	all, iterators := ir.IdentityMap(rank), make([]linalg.Iterator, rank)
	iterators[dim] = linalg.Reduction
	maps := []*ir.AffineMap{all, all, ir.Map(rank, 0, slices.Delete(slices.Clone(all.Results), dim, dim+1)...)}
	out := linalg.NewGeneric(b, []*ir.Value{in}, []*ir.Value{emptyLike(b, op.Arg(1), elem), start}, maps, iterators, func(b *ir.Builder, v []*ir.Value) []*ir.Value {
		shown, next := v[2], arith.Binary(b, combine, v[2], sum.Convert(b, v[0], wide))
		if inclusive {
			shown = next
		}
		return []*ir.Value{sum.Convert(b, shown, elem), next}
	}).Result(0)
	length := tensor.Size(b, in, dim)
	last := build.Elementwise(b, []*ir.Value{old}, emptyLike(b, old, elem), func(b *ir.Builder, v []*ir.Value) *ir.Value {
		row := build.Indices(b, rank-1)
		return scf.NewIf(b, arith.Compare(b, arith.SGT, length, arith.Idx(b, 0)), func(b *ir.Builder) []*ir.Value {
			at := slices.Insert(row, dim, arith.Binary(b, arith.SubI, length, arith.Idx(b, 1)))
			return []*ir.Value{tensor.NewExtract(b, out, at...)}
		}, func(*ir.Builder) []*ir.Value { return v }).Result(0)
	})
	return []*ir.Value{out, last.Result(0)}
}

package tmtensor

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/sum"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/tmtensor"
	"github.com/spvgen/spvgen/ir"
)

// scan gives each row to one invocation, unless there are few and long ones that may be regrouped.
func scan(b *ir.Builder, op *ir.Op) []*ir.Value {
	in, dim, inclusive := op.Arg(0), tmtensor.Dimension(op), tmtensor.Flag(op, "inclusive")
	rows := without(sizesOf(b, in), dim)
	assertSizes(b, op.Arg(1), sizesOf(b, in), "output")
	assertSizes(b, op.Arg(2), rows, "accumulator")
	if combine := regroupable(op); combine != nil {
		return scanInBlocks(b, op, combine)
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

package shorthand

import (
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// ApplyMaps turns an affine.dma_start or affine.dma_wait into that of the memref dialect.
func ApplyMaps(op *ir.Op) {
	b := ir.Before(op)
	subscripted, counts, _ := affine.Places(op)
	places := make([]memref.Place, len(subscripted))
	for i, s := range subscripted {
		places[i].Buffer = s.Buffer
		for _, e := range s.Exprs {
			places[i].At = append(places[i].At, linear.Affine(b, e, atoms(s.Dims), atoms(s.Symbols)).Emit(b))
		}
	}
	for _, name := range op.Def.Info.([]string) {
		op.SetAttr(name, nil)
	}
	if op.Is(affine.DMAWait) {
		op.Def = memref.DMAWait
		op.SetGroups([]*ir.Value{places[0].Buffer}, places[0].At, counts)
		return
	}
	op.Def = memref.DMAStart
	op.SetArgs(memref.Transfer{From: places[0], To: places[1], Tag: places[2], Count: counts[0], Strided: counts[1:]}.Args()...)
}

func atoms(values []*ir.Value) []linear.Expr {
	exprs := make([]linear.Expr, len(values))
	for i, v := range values {
		exprs[i] = linear.Atom(v)
	}
	return exprs
}

// transfer emits the loop of a memref.dma_start. A memory space with a greater number is the faster.
func transfer(op *ir.Op) {
	b := ir.Before(op)
	t, _ := memref.TransferOf(op)
	space := func(p memref.Place) uint64 {
		number, _ := p.Buffer.Type().Space().(ir.ScalarAttr)
		return number.Bits
	}
	from, to := elementsFrom(b, t.From), elementsFrom(b, t.To)
	scf.NewFor(b, arith.Idx(b, 0), t.Count, arith.Idx(b, 1), nil, func(b *ir.Builder, i *ir.Value, _ []*ir.Value) []*ir.Value {
		read, written := linear.Atom(i), linear.Atom(i)
		if len(t.Strided) > 0 {
			stride, run := linear.Of(t.Strided[0]), linear.Of(t.Strided[1])
			if read = linear.Mul(b, linear.FloorDiv(b, read, run), stride).Add(linear.Mod(b, read, run)); space(t.To) < space(t.From) {
				read, written = written, read
			}
		}
		source, target := from(b, read), to(b, written)
		memref.NewStore(b, memref.NewLoad(b, source.Buffer, source.At...), target.Buffer, target.At...)
		return nil
	})
}

// elementsFrom returns the function that gives the element n after p, in row-major order.
func elementsFrom(b *ir.Builder, p memref.Place) func(b *ir.Builder, n linear.Expr) memref.Place {
	t := p.Buffer.Type()
	var first linear.Expr
	var sizes []linear.Expr
	var all []int
	for dim, i := range p.At {
		sizes, all = append(sizes, linear.Atom(memref.Size(b, p.Buffer, dim))), append(all, dim)
		first = linear.Mul(b, first, sizes[dim]).Add(linear.Of(i))
	}
	if t.Rank() > 1 && t.Layout() == nil {
		p.Buffer, sizes = shaped.NewCollapse(b, memref.CollapseShape, t.WithShape(t.NumElements()), p.Buffer, [][]int{all}), sizes[:1]
	}
	return func(b *ir.Builder, n linear.Expr) memref.Place {
		if len(sizes) == 0 {
			return p
		}
		return memref.Place{Buffer: p.Buffer, At: linear.EmitAll(b, linear.Delinearize(b, first.Add(n), sizes))}
	}
}

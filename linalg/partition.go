package linalg

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// prover compares the indices in a nest of loops, whether arith or affine ops compute them.
// It writes each as a sum, in which equal products, quotients and minima are one term.
type prover struct {
	outermost *ir.Op
	known     map[*ir.Value]linear.Expr
	named     map[string]*ir.Value
	terms     map[*ir.Value]term
	scratch   *ir.Block
}

type term struct {
	kind   string
	parts  []linear.Expr
	varies bool
}

func newProver(outermost *ir.Op) *prover {
	return &prover{outermost, map[*ir.Value]linear.Expr{}, map[string]*ir.Value{}, map[*ir.Value]term{}, ir.NewBlock()}
}

func spell(e linear.Expr) string {
	words := []string{fmt.Sprint(e.C)}
	for _, t := range e.Terms {
		words = append(words, fmt.Sprintf("%d*%p", t.K, t.V))
	}
	slices.Sort(words)
	return strings.Join(words, "+")
}

func (p *prover) term(t term) linear.Expr {
	var words []string
	for _, e := range t.parts {
		words, t.varies = append(words, spell(e)), t.varies || p.varies(e)
	}
	if t.kind == "mul" || t.kind == "min" {
		slices.Sort(words)
	}
	name := fmt.Sprint(t.kind, words)
	if p.named[name] == nil {
		p.named[name] = p.scratch.AddArg(ir.Index)
		p.terms[p.named[name]] = t
	}
	return linear.Atom(p.named[name])
}

func (p *prover) varies(e linear.Expr) bool {
	return slices.ContainsFunc(e.Terms, func(t linear.Term) bool {
		if t.V.Block() == p.scratch {
			return p.terms[t.V].varies
		}
		return t.V.DefinedIn(p.outermost)
	})
}

// open returns the parts of e if it is a term of that kind, and else e.
func (p *prover) open(e linear.Expr, kind string) []linear.Expr {
	if len(e.Terms) == 1 && e.C == 0 && e.Terms[0].K == 1 && p.terms[e.Terms[0].V].kind == kind {
		return p.terms[e.Terms[0].V].parts
	}
	return []linear.Expr{e}
}

func (p *prover) mul(x, y linear.Expr) linear.Expr {
	if x.IsConst() || y.IsConst() {
		return linear.Mul(nil, x, y)
	}
	return p.term(term{kind: "mul", parts: []linear.Expr{x, y}})
}

func (p *prover) ceilDiv(x, y linear.Expr) linear.Expr {
	switch {
	case y.Is(1):
		return x
	case x.IsConst() && y.IsConst() && x.C > 0 && y.C > 0:
		return linear.Const((x.C-1)/y.C + 1)
	}
	return p.term(term{kind: "ceildiv", parts: []linear.Expr{x, y}})
}

func (p *prover) extent(e extent) linear.Expr {
	switch v := e.size.Value; {
	case e.of != nil:
		return p.term(term{kind: fmt.Sprintf("dim %p %d", e.of, e.dim), varies: e.of.DefinedIn(p.outermost)})
	case v == nil:
		return linear.Const(e.size.Static)
	default:
		if _, ok := p.known[v]; !ok {
			p.known[v] = p.computed(v)
		}
		return p.known[v]
	}
}

func (p *prover) of(m shaped.Mixed) linear.Expr { return p.extent(resolve(m)) }

func (p *prover) computed(v *ir.Value) linear.Expr {
	op := v.Op()
	if !op.Is(arith.AddI, arith.SubI, arith.MulI, arith.CeilDivSI, arith.CeilDivUI, arith.MinSI, arith.MaxSI, affine.Apply, affine.Min, affine.Max) {
		return linear.Atom(v)
	}
	var parts []linear.Expr
	for _, arg := range op.Args() {
		parts = append(parts, p.of(shaped.Dynamic(arg)))
	}
	if op.Def.Dialect() == "affine" {
		applied, operands := affine.Applied(op), parts
		parts = nil
		for _, e := range applied.Exprs {
			parts = append(parts, p.affine(e, operands, len(applied.Dims)))
		}
	}
	switch op.Def {
	case arith.AddI:
		return parts[0].Add(parts[1])
	case arith.SubI:
		return parts[0].Sub(parts[1])
	case arith.MulI:
		return p.mul(parts[0], parts[1])
	case arith.CeilDivSI, arith.CeilDivUI:
		return p.ceilDiv(parts[0], parts[1])
	case arith.MinSI, affine.Min:
		return p.term(term{kind: "min", parts: parts})
	case arith.MaxSI, affine.Max:
		return p.term(term{kind: "max", parts: parts})
	}
	return parts[0]
}

func (p *prover) affine(e *ir.AffineExpr, operands []linear.Expr, dims int) linear.Expr {
	switch e.Kind {
	case ir.AffineConst, ir.AffineDim, ir.AffineSymbol:
		return linear.Affine(nil, e, operands[:dims], operands[dims:])
	}
	x, y := p.affine(e.L, operands, dims), p.affine(e.R, operands, dims)
	switch e.Kind {
	case ir.AffineAdd:
		return x.Add(y)
	case ir.AffineMul:
		return p.mul(x, y)
	case ir.AffineCeilDiv:
		return p.ceilDiv(x, y)
	}
	return p.term(term{kind: fmt.Sprint(e.Kind), parts: []linear.Expr{x, y}})
}

func (p *prover) sameBox(x, y shaped.Slice) bool {
	same := func(m, n shaped.Mixed) bool { return p.of(m).Equal(p.of(n)) }
	return slices.EqualFunc(slices.Concat(x.Offsets, x.Sizes, x.Strides), slices.Concat(y.Offsets, y.Sizes, y.Strides), same)
}

// counter is the index of a loop.
type counter struct{ iv, lo, hi, step linear.Expr }

func (p *prover) counters(loop *ir.Op) (all []counter) {
	if loop.Is(scf.For) {
		bound := func(i int) linear.Expr { return p.of(shaped.Dynamic(loop.Arg(i))) }
		return []counter{{linear.Atom(loop.Body(0).Arg(0)), bound(0), bound(1), bound(2)}}
	}
	lo, hi, step := scf.ForallBounds(loop)
	for i := range lo {
		all = append(all, counter{linear.Atom(loop.Body(0).Arg(i)), p.of(lo[i]), p.of(hi[i]), p.of(step[i])})
	}
	return all
}

// partitions reports whether each element of whole is in box in exactly one trip of loops.
func (p *prover) partitions(loops []*ir.Op, box shaped.Slice, whole *ir.Value) bool {
	var counters []counter
	for _, loop := range loops {
		counters = append(counters, p.counters(loop)...)
	}
	for dim := range box.Sizes {
		offset, size, n := p.of(box.Offsets[dim]), p.of(box.Sizes[dim]), p.extent(extentOf(whole, dim))
		if !p.of(box.Strides[dim]).Is(1) {
			return false
		}
		if offset.Is(0) && size.Equal(n) {
			continue
		}
		i := slices.IndexFunc(counters, func(c counter) bool { return p.tiles(c, offset, size, n) })
		if i < 0 {
			return false
		}
		counters = slices.Delete(counters, i, i+1)
	}
	return !slices.ContainsFunc(counters, func(c counter) bool { return !c.lo.Is(0) || !p.ceilDiv(c.hi, c.step).Is(1) })
}

// tiles reports whether the spans at offset follow each other from 0 to n as c counts.
func (p *prover) tiles(c counter, offset, size, n linear.Expr) bool {
	if parts := p.open(size, "max"); len(parts) == 2 && parts[0].Is(0) {
		size = parts[1]
	} else if len(parts) == 2 && parts[1].Is(0) {
		size = parts[0]
	}
	// Leave out what only keeps the last spans inside.
	sizes := slices.DeleteFunc(slices.Clone(p.open(size, "min")), n.Sub(offset).Equal)
	offsets := slices.DeleteFunc(slices.Clone(p.open(offset, "min")), n.Equal)
	if len(sizes) != 1 || len(offsets) != 1 || !c.lo.Is(0) || p.varies(sizes[0]) {
		return false
	}
	size, offset = sizes[0], offsets[0]
	if offset.Equal(c.iv) && c.step.Equal(size) && c.hi.Equal(n) {
		return true
	}
	return c.step.Is(1) && offset.Equal(p.mul(c.iv, size)) && !p.varies(c.hi) && (c.hi.Equal(p.ceilDiv(n, size)) || size.Equal(p.ceilDiv(n, c.hi)))
}

package ir

import (
	"slices"
	"strconv"
)

// AffineKind is the operation at the root of an affine expression.
type AffineKind uint8

// The kinds of affine expression. The first three are leaves.
const (
	AffineConst AffineKind = iota
	AffineDim
	AffineSymbol
	AffineAdd
	AffineMul
	AffineMod
	AffineFloorDiv
	AffineCeilDiv
)

// AffineExpr is an immutable affine expression.
type AffineExpr struct {
	Kind AffineKind
	N    int64 // the constant, or the position of the dimension or symbol
	L, R *AffineExpr
}

// Const returns the constant n.
func Const(n int64) *AffineExpr { return &AffineExpr{Kind: AffineConst, N: n} }

// Dim returns dimension i.
func Dim(i int) *AffineExpr { return &AffineExpr{Kind: AffineDim, N: int64(i)} }

// Symbol returns symbol i.
func Symbol(i int) *AffineExpr { return &AffineExpr{Kind: AffineSymbol, N: int64(i)} }

// Add returns e + f.
func (e *AffineExpr) Add(f *AffineExpr) *AffineExpr { return e.Apply(AffineAdd, f) }

// Mul returns e * n.
func (e *AffineExpr) Mul(n int64) *AffineExpr { return e.Apply(AffineMul, Const(n)) }

// Apply returns e combined with f by a binary operation, with constants folded.
func (e *AffineExpr) Apply(kind AffineKind, f *AffineExpr) *AffineExpr {
	switch {
	case e.Kind == AffineConst && f.Kind == AffineConst && (kind <= AffineMul || f.N > 0):
		return Const(kind.eval(e.N, f.N))
	case e.Kind == AffineConst && kind <= AffineMul:
		return f.Apply(kind, e)
	case kind == AffineAdd && f.is(0), kind != AffineAdd && kind != AffineMod && f.is(1):
		return e
	case kind == AffineMul && f.is(0), kind == AffineMod && f.is(1):
		return Const(0)
	}
	return &AffineExpr{Kind: kind, L: e, R: f}
}

func (e *AffineExpr) is(n int64) bool { return e.Kind == AffineConst && e.N == n }

// eval gives 0 for a division by zero, which MLIR leaves undefined.
func (kind AffineKind) eval(x, y int64) int64 {
	switch {
	case kind == AffineAdd:
		return x + y
	case kind == AffineMul || y == 0:
		return x * y
	}
	floor := x / y
	if x%y != 0 && (x < 0) != (y < 0) {
		floor--
	}
	switch {
	case kind == AffineMod:
		return x - floor*y
	case kind == AffineCeilDiv && x%y != 0:
		return floor + 1
	}
	return floor
}

// Eval returns the value of e.
func (e *AffineExpr) Eval(dims, symbols []int64) int64 {
	switch e.Kind {
	case AffineConst:
		return e.N
	case AffineDim:
		return dims[e.N]
	case AffineSymbol:
		return symbols[e.N]
	}
	return e.Kind.eval(e.L.Eval(dims, symbols), e.R.Eval(dims, symbols))
}

// Substitute replaces dimension i by dims[i] and symbol i by symbols[i]. A nil slice replaces nothing.
func (e *AffineExpr) Substitute(dims, symbols []*AffineExpr) *AffineExpr {
	switch {
	case e.Kind == AffineDim && dims != nil:
		return dims[e.N]
	case e.Kind == AffineSymbol && symbols != nil:
		return symbols[e.N]
	case e.L == nil:
		return e
	}
	return e.L.Substitute(dims, symbols).Apply(e.Kind, e.R.Substitute(dims, symbols))
}

// AsDim returns i if e is just dimension i.
func (e *AffineExpr) AsDim() (int, bool) { return int(e.N), e.Kind == AffineDim }

// UsesDim reports whether dimension i appears in e.
func (e *AffineExpr) UsesDim(i int) bool {
	if e.L != nil {
		return e.L.UsesDim(i) || e.R.UsesDim(i)
	}
	return e.Kind == AffineDim && e.N == int64(i)
}

// Linear writes e as a weighted sum of n dimensions plus a constant, if it is one.
func (e *AffineExpr) Linear(n int) (weights []int64, constant int64, ok bool) {
	weights, constant, ok = e.strides(n)
	return weights, constant, ok && constant != Dynamic && !slices.Contains(weights, Dynamic)
}

// strides is Linear with Dynamic for any term that has a symbol.
func (e *AffineExpr) strides(n int) ([]int64, int64, bool) {
	terms := make([]int64, n+1)
	ok := e.collect(terms, 1)
	return terms[:n], terms[n], ok
}

func (e *AffineExpr) collect(terms []int64, scale int64) bool {
	slot, n := len(terms)-1, e.N
	switch e.Kind {
	case AffineDim:
		slot, n = int(e.N), 1
	case AffineSymbol:
		scale = Dynamic
	case AffineConst:
	case AffineAdd:
		return e.L.collect(terms, scale) && e.R.collect(terms, scale)
	case AffineMul:
		if e.R.Kind == AffineSymbol || e.R.Kind == AffineConst && scale == Dynamic {
			return e.L.collect(terms, Dynamic)
		}
		return e.R.Kind == AffineConst && e.L.collect(terms, scale*e.R.N)
	default:
		return false
	}
	if scale == Dynamic || terms[slot] == Dynamic {
		terms[slot] = Dynamic
	} else {
		terms[slot] += scale * n
	}
	return true
}

func (e *AffineExpr) String() string { return e.Format(leafName) }

func leafName(leaf *AffineExpr) string {
	if leaf.Kind == AffineDim {
		return "d" + intText(leaf.N)
	}
	return "s" + intText(leaf.N)
}

// Format spells e, asking name for each dimension and symbol.
func (e *AffineExpr) Format(name func(leaf *AffineExpr) string) string {
	operand := func(x *AffineExpr) string {
		if x.L != nil {
			return "(" + x.Format(name) + ")"
		}
		return x.Format(name)
	}
	switch e.Kind {
	case AffineConst:
		return intText(e.N)
	case AffineDim, AffineSymbol:
		return name(e)
	case AffineAdd:
		switch r := e.R; {
		case r.Kind == AffineConst && r.N < 0 && r.N != Dynamic:
			return e.L.Format(name) + " - " + intText(-r.N)
		case r.Kind == AffineMul && r.R.is(-1):
			return e.L.Format(name) + " - " + operand(r.L)
		case r.Kind == AffineAdd:
			return e.L.Format(name) + " + " + operand(r)
		}
		return e.L.Format(name) + " + " + e.R.Format(name)
	}
	if e.Kind == AffineMul && e.R.is(-1) {
		return "-" + operand(e.L)
	}
	return operand(e.L) + [...]string{" * ", " mod ", " floordiv ", " ceildiv "}[e.Kind-AffineMul] + operand(e.R)
}

// AffineMap is an interned affine map. Make one with [Map].
type AffineMap struct {
	spelled
	Dims, Symbols int
	Results       []*AffineExpr
}

// Map returns (d0, ...)[s0, ...] -> (results).
func Map(dims, symbols int, results ...*AffineExpr) *AffineMap {
	text := "affine_map<" + domainText(dims, symbols) + " -> (" + join(results, (*AffineExpr).String) + ")>"
	return affines.intern(text, func() *AffineMap {
		return &AffineMap{spelled{text}, dims, symbols, slices.Clip(slices.Clone(results))}
	})
}

// Projection returns the map from dims dimensions to the chosen ones.
func Projection(dims int, chosen ...int) *AffineMap {
	results := make([]*AffineExpr, len(chosen))
	for i, d := range chosen {
		results[i] = Dim(d)
	}
	return Map(dims, 0, results...)
}

// IdentityMap returns (d0, d1, ...) -> (d0, d1, ...).
func IdentityMap(dims int) *AffineMap {
	all := make([]int, dims)
	for i := range all {
		all[i] = i
	}
	return Projection(dims, all...)
}

func domainText(dims, symbols int) string {
	names := func(prefix string, n int) string {
		i := -1
		return join(make([]struct{}, n), func(struct{}) string { i++; return prefix + strconv.Itoa(i) })
	}
	if symbols == 0 {
		return "(" + names("d", dims) + ")"
	}
	return "(" + names("d", dims) + ")[" + names("s", symbols) + "]"
}

// Compose returns the map that applies inner, then m. It keeps inner's symbols, so m must have none.
func (m *AffineMap) Compose(inner *AffineMap) *AffineMap {
	results := make([]*AffineExpr, len(m.Results))
	for i, e := range m.Results {
		results[i] = e.Substitute(inner.Results, nil)
	}
	return Map(inner.Dims, inner.Symbols, results...)
}

// Projected returns the dimensions that m selects, if its results are distinct dimensions.
func (m *AffineMap) Projected() ([]int, bool) {
	dims := make([]int, 0, len(m.Results))
	for _, e := range m.Results {
		d, ok := e.AsDim()
		if !ok || slices.Contains(dims, d) {
			return nil, false
		}
		dims = append(dims, d)
	}
	return dims, true
}

// IsIdentity reports whether m returns its dimensions in order.
func (m *AffineMap) IsIdentity() bool {
	dims, ok := m.Projected()
	return ok && len(dims) == m.Dims && slices.IsSorted(dims)
}

// UsesDim reports whether dimension i appears in any result.
func (m *AffineMap) UsesDim(i int) bool {
	return slices.ContainsFunc(m.Results, func(e *AffineExpr) bool { return e.UsesDim(i) })
}

// Constraint says that an expression is zero, or that it is not negative.
type Constraint struct {
	Expr  *AffineExpr
	Equal bool
}

// AffineSet is an interned set of integer points. Make one with [Set].
type AffineSet struct {
	spelled
	Dims, Symbols int
	Constraints   []Constraint
}

// Set returns the points that meet all constraints.
func Set(dims, symbols int, constraints ...Constraint) *AffineSet {
	text := "affine_set<" + domainText(dims, symbols) + " : (" + join(constraints, func(c Constraint) string {
		if c.Equal {
			return c.Expr.String() + " == 0"
		}
		return c.Expr.String() + " >= 0"
	}) + ")>"
	return sets.intern(text, func() *AffineSet { return &AffineSet{spelled{text}, dims, symbols, slices.Clone(constraints)} })
}

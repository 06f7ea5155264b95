// Package randprog generates random linalg and scf programs, with their inputs, to test the compiler.
//
// Every float in a program is an integer, and small enough for its type that all arithmetic on it is exact.
// Thus sums may be taken in any order, and any difference between two runs is a bug. To that end the generator
// tracks a bound on the magnitude of each value. Only a result may go through an inexact function, as its last op.
// No program has undefined behaviour.
package randprog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/ir"
)

// MaxSteps is the number of steps of the longest program.
const MaxSteps = 7

// Program is the text of a function @main, and arguments for it.
type Program struct {
	Text string
	// Tolerances has an entry for each result. Memref arguments must be equal.
	Tolerances []array.Tolerance
	inputs     []*array.Array
}

// Inputs returns a new copy of the arguments.
func (p *Program) Inputs() []*array.Array {
	return mapped(p.inputs, (*array.Array).Clone)
}

// Generate returns the program of a seed, cut off after the given number of steps.
func Generate(seed uint64, steps int) *Program {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0x5eed)), depth: 1}
	g.memrefs, g.dynamicOdds = g.chance(0.4), oneOf(g, 0, 0, 0.3, 1)
	g.extremes, g.degenerate = g.chance(0.3), g.dynamicOdds > 0 && g.chance(0.4)
	g.maxElements, g.maxWork = 600, 6000
	if g.chance(0.03) {
		g.maxElements, g.maxWork = 30_000, 600_000
	}
	g.elems = []*ir.Type{ir.F32}
	for range oneOf(g, 0, 0, 1, 2, 4) {
		g.elems = append(g.elems, oneOf(g, ir.F16, ir.BF16, ir.I1, ir.I8, ir.I16, ir.I32, ir.I32, ir.I64))
	}
	if g.extremes {
		g.elems = append(g.elems, oneOf(g, ir.I8, ir.I32, ir.I64))
	}
	g.pool = []*value{g.argument(g.elem(), g.shape(oneOf(g, 1, 2, 2, 2, 3, 3, 4)), anything)}
	for range min(steps, 1+g.IntN(MaxSteps)) {
		g.step()
	}
	return g.finish()
}

// maxDepth bounds the nesting of steps.
const maxDepth = 3

// smallBound is the bound of most arguments.
const smallBound = 3

type generator struct {
	*rand.Rand
	memrefs     bool // the program has memrefs, and no tensors
	dynamicOdds float64
	elems       []*ir.Type
	// extremes allows integers at the ends of their types, and degenerate makes many dynamic sizes 0 or 1.
	extremes, degenerate bool
	// These keep a program quick to run. A few programs are large enough for long rows and many workgroups.
	maxElements, maxWork int64

	params []string
	inputs []*array.Array
	body   strings.Builder
	names  int
	depth  int
	// pool holds the tensors or memrefs that are in scope.
	pool []*value
}

// size is the extent of a dimension, and whether the types hide it.
type size struct {
	n       int64
	dynamic bool
}

// value is a tensor or a memref. No element's magnitude is ever above bound.
type value struct {
	name  string
	t     *ir.Type
	sizes []size
	bound float64
	root  *value // the value whose memory a view shares, or the value itself
	used  bool
}

func (v *value) String() string { return v.name }
func (v *value) elem() *ir.Type { return v.t.Elem() }
func (v *value) rank() int      { return len(v.sizes) }
func (v *value) isEmpty() bool  { return slices.Contains(v.sizes, size{0, true}) }

func oneOf[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

func mapped[T, U any](list []T, f func(T) U) []U {
	result := make([]U, len(list))
	for i, x := range list {
		result[i] = f(x)
	}
	return result
}

func pickAll[T any](list []T, places []int) []T {
	return mapped(places, func(i int) T { return list[i] })
}

func commas[T any](list []T) string {
	return strings.Join(mapped(list, func(x T) string { return fmt.Sprint(x) }), ", ")
}

func upTo(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

// count returns the number of elements, taking 1 for a size of 0.
func count(sizes []size) int64 {
	n := int64(1)
	for _, s := range sizes {
		n *= max(s.n, 1)
	}
	return n
}

func (g *generator) chance(p float64) bool { return g.Float64() < p }
func (g *generator) elem() *ir.Type        { return oneOf(g, g.elems...) }

// size returns an awkward size of at most limit, or 1.
func (g *generator) size(limit int64) size {
	n := oneOf[int64](g, 1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 40, 48, 63, 64, 65, 70)
	if g.chance(0.06) {
		n = oneOf[int64](g, 128, 257, 1000, 1024, 4099, 20_000)
	}
	if n > limit {
		n = 1 + g.Int64N(min(max(limit, 1), 70))
	}
	return g.sized(n)
}

// anySize is like size, but may be 0. Only dynamic sizes are.
func (g *generator) anySize(limit int64) size {
	if g.degenerate && g.chance(0.35) {
		return size{oneOf[int64](g, 0, 1, 1), true}
	}
	return g.size(limit)
}

func (g *generator) sized(n int64) size { return size{n, g.chance(g.dynamicOdds)} }

func (g *generator) shape(rank int) (sizes []size) {
	for range rank {
		sizes = append(sizes, g.anySize(g.maxElements/count(sizes)))
	}
	return pickAll(sizes, g.Perm(rank))
}

func (s size) static() int64 {
	if s.dynamic {
		return ir.Dynamic
	}
	return s.n
}

func (g *generator) line(format string, args ...any) {
	g.body.WriteString(strings.Repeat("  ", g.depth) + fmt.Sprintf(format, args...) + "\n")
}

func (g *generator) name() string {
	g.names++
	return fmt.Sprintf("%%v%d", g.names)
}

// emit writes an op with one result, and returns its name.
func (g *generator) emit(format string, args ...any) string {
	name := g.name()
	g.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

// nested writes the inside of a region, and then its closing line.
func (g *generator) nested(closing string, body func()) {
	scope := len(g.pool)
	g.depth++
	body()
	g.depth--
	g.pool = g.pool[:scope]
	g.line("%s", closing)
}

// newValue names a value that the caller then defines.
func (g *generator) newValue(elem *ir.Type, sizes []size, bound float64) *value {
	shape := mapped(sizes, size.static)
	v := &value{name: g.name(), t: ir.TensorType(elem, shape...), sizes: slices.Clone(sizes), bound: max(bound, 1)}
	if v.root = v; g.memrefs {
		v.t = ir.MemRefType(elem, shape...)
	}
	return v
}

func (g *generator) dialect() string { return either(g.memrefs, "memref", "tensor") }

// argument adds an argument with random elements, whose magnitude is at most limit.
func (g *generator) argument(elem *ir.Type, sizes []size, limit float64) *value {
	small := min(limit, smallBound, capacity(elem))
	v := g.newValue(elem, sizes, small)
	if limit == anything && g.wraps(elem) {
		v.bound = anything
	}
	dtype, err := array.ParseDType(elem.String())
	if err != nil {
		panic(err)
	}
	a, err := array.New(dtype, mapped(sizes, func(s size) int { return int(s.n) })...)
	if err != nil {
		panic(err)
	}
	for i := range a.Len() {
		if a.SetFloat(i, g.number(max(small, 1))); v.bound == anything && g.chance(0.5) {
			a.SetBits(i, g.extreme(elem).Bits)
		}
	}
	g.params, g.inputs = append(g.params, v.name+": "+v.t.String()), append(g.inputs, a)
	return v
}

func (g *generator) number(bound float64) float64 {
	return float64(g.IntN(2*int(bound)+1) - int(bound))
}

// index returns n as a constant, or as a new argument.
func (g *generator) index(n int64, hidden bool) string {
	if !hidden {
		return g.emit("arith.constant %d : index", n)
	}
	name := g.name()
	g.params, g.inputs = append(g.params, name+": index"), append(g.inputs, array.FromBits(array.I64, uint64(n)))
	return name
}

// extent returns s as a value. If it can, it takes a dynamic size from something that has it.
func (g *generator) extent(s size) string {
	for _, v := range slices.Backward(g.pool) {
		if dim := slices.Index(v.sizes, s); dim >= 0 && s.dynamic && g.chance(0.95) {
			return g.emit("%s.dim %v, %s : %v", g.dialect(), v, g.index(int64(dim), false), v.t)
		}
	}
	return g.index(s.n, s.dynamic && g.chance(0.8))
}

// mixed spells s as an entry of a list of offsets or sizes.
func (g *generator) mixed(s size) string {
	if s.dynamic {
		return g.extent(s)
	}
	return fmt.Sprint(s.n)
}

func (g *generator) dynamicSizes(sizes []size) string {
	return commas(mapped(slices.DeleteFunc(slices.Clone(sizes), func(s size) bool { return !s.dynamic }), g.extent))
}

// empty returns a value whose elements are not defined yet.
func (g *generator) empty(elem *ir.Type, sizes []size, bound float64) *value {
	v, op := g.newValue(elem, sizes, bound), either(g.memrefs, "memref.alloc", "tensor.empty")
	g.line("%v = %s(%s) : %v", v, op, g.dynamicSizes(sizes), v.t)
	return v
}

// pick returns a value in scope: most often the latest, so that chains form.
func (g *generator) pick() *value {
	v := g.pool[len(g.pool)-1]
	if g.chance(0.3) {
		v = oneOf(g, g.pool...)
	}
	v.used = true
	return v
}

// table returns a value that has elements to look up.
func (g *generator) table() *value {
	if v := g.pick(); !v.isEmpty() {
		return v
	}
	return g.argument(g.elem(), []size{g.size(70)}, anything)
}

// operand returns a value of the given kind, with no memory in common with apart, which may be nil.
func (g *generator) operand(elem *ir.Type, sizes []size, limit float64, apart *value) *value {
	for _, v := range pickAll(g.pool, g.Perm(len(g.pool))) {
		if slices.Equal(v.sizes, sizes) && (apart == nil || v.root != apart.root) && g.chance(0.7) {
			v.used = true
			return g.conform(v, elem, limit)
		}
	}
	if !g.memrefs && count(sizes) <= 64 && !slices.ContainsFunc(sizes, func(s size) bool { return s.dynamic }) && g.chance(0.25) {
		v := g.newValue(elem, sizes, 1)
		bits := make([]uint64, oneOf(g, 1, count(sizes)))
		for i := range bits {
			bits[i] = literal(elem, g.number(1)).Bits
		}
		g.line("%v = arith.constant %v", v, ir.Dense(v.t, bits...))
		return v
	}
	v := g.argument(elem, sizes, limit)
	g.pool = append(g.pool, v)
	v.used = true
	return v
}

// step adds one op, or a few that belong together. A kind of step returns nil if it does not apply to x.
func (g *generator) step() {
	kinds := []func(x *value) *value{
		g.elementwise, g.elementwise, g.elementwise, g.named, g.reduce, g.reduce, g.argMax, g.contract, g.contract, g.matmul, g.matmul,
		g.window, g.slice, g.update, g.update, g.pad, g.concat, g.collapse, g.expand, g.cast,
		g.loop, g.condition, g.pointwise, g.pointwise, g.rows, g.total, g.histogram, g.sweep, g.sweep,
		g.normalize, g.normalize, g.normalize, g.gather, g.shifted,
		g.argMax, g.moments, g.overlapping, g.overlapping, g.choose, g.choose, g.chosenByElement, g.launch, g.launch,
	}
	for x := g.pick(); ; {
		if v := oneOf(g, kinds...)(x); v != nil {
			g.pool = append(g.pool, v)
			return
		}
	}
}

// finish returns the last value, those that nothing uses, and a few more.
func (g *generator) finish() *Program {
	p := &Program{}
	var results []*value
	for i, v := range g.pool {
		if v.used && i < len(g.pool)-1 && g.chance(0.85) {
			continue
		}
		var tolerance array.Tolerance
		if v.elem() == ir.F32 && g.chance(0.2) {
			v, tolerance = g.inexact(v), array.Tolerance{Abs: 1e-4, Rel: 1e-4}
		}
		results, p.Tolerances = append(results, g.plain(v)), append(p.Tolerances, tolerance)
	}
	g.line("return %s", typed(results...))
	p.Text = fmt.Sprintf("func.func @main(%s) -> (%s) {\n%s}\n", commas(g.params), types(results), &g.body)
	p.inputs = g.inputs
	return p
}

func types(values []*value) string {
	return commas(mapped(values, func(v *value) *ir.Type { return v.t }))
}

// typed spells "%a, %b : t, u".
func typed(values ...*value) string { return commas(values) + " : " + types(values) }

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

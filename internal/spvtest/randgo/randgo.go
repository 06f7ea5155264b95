// Package randgo writes seeded random kernels in Go. Each has one right answer, which may be a panic:
// it has no data race and no endless loop, and uses nothing that Go or docs/numerics.md leaves open.
//
// A line, with the lines nested in it, can be removed without harm to that, if what is left compiles.
// So a loop's head also has what ends the loop, and a barrier stands on the line of the accesses that it orders.
package randgo

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
)

// Program is a kernel, with its types, tables and functions. It also needs testdata/prelude.go.
type Program struct {
	Seed uint64
	// Signature has the layout of the kernel's. The last argument takes the results that are only roughly right.
	Signature reflect.Type
	// Float64 is set if the kernel may compute in that type.
	Float64 bool
	// lines have $ at the end of each name that the package declares.
	lines []string
}

// Source returns a file in which the kernel is called Kernel and a suffix. Files with other suffixes can share its package.
func (p *Program) Source(suffix string) string {
	const head = `package kernels

import (
	"math"
	"math/bits"

	"github.com/spvgen/spvgen/gpu"
)

var _, _, _ = math.Abs, bits.Len, gpu.For

`
	return head + strings.ReplaceAll(strings.Join(p.lines, "\n"), "$", suffix) + "\n"
}

type gen struct {
	*rand.Rand
	lines         []string
	indent, names int
	// budget is how many more statements there may be, and risks how many more operations that may panic.
	budget, risks int
	// leaves counts those that are being written, each in an index of the one before.
	leaves int
	// scalars are the types that this program favours, and types all that its variables have.
	scalars, types []*typ
	float64        bool
	// indexes is set if most statements are those of indexing.go, and moves if many change what references point at.
	indexes, moves bool
	context
}

// context is what the code at some point can use. A block restores it at its end.
type context struct {
	scope     []*variable
	functions []*function
	body      *body
	// jumps are the statements that may leave this point.
	jumps []*jump
	// loops counts those round this point, with the calls that may be in one.
	loops int
	// launches is set where a parallel loop may start, and parallel inside one.
	launches, parallel bool
	// narrowAtomics is set in a workgroup, since not every device has atomics of 64 bits.
	narrowAtomics bool
	// effects write the statements that only this point can have, such as an atomic update.
	effects []func()
}

// Generate returns the program of a seed.
func Generate(seed uint64) *Program {
	g := &gen{Rand: rand.New(rand.NewPCG(seed, 21))}
	if g.float64 = g.oneIn(5); g.oneIn(3) {
		g.risks = 1 + g.IntN(2)
	}
	g.indexes, g.moves = g.oneIn(5), g.oneIn(6)
	g.declareTypes()
	for range g.IntN(3) {
		g.declareTable()
	}
	for range g.IntN(4) {
		g.declareFunction()
	}
	signature := g.declareKernel()
	return &Program{seed, signature, g.float64, g.lines}
}

func (g *gen) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *gen, among ...T) T { return among[g.IntN(len(among))] }

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(x T) bool { return !keep(x) })
}

// risky reports whether to leave out a guard against a panic, at one place in n while the program has risks left.
func (g *gen) risky(n int) bool {
	if g.risks == 0 || !g.oneIn(n) {
		return false
	}
	g.risks--
	return true
}

func (g *gen) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *gen) line(format string, args ...any) {
	g.lines = append(g.lines, strings.Repeat("\t", g.indent)+fmt.Sprintf(format, args...))
}

// nested writes the lines of an inner scope.
func (g *gen) nested(write func()) {
	outer := g.context
	g.scope, g.functions, g.jumps, g.effects = slices.Clip(g.scope), slices.Clip(g.functions), slices.Clip(g.jumps), slices.Clip(g.effects)
	g.indent++
	write()
	g.indent--
	g.context = outer
}

func list[T any](all []T, text func(T) string) string {
	texts := make([]string, len(all))
	for i, x := range all {
		texts[i] = text(x)
	}
	return strings.Join(texts, ", ")
}

package bufferize_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spvgen/spvgen/internal/spvtest/passtest"
)

var programs = flag.Int("programs", 300, "the number of random programs")

const (
	big   = "tensor<4x4xi32>"
	small = "tensor<2x2xi32>"
)

// scope lists the values that an op may use.
type scope struct {
	tensors map[string][]string
	indices []string
}

func (s scope) nested(indices ...string) scope {
	return scope{
		map[string][]string{big: slices.Clone(s.tensors[big]), small: slices.Clone(s.tensors[small])},
		slices.Concat(s.indices, indices),
	}
}

// generator writes programs in which tensors are shared, sliced, swapped and updated at random.
type generator struct {
	*rand.Rand
	strings.Builder
	names int
	// stateful is set where ops may load and store the global @g and the memref %mem.
	stateful bool
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.Builder, format+"\n", args...) }

func (g *generator) name() string {
	g.names++
	return fmt.Sprintf("%%v%d", g.names)
}

func (g *generator) define(s scope, t string) string {
	name := g.name()
	s.tensors[t] = append(s.tensors[t], name)
	return name
}

// pick prefers recent tensors, which makes chains of updates.
func (g *generator) pick(s scope, t string) string {
	list := s.tensors[t]
	if g.IntN(4) > 0 {
		list = list[max(0, len(list)-1-g.IntN(2)):]
	}
	return list[g.IntN(len(list))]
}

func (g *generator) index(s scope) string { return s.indices[g.IntN(len(s.indices))] }

func (g *generator) slice(s scope) string {
	return fmt.Sprintf("[%s, %d] [2, 2] [%d, 1]", g.index(s), g.IntN(3), 1+g.IntN(2))
}

func (g *generator) ops(s scope, n, depth int) {
	for range n {
		if g.stateful && g.IntN(3) == 0 {
			g.state(s, depth)
			continue
		}
		t := []string{big, small}[g.IntN(2)]
		x, y := g.pick(s, t), g.pick(s, t)
		switch kind := g.IntN(9 + 5*min(depth, 1)); kind {
		case 0, 1:
			g.generic(s, t, x, y)
		case 2:
			e := g.name()
			g.line("%s = tensor.extract %s[%s, %s] : %s", e, x, g.index(s), g.index(s), t)
			g.line("%s = tensor.insert %s into %s[%s, %s] : %s", g.define(s, t), e, y, g.index(s), g.index(s), t)
		case 3:
			g.extract(s, g.pick(s, big), g.slice(s))
		case 4:
			g.insert(s, g.pick(s, big), g.slice(s))
		case 5, 6:
			whole, slice := g.pick(s, big), g.slice(s)
			g.extract(s, whole, slice)
			g.ops(s, g.IntN(3), 0)
			g.insert(s, whole, slice)
		case 7:
			cond := g.condition(s)
			g.line("%s = arith.select %s, %s, %s : %s", g.define(s, t), cond, x, y, t)
		case 8:
			flat, part := g.name(), g.pick(s, small)
			g.line("%s = tensor.collapse_shape %s [[0, 1]] : %s into tensor<4xi32>", flat, part, small)
			g.line("%s = tensor.expand_shape %s [[0, 1]] output_shape [2, 2] : tensor<4xi32> into %s", g.define(s, small), flat, small)
		case 9, 10:
			g.forLoop(s, t, depth-1)
		case 11:
			g.branch(s, t, depth-1)
		case 12:
			g.whileLoop(s, t, depth-1)
		case 13:
			g.forall(s, depth-1)
		}
	}
}

func (g *generator) extract(s scope, whole, slice string) {
	g.line("%s = tensor.extract_slice %s%s : %s to %s", g.define(s, small), whole, slice, big, small)
}

func (g *generator) insert(s scope, whole, slice string) {
	part := g.pick(s, small)
	g.line("%s = tensor.insert_slice %s into %s%s : %s into %s", g.define(s, big), part, whole, slice, small, big)
}

func (g *generator) condition(s scope) string {
	cond := g.name()
	g.line("%s = arith.cmpi eq, %s, %s : index", cond, g.index(s), g.index(s))
	return cond
}

func (g *generator) generic(s scope, t, in, out string) {
	read := []string{"%k", "%o", "%captured"}[g.IntN(3)]
	captured := g.pick(s, t)
	g.line(`%s = linalg.generic {indexing_maps = [%s, #same], iterator_types = ["parallel", "parallel"]} ins(%s : %s) outs(%s : %s) {`,
		g.define(s, t), []string{"#same", "#flip"}[g.IntN(2)], in, t, out, t)
	g.line("^bb0(%%x: i32, %%o: i32):\n%%k = arith.constant %d : i32", 3+2*g.IntN(50))
	g.line("%%captured = tensor.extract %s[%%c1, %%c0] : %s", captured, t)
	g.line("%%m = arith.muli %%x, %%k : i32\n%%y = arith.addi %%m, %s : i32\nlinalg.yield %%y : i32\n} -> %s", read, t)
}

// pair defines two tensors in s.
func (g *generator) pair(s scope, t string) (string, string) { return g.define(s, t), g.define(s, t) }

// body emits some ops and returns two tensors to yield.
func (g *generator) body(s scope, t string, depth int) string {
	g.ops(s, g.IntN(4), depth)
	return g.pick(s, t) + ", " + g.pick(s, t)
}

func (g *generator) forLoop(s scope, t string, depth int) {
	iv, x, y := g.name(), g.pick(s, t), g.pick(s, t)
	inner := s.nested(iv)
	p, q := g.pair(inner, t)
	r, u := g.pair(s, t)
	g.line("%s, %s = scf.for %s = %s to %%c2 step %%c1 iter_args(%s = %s, %s = %s) -> (%s, %[9]s) {", r, u, iv, g.index(s), p, x, q, y, t)
	g.line("scf.yield %s : %s, %[2]s\n}", g.body(inner, t, depth), t)
}

func (g *generator) branch(s scope, t string, depth int) {
	cond, then, otherwise := g.condition(s), s.nested(), s.nested()
	r, u := g.pair(s, t)
	g.line("%s, %s = scf.if %s -> (%s, %[4]s) {", r, u, cond, t)
	g.line("scf.yield %s : %s, %[2]s\n} else {", g.body(then, t, depth), t)
	g.line("scf.yield %s : %s, %[2]s\n}", g.body(otherwise, t, depth), t)
}

func (g *generator) whileLoop(s scope, t string, depth int) {
	x, y, before, after := g.pick(s, t), g.pick(s, t), s.nested(), s.nested()
	i, more, next := g.name(), g.name(), g.name()
	p, q := g.pair(before, t)
	r, u := g.pair(s, t)
	types := fmt.Sprintf("index, %s, %[1]s", t)
	g.line("%s, %s, %s = scf.while (%s = %%c0, %s = %s, %s = %s) : (%s) -> (%[9]s) {", g.name(), r, u, i, p, x, q, y, types)
	g.line("%s = arith.cmpi slt, %s, %%c2 : index", more, i)
	g.line("scf.condition(%s) %s, %s : %s\n} do {", more, i, g.body(before, t, depth), types)
	p, q = g.pair(after, t)
	g.line("^bb0(%s: index, %s: %s, %s: %[3]s):\n%[5]s = arith.addi %[1]s, %%c1 : index", i, p, t, q, next)
	g.line("scf.yield %s, %s : %s\n}", next, g.body(after, t, depth), types)
}

func (g *generator) forall(s scope, depth int) {
	iv, shared, init := g.name(), g.name(), g.pick(s, big)
	inner := s.nested(iv)
	defer func(was bool) { g.stateful = was }(g.stateful)
	g.stateful = false
	slice := fmt.Sprintf("[%s, 1] [2, 2] [2, 1]", iv)
	g.line("%s = scf.forall (%s) in (2) shared_outs(%s = %s) -> (%s) {", g.define(s, big), iv, shared, init, big)
	g.extract(inner, shared, slice)
	g.ops(inner, g.IntN(4), depth)
	g.line("scf.forall.in_parallel {\ntensor.parallel_insert_slice %s into %s%s : %s into %s\n}\n}", g.pick(inner, small), shared, slice, small, big)
}

func randomProgram(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	s := scope{map[string][]string{big: {"%a"}, small: {"%b"}}, []string{"%c0", "%c1", "%at"}}
	g.line("#same = affine_map<(i, j) -> (i, j)>\n#flip = affine_map<(i, j) -> (j, i)>")
	g.line("func.func @main(%%a: %s, %%b: %s, %%at: index) -> (%[1]s, %[1]s, %[2]s) {", big, small)
	g.line("%%c0 = arith.constant 0 : index\n%%c1 = arith.constant 1 : index\n%%c2 = arith.constant 2 : index")
	g.generic(s, big, "%a", "%a")
	g.generic(s, small, "%b", "%b")
	g.ops(s, 2+g.IntN(7), 2)
	g.line("return %s, %s, %s : %s, %[4]s, %s\n}", g.pick(s, big), g.pick(s, big), g.pick(s, small), big, small)
	return g.String()
}

var randomInputs = [][]string{
	{"4x4xi32=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16", "2x2xi32=21,22,23,24", "i64=0"},
	{"4x4xi32=16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1", "2x2xi32=31,32,33,34", "i64=1"},
}

func TestRandomPrograms(t *testing.T) {
	for seed := range uint64(*programs) {
		passtest.Preserves(t, randomProgram(seed), run, randomInputs...)
	}
}

// state emits an op on state, or a load, some updates and a store.
func (g *generator) state(s scope, depth int) {
	place := g.IntN(2)
	load := func() {
		g.line([]string{"%s = ml_program.global_load @g : %s", "%s = bufferization.to_tensor %%mem restrict writable : memref<4x4xi32> to %s"}[place],
			g.define(s, big), big)
	}
	store := func(v string) {
		g.line([]string{"ml_program.global_store @g = %s : %s",
			"bufferization.materialize_in_destination %s in writable %%mem : (%s, memref<4x4xi32>) -> ()"}[place], v, big)
	}
	newest := func() string { return s.tensors[big][len(s.tensors[big])-1] }
	switch g.IntN(8) {
	case 0:
		load()
	case 1:
		store(g.pick(s, big))
	case 2:
		e := g.name()
		g.line("%s = memref.load %%mem[%s, %%c1] : memref<4x4xi32>", e, g.index(s))
		g.line("memref.store %s, %%mem[%%c2, %s] : memref<4x4xi32>", e, g.index(s))
	case 3:
		g.scatter(s, g.pick(s, big))
	default:
		load()
		for range 1 + g.IntN(2) {
			if g.IntN(4) == 0 {
				g.scatter(s, newest())
			} else {
				g.insert(s, newest(), g.slice(s))
			}
			g.ops(s, g.IntN(2), depth)
		}
		store(newest())
	}
}

func (g *generator) scatter(s scope, whole string) {
	source, at := g.name(), g.name()
	g.line("%s = tensor.expand_shape %s [[0], [1, 2, 3]] output_shape [2, 2, 1, 1] : %s into tensor<2x2x1x1xi32>", source, g.pick(s, small), small)
	g.line("%s = arith.constant dense<[[[0, %d], [1, 1]], [[2, 0], [3, %d]]]> : tensor<2x2x2xi32>", at, g.IntN(4), g.IntN(4))
	g.line("%s = tensor.scatter %s into %s[%s] scatter_dims([0, 1]) unique : (tensor<2x2x1x1xi32>, %s, tensor<2x2x2xi32>) -> %[5]s",
		g.define(s, big), source, whole, at, big)
}

// randomStatefulProgram returns the global last, and updates its first argument at times.
func randomStatefulProgram(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), stateful: true}
	s := scope{map[string][]string{big: {"%a"}, small: {"%b"}}, []string{"%c0", "%c1", "%at"}}
	g.line("#same = affine_map<(i, j) -> (i, j)>\n#flip = affine_map<(i, j) -> (j, i)>")
	g.line("ml_program.global private mutable @g(dense<[[41, 42, 43, 44], [45, 46, 47, 48], [49, 50, 51, 52], [53, 54, 55, 56]]> : %s) : %[1]s", big)
	g.line("func.func @main(%%a: %s, %%b: %s, %%at: index, %%mem: memref<4x4xi32>) -> (%[1]s, %[2]s, %[1]s) {", big, small)
	g.line("%%c0 = arith.constant 0 : index\n%%c1 = arith.constant 1 : index\n%%c2 = arith.constant 2 : index")
	g.insert(s, "%a", g.slice(s))
	g.ops(s, g.IntN(3), 1)
	first := g.pick(s, big)
	g.ops(s, 1+g.IntN(4), 2)
	g.line("%%last = ml_program.global_load @g : %s", big)
	g.line("return %s, %s, %%last : %s, %s, %[3]s\n}", first, g.pick(s, small), big, small)
	return g.String()
}

var statefulInputs = [][]string{
	append(slices.Clone(randomInputs[0]), "4x4xi32=61,62,63,64,65,66,67,68,69,70,71,72,73,74,75,76"),
	append(slices.Clone(randomInputs[1]), "4x4xi32=76,75,74,73,72,71,70,69,68,67,66,65,64,63,62,61"),
}

func TestRandomState(t *testing.T) {
	for seed := range uint64(*programs) {
		passtest.Preserves(t, randomStatefulProgram(seed), run, statefulInputs...)
	}
}

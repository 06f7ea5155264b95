package lower_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
)

var graphs = flag.Int("graphs", 300, "the number of random control-flow graphs")

// randomGraph returns a function whose blocks mix a hash and branch on it. An edge
// back is taken only while fuel lasts. Each block also reads a value of one that dominates it.
func randomGraph(t *testing.T, seed uint64) string {
	r := rand.New(rand.NewPCG(seed, 0))
	n := 2 + r.IntN(8)
	var s strings.Builder
	s.WriteString("func.func @main(%x: i32) -> i32 {\n%one = arith.constant 1 : i32\n%k = arith.constant 1664525 : i32\n")
	s.WriteString("%limit = arith.constant 30 : i32\n%seven = arith.constant 7 : i32\ncf.br ^b0(%x, %one : i32, i32)\n")
	for i := range n {
		fmt.Fprintf(&s, `^b%[1]d(%%in%[1]d: i32, %%used%[1]d: i32):
			%%m%[1]d = arith.muli %%in%[1]d, %%k : i32
			%%h%[1]d = arith.addi %%m%[1]d, %%k : i32
			%%f%[1]d = arith.addi %%used%[1]d, %%one : i32
			%%r%[1]d = arith.remui %%h%[1]d, %%seven : i32
			%%p%[1]d = arith.cmpi ugt, %%r%[1]d, %%one : i32
			%%q%[1]d = arith.cmpi ult, %%f%[1]d, %%limit : i32
			%%c%[1]d = arith.andi %%p%[1]d, %%q%[1]d : i1
			`, i)
		edge := func(first int) string {
			return fmt.Sprintf("^b%d(%%%s%d, %%f%[3]d : i32, i32)", first+r.IntN(min(n-first, 4)), []string{"h", "m"}[r.IntN(2)], i)
		}
		switch kind := r.IntN(10); {
		case i == n-1 || kind == 0:
			fmt.Fprintf(&s, "return %%h%d : i32\n", i)
		case kind == 1:
			fmt.Fprintf(&s, "cf.br %s\n", edge(i+1))
		case kind < 4:
			fmt.Fprintf(&s, "cf.switch %%r%d : i32, [default: %s, 1: %s, 4: %s]\n", i, edge(i+1), edge(i+1), edge(i+1))
		default:
			fmt.Fprintf(&s, "cf.cond_br %%c%d, %s, %s\n", i, edge(r.IntN(i+2)), edge(i+1))
		}
	}
	module := passtest.Parse(t, s.String()+"}")
	region := module.Lookup("main").Region(0)
	entry, blocks := region.Blocks()[0], region.Blocks()[1:]
	for i, block := range blocks {
		for _, j := range r.Perm(n) {
			if j < i && !reaches(entry, block, map[*ir.Block]bool{blocks[j]: true}) {
				block.First().Next().SetArg(1, []*ir.Value{blocks[j].Arg(0), blocks[j].First().Result(0)}[r.IntN(2)])
			}
		}
	}
	return ir.Print(module)
}

// reaches reports whether a path leads from one block to another, past none of those in avoid, to which it adds.
func reaches(from, to *ir.Block, avoid map[*ir.Block]bool) bool {
	if from == to || avoid[from] {
		return from == to
	}
	avoid[from] = true
	return slices.ContainsFunc(from.Last().Successors, func(next *ir.Block) bool { return reaches(next, to, avoid) })
}

func TestRandomGraphs(t *testing.T) {
	inputs := [][]string{{"i32=1"}, {"i32=22"}, {"i32=333"}, {"i32=-4444"}, {"i32=55555"}}
	for seed := range uint64(*graphs) {
		passtest.Preserves(t, randomGraph(t, seed), normalize, inputs...)
	}
}

func TestDiamondAfterLoop(t *testing.T) {
	module := passtest.Preserves(t, `
		func.func @main(%n: i32, %p: i1) -> i32 {
			%one = arith.constant 1 : i32
			cf.br ^loop(%one : i32)
		^loop(%i: i32):
			%twice = arith.addi %i, %i : i32
			%more = arith.cmpi slt, %twice, %n : i32
			cf.cond_br %more, ^loop(%twice : i32), ^after
		^after:
			cf.cond_br %p, ^left, ^right
		^left:
			cf.br ^end(%i : i32)
		^right:
			cf.br ^end(%twice : i32)
		^end(%r: i32):
			return %r : i32
		}`, normalize, []string{"i32=100", "i1=1"}, []string{"i32=100", "i1=0"})
	assert.Equal(t, 1, passtest.Count(module, scf.While))
	assert.Equal(t, 1, passtest.Count(module, scf.If))
	assert.True(t, module.Lookup("main").Body(0).Last().Arg(0).Op().Is(scf.If))
}

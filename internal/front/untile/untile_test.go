package untile_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/device/distribute"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/front/bufferize"
	"github.com/spvgen/spvgen/internal/front/lower"
	"github.com/spvgen/spvgen/internal/front/lower/affine"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/internal/front/untile"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var seeds = flag.Uint64("seeds", 900, "the number of random loops, and of random programs times 150")

// prepare does what the compiler does before this pass.
func prepare(module *ir.Op) {
	linalg.Generalize(module)
	lower.AssertShapes(module)
	linalg.AssertSizes(module)
	simplify.Clean(module)
}

func run(module *ir.Op) error {
	prepare(module)
	untile.Run(module)
	return nil
}

func loops(module *ir.Op) int { return passtest.Count(module, scf.For, scf.Parallel) }

// around puts a body in a loop over tiles of 4, of which %n is the size, in a function on three buffers of 10 by 6.
func around(body string) string {
	return strings.NewReplacer("$M", "memref<10x6xi32>", "$T", "memref<?x6xi32, strided<[6, 1], offset: ?>>",
		"$R", "memref<6xi32, strided<[1], offset: ?>>", "$ID", "affine_map<(i, j) -> (i, j)>").Replace(`
func.func @main(%a: $M, %b: $M, %c: $M) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  %row = memref.subview %c[%c1, 0] [1, 6] [1, 1] : $M to $R
  scf.for %i = %c0 to %c10 step %c4 {
    %left = arith.subi %c10, %i : index
    %n = arith.minsi %left, %c4 : index
    %x = memref.subview %a[%i, 0] [%n, 6] [1, 1] : $M to $T
    %y = memref.subview %b[%i, 0] [%n, 6] [1, 1] : $M to $T
    ` + body + `
  }
  return
}`)
}

// fold updates %row with each row of %x, in an order that matters.
const fold = `linalg.generic {indexing_maps = [$ID, affine_map<(i, j) -> (j)>], iterator_types = ["reduction", "parallel"]} ins(%x : $T) outs(%row : $R) {
  ^bb0(%v: i32, %s: i32):
    %r = arith.subi %v, %s : i32
    linalg.yield %r : i32
  }
`

// tabulate fills %y with %v, which code computes from the indices %p and %q.
func tabulate(code string) string {
	return `linalg.generic {indexing_maps = [$ID], iterator_types = ["parallel", "parallel"]} outs(%y : $T) {
  ^bb0(%old: i32):
    %p = linalg.index 0 : index
    %q = linalg.index 1 : index
    ` + code + `
    linalg.yield %v : i32
  }`
}

func TestLoops(t *testing.T) {
	for _, c := range []struct {
		name, body string
		goes       bool
	}{
		{"copy", `memref.copy %x, %y : $T to $T`, true},
		{"private", `%t = memref.alloc(%n) : memref<?x6xi32>
			linalg.add ins(%x, %y : $T, $T) outs(%t : memref<?x6xi32>)
			linalg.mul ins(%t, %x : memref<?x6xi32>, $T) outs(%y : $T)`, true},
		{"private that all trips share", `%t = memref.alloca() : memref<6xi32>
			linalg.copy ins(%row : $R) outs(%t : memref<6xi32>)
			linalg.broadcast ins(%t : memref<6xi32>) outs(%y : $T) dimensions = [0]`, true},
		{"sum of each tile", `%t = memref.alloca() : memref<6xi32>
			linalg.copy ins(%row : $R) outs(%t : memref<6xi32>)
			` + strings.ReplaceAll(fold, "%row : $R", "%t : memref<6xi32>") + `
			linalg.broadcast ins(%t : memref<6xi32>) outs(%y : $T) dimensions = [0]`, false},
		{"ordered reduction", fold, true},
		{"reduction that is read on the way", fold + `linalg.broadcast ins(%row : $R) outs(%y : $T) dimensions = [0]`, false},
		{"reduction whose order would change", `%e = memref.subview %c[0, 0] [1, 1] [1, 1] : $M to memref<i32, strided<[]>>
			linalg.generic {indexing_maps = [affine_map<(j, i) -> (i, j)>, affine_map<(j, i) -> ()>], iterator_types = ["reduction", "reduction"]}
			  ins(%x : $T) outs(%e : memref<i32, strided<[]>>) {
			^bb0(%v: i32, %s: i32):
			  %r = arith.subi %v, %s : i32
			  linalg.yield %r : i32
			}`, false},
		{"running sums, which only the tiles show to be parallel", `%from = memref.subview %b[%i, 0] [%n, 5] [1, 1] : $M to memref<?x5xi32, strided<[6, 1], offset: ?>>
			%to = memref.subview %b[%i, 1] [%n, 5] [1, 1] : $M to memref<?x5xi32, strided<[6, 1], offset: ?>>
			memref.copy %x, %y : $T to $T
			linalg.add ins(%from, %to : memref<?x5xi32, strided<[6, 1], offset: ?>>, memref<?x5xi32, strided<[6, 1], offset: ?>>)
			  outs(%to : memref<?x5xi32, strided<[6, 1], offset: ?>>)`, false},
		{"position in the whole", tabulate(`%k = arith.addi %p, %i : index
			%v = arith.index_cast %k : index to i32`), true},
		{"position in the tile", tabulate(`%v = arith.index_cast %p : index to i32`), false},
		{"position of the tile", tabulate(`%v = arith.index_cast %i : index to i32`), false},
		{"size of the tile", tabulate(`%v = arith.index_cast %n : index to i32`), false},
		{"load from the tile", tabulate(`%v = memref.load %x[%p, %c1] : $T`), true},
		{"load from the tile's first row", tabulate(`%v = memref.load %x[%c0, %q] : $T`), false},
		{"load of what other trips write", tabulate(`%w = memref.load %b[%c1, %q] : $M
			%v = arith.addi %w, %w : i32`), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			after := passtest.Preserves(t, around(c.body), run, []string{"10x6xi32", "10x6xi32", "10x6xi32"})
			assert.Equal(t, c.goes, loops(after) == 0, ir.Print(after))
		})
	}
}

func TestMappedLoopStays(t *testing.T) {
	text := strings.Replace(around(`memref.copy %x, %y : $T to $T`), "scf.for %i = %c0 to %c10 step %c4", "scf.parallel (%i) = (%c0) to (%c10) step (%c4)", 1)
	for mapping, want := range map[string]int{"": 0, "{mapping = [#gpu.loop_dim_map<processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0)>]}": 1} {
		module := passtest.Parse(t, strings.Replace(text, "}\n  return", "} "+mapping+"\n  return", 1))
		require.NoError(t, run(module))
		assert.Equal(t, want, loops(module))
	}
}

func TestPrivateBufferStaysSmall(t *testing.T) {
	const text = `
func.func @main(%a: memref<Nxf32>, %b: memref<Nxf32>) {
  scf.forall (%i) = (0) to (N) step (4) {
    %y = memref.subview %b[%i] [4] [1] : memref<Nxf32> to memref<4xf32, strided<[1], offset: ?>>
    %t = memref.alloc() : memref<4xNxf32>
    linalg.broadcast ins(%a : memref<Nxf32>) outs(%t : memref<4xNxf32>) dimensions = [0]
    linalg.reduce { arith.addf } ins(%t : memref<4xNxf32>) outs(%y : memref<4xf32, strided<[1], offset: ?>>) dimensions = [1]
  }
  return
}`
	for n, want := range map[string]int{"64": 0, "65536": 1} {
		module := passtest.Parse(t, strings.ReplaceAll(text, "N", n))
		require.NoError(t, bufferize.Run(module))
		require.NoError(t, distribute.Run(&pass.Context{}, module))
		require.NoError(t, run(module))
		assert.Equal(t, want, loops(module), n)
	}
}

// randomLoop writes a loop around a few ops on slices. Most are tiles, but some overlap, lag behind, stand still or leave their buffers.
func randomLoop(r *rand.Rand) string {
	var text strings.Builder
	rarely := func(usual int, others ...int) int {
		if r.IntN(8) > 0 {
			return usual
		}
		return others[r.IntN(len(others))]
	}
	full := 1 + r.IntN(4)
	step := []int{1, full}[r.IntN(2)]
	fmt.Fprintf(&text, `func.func @main(%%m0: memref<?x?xi32>, %%m1: memref<?x?xi32>, %%m2: memref<?x?xi32>, %%count: memref<?xi32>) {
%%zero = arith.constant 0 : index
%%end = memref.dim %%count, %%zero : memref<?xi32>
%%lo = affine.apply affine_map<() -> (%d)>()
%%hi = affine.apply affine_map<()[n] -> ((n + %d) ceildiv %d)>()[%%end]
%%step = arith.constant %d : index
scf.for %%i = %%lo to %%hi step %%step {
%%n = affine.min affine_map<(i)[n] -> (%d, n - i * %d)>(%%i)[%%end]
`, rarely(0, 1, 2), rarely(0, -1, -3), full/step, step, full, full/step)
	size := []string{"%n", fmt.Sprint(full)}[r.IntN(2)]
	hidden := size == "1" && r.IntN(2) == 0
	shape, given := strings.Replace(size, "%n", "?", 1)+"x3", strings.Trim(size, "1234")
	maps, iterators := []string{"(i, j) -> (i, j)"}, `"parallel", "parallel"`
	if hidden {
		shape, maps, iterators = "3", []string{"(j) -> (j)"}, `"parallel"`
	}
	fmt.Fprintf(&text, "%%t = memref.alloc(%s) : memref<%sxi32>\n%%five = arith.constant 5 : i32\n", given, shape)
	fmt.Fprintf(&text, "linalg.fill ins(%%five : i32) outs(%%t : memref<%sxi32>)\n", shape)
	values := 0
	operand := func() (value, typ string) {
		if r.IntN(4) == 0 {
			return "%t", "memref<" + shape + "xi32>"
		}
		values++
		typ = fmt.Sprintf("memref<%sxi32, strided<[%s1], offset: ?>>", shape, strings.Repeat("?, ", strings.Count(shape, "x")))
		fmt.Fprintf(&text, "%%o%d = affine.apply affine_map<(i) -> (i * %d + %d)>(%%i)\n", values, rarely(full/step, 0, 1, 2), rarely(0, 1, full))
		fmt.Fprintf(&text, "%%v%[1]d = memref.subview %%m%d[%%o%[1]d, %[3]d] [%s, 3] [1, 1] : memref<?x?xi32> to %s\n", values, r.IntN(3), rarely(0, 1), size, typ)
		return fmt.Sprintf("%%v%d", values), typ
	}
	for range 1 + r.IntN(3) {
		in, inType := operand()
		out, outType := operand()
		outMap, kinds := maps[0], iterators
		if !hidden && r.IntN(5) == 0 {
			values++
			out, outType, outMap, kinds = fmt.Sprintf("%%v%d", values), "memref<3xi32, strided<[1]>>", "(i, j) -> (j)", `"reduction", "parallel"`
			fmt.Fprintf(&text, "%s = memref.subview %%m%d[0, 0] [1, 3] [1, 1] : memref<?x?xi32> to %s\n", out, r.IntN(3), outType)
		}
		fmt.Fprintf(&text, `linalg.generic {indexing_maps = [affine_map<%s>, affine_map<%s>], iterator_types = [%s]} ins(%s : %s) outs(%s : %s) {
^bb0(%%x: i32, %%y: i32):
%%p = arith.muli %%y, %%five : i32
%%q = arith.addi %%p, %%x : i32
linalg.yield %%q : i32
}
`, maps[0], outMap, kinds, in, inType, out, outType)
	}
	return text.String() + "}\nreturn\n}"
}

// The pass must keep what a loop writes, and whether it fails.
func TestRandomLoops(t *testing.T) {
	removed, failed := 0, 0
	for seed := range *seeds {
		text := randomLoop(rand.New(rand.NewPCG(seed, 0)))
		before := passtest.Parse(t, text)
		affine.Lower(before)
		prepare(before)
		after := before.Clone(ir.Mapping{})
		untile.Run(after)
		require.NoError(t, ir.Verify(after), text)
		if loops(after) > 0 {
			continue
		}
		removed++
		for _, count := range []int{0, 1, 7, 8, 12} {
			call := func(module *ir.Op) (args []*array.Array, err error) {
				for i, input := range []string{"12x4xi32", "11x4xi32", "13x4xi32", fmt.Sprint(count, "xi32")} {
					a, err := array.Parse(input, uint64(i))
					require.NoError(t, err)
					args = append(args, a)
				}
				_, err = interp.Run(t.Context(), module.Lookup("main"), args, nil)
				return args, err
			}
			want, wantErr := call(before)
			got, err := call(after)
			require.Equal(t, wantErr == nil, err == nil, "seed %d, count %d: %v, %v\n%s", seed, count, wantErr, err, text)
			if err != nil {
				failed++
				continue
			}
			require.Equal(t, want, got, "seed %d, count %d\n%s", seed, count, text)
		}
	}
	t.Logf("%d loops were removed, and %d of their calls failed", removed, failed)
	assert.Greater(t, removed, int(*seeds/8))
	assert.Positive(t, failed)
}

package affine

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

func TestParallelize(t *testing.T) {
	const square = " : memref<900x900xf32>\n"
	move := func(from, to string) string {
		return "%x = affine.load " + from + square + "affine.store %x, " + to + square
	}
	nest := func(body string) string {
		return "affine.for %i = 1 to 899 { affine.for %j = 1 to 899 {\n" + body + "} }"
	}
	const row = "memref<900xf32, strided<[1], offset: ?>>"
	for _, c := range []struct {
		name, body string
		// loops has, for each loop in order, its number of parallel indices.
		loops []int
	}{
		{"too little work for a launch in a loop", "affine.for %i = 0 to 900 { affine.for %j = 0 to 40 {" + move("%a[%i, %j]", "%b[0, %j]") + "} }", []int{0, 0}},
		{"a copy", nest(move("%a[%j, %i]", "%b[%i, %j]")), []int{2}},
		{"a transpose in place", nest(move("%a[%j, %i]", "%a[%i, %j]")), []int{0, 0}},
		{"rows depend on the one above", nest(move("%a[%i - 1, %j + 1]", "%a[%i, %j]")), []int{0, 1}},
		{"columns depend on the one before", nest(move("%a[%i, %j - 1]", "%a[%i, %j]")), []int{1, 0}},
		{"every row writes the same", nest(move("%a[%i, %j]", "%b[0, %j]")), []int{0, 1}},
		{"the read row is never written", nest(move("%a[0, %j]", "%a[%i, %j]")), []int{2}},
		{"a triangle", "affine.for %i = 0 to 900 { affine.for %j = 0 to affine_map<(d) -> (d)>(%i) {" + move("%a[%i, %j]", "%b[%i, %j]") + "} }", []int{1, 0}},
		{"tiles", `affine.for %t = 0 to %n step 2 {
			affine.for %i = affine_map<(d) -> (d)>(%t) to min affine_map<(d)[s] -> (d + 2, s)>(%t)[%n] {` + move("%a[0, %i]", "%b[0, %i]") + "} }", []int{1, 0}},
		{"tiles that overlap", `affine.for %t = 0 to %n step 2 {
			affine.for %i = affine_map<(d) -> (d)>(%t) to affine_map<(d) -> (d + 3)>(%t) {` + move("%a[0, %i]", "%b[0, %i]") + "} }", []int{0, 0}},
		{"an index from data", nest("%k = affine.load %p[%j] : memref<900xindex>\n memref.store %f, %a[%i, %k]" + square), []int{1, 0}},
		{"a print", nest("vector.print %f : f32\n"), []int{0, 0}},
		{"a view of each row", `affine.for %i = 0 to 900 {
			%r = memref.subview %a[%i, 0] [1, 900] [1, 1] : memref<900x900xf32> to ` + row + `
			affine.for %j = 0 to 900 { affine.store %f, %r[%j] : ` + row + "} }", []int{2}},
		{"a view whose rows overlap", `%r = memref.reinterpret_cast %a to offset: [0], sizes: [900, 900], strides: [1, 1]
			: memref<900x900xf32> to memref<900x900xf32, strided<[1, 1]>>` + "\n" +
			nest("affine.store %f, %r[%i, %j] : memref<900x900xf32, strided<[1, 1]>>"), []int{0, 1}},
		{"a private buffer", nest("%s = memref.alloca() : memref<f32>\n affine.store %f, %s[] : memref<f32>\n" + move("%a[%i, %j]", "%b[%i, %j]")), []int{2}},
		{"a shared buffer", "%s = memref.alloca() : memref<f32>\n" + nest("affine.store %f, %s[] : memref<f32>\n"), []int{0, 0}},
	} {
		module := parse(t, "func.func @main(%a: memref<900x900xf32>, %b: memref<900x900xf32>, %p: memref<900xindex>, %n: index, %f: f32) {\n"+c.body+"\nreturn }")
		Lower(module)
		Parallelize(module)
		require.NoError(t, ir.Verify(module))
		var loops []int
		for op := range module.Walk() {
			if op.Is(scf.For) {
				loops = append(loops, 0)
			} else if op.Is(scf.Parallel) {
				loops = append(loops, len(op.Body(0).Args()))
			}
		}
		assert.Equal(t, c.loops, loops, c.name)
	}
}

// A loop that is called independent must have no conflict that trying all pairs of trips finds.
func TestIndependentIsSound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	between := func(lo, hi int) int { return lo + random.IntN(hi-lo+1) }
	proven := 0
	for range 3000 {
		lo, hi, step, skew, width, innerStep := between(-2, 2), between(2, 7), between(1, 3), between(-1, 1), between(1, 4), between(1, 2)
		store := [3]int{between(-4, 4), between(-12, 12), between(0, 5)}
		load := store
		load[between(0, 2)] += between(-3, 3)
		subscript := func(k [3]int) string { return fmt.Sprintf("%%i * %d + %%j * %d + %d", k[0], k[1], k[2]) }
		text := fmt.Sprintf(`func.func @main(%%m: memref<?xf32>) {
			affine.for %%i = %d to %d step %d {
				affine.for %%j = affine_map<(d) -> (d * %d)>(%%i) to affine_map<(d) -> (d * %[4]d + %d)>(%%i) step %d {
					%%x = affine.load %%m[%s] : memref<?xf32>
					affine.store %%x, %%m[%s] : memref<?xf32>
			} } return }`, lo, hi, step, skew, width, innerStep, subscript(load), subscript(store))
		module := parse(t, text)
		Lower(module)
		if !Independent(module.Lookup("main").Body(0).Last().Prev(), view.NewCache()) {
			continue
		}
		proven++
		each := func(k [3]int, visit func(i, place int)) {
			for i := lo; i < hi; i += step {
				for j := i * skew; j < i*skew+width; j += innerStep {
					visit(i, i*k[0]+j*k[1]+k[2])
				}
			}
		}
		each(store, func(i, written int) {
			for _, k := range [][3]int{store, load} {
				each(k, func(other, place int) { require.False(t, other != i && place == written, text) })
			}
		})
	}
	require.Greater(t, proven, 1000)
}

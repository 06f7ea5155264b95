package tmtensor_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
)

// firstOfSorted is what torch-mlir emits for topk along the first of two dimensions. It returns the positions, and the length.
const firstOfSorted = `
func.func @main(%x: tensor<Lx2xT>, %u: tensor<Lx2xi32>) -> (tensor<?x2xi64>, index) {
  %c0 = arith.constant 0 : index
  %k = arith.constant K : index
  %n = tensor.dim %x, %c0 : tensor<Lx2xT>
  %all = tensor.empty(%n) : tensor<?x2xi64>
  %empty = tensor.cast %all : tensor<?x2xi64> to tensor<Lx2xi64>
  %at = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%empty : tensor<Lx2xi64>) {
  ^bb0(%o: i64):
    %i = linalg.index 0 : index
    %wide = arith.index_cast %i : index to i64
    linalg.yield %wide : i64
  } -> tensor<Lx2xi64>
  %s:3 = tm_tensor.sort dimension(0) outs(%at, %x, %u : tensor<Lx2xi64>, tensor<Lx2xT>, tensor<Lx2xi32>) {
  ^bb0(%i: i64, %j: i64, %a: T, %b: T, %c: i32, %d: i32):
    BODY
    tm_tensor.yield %first : i1
  } -> tensor<Lx2xi64>, tensor<Lx2xT>, tensor<Lx2xi32>
  %length = tensor.dim %s#1, %c0 : tensor<Lx2xT>
  %some = arith.minsi %length, %k : index
  %y = tensor.extract_slice %s#0[0, 0] [%some, 2] [1, 1] : tensor<Lx2xi64> to tensor<?x2xi64>
  return %y, %length : tensor<?x2xi64>, index
}`

// awkward returns n rows of two, in which a few values of all kinds are sprinkled over the commonest.
func awkward(t *testing.T, random *rand.Rand, elem string, n int) *array.Array {
	values := map[string][]uint64{
		"f32": {0xFF800000, 0x7F800000, 0x80000000, 0, 0x3F800000, 0xBF800000, 0xC0000000, 0x7FC00000, 0xFFFFFFFF},
		"f16": {0xFC00, 0x7C00, 0x8000, 0, 1, 0x3C00, 0xBC00, 0x7E00, 0xFFFF},
		"i32": {0, 1, 2, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF},
		"i8":  {0, 1, 0x7F, 0x80, 0xFF},
	}[elem]
	x, err := array.Parse(fmt.Sprintf("%dx2x%s=0", n, elem), 0)
	require.NoError(t, err)
	common := [2]uint64{values[random.IntN(len(values))], values[random.IntN(len(values))]}
	for i := range 2 * n {
		if x.SetBits(i, common[i%2]); random.IntN(n) < 25 || i == 2*n-1 {
			x.SetBits(i, values[random.IntN(len(values))])
		}
	}
	return x
}

func TestTheStartOfASortIsSelected(t *testing.T) {
	const twoKeys = `%same = arith.cmpi eq, %c, %d : i32
		%less = arith.cmpi slt, %c, %d : i32
		%more = arith.cmpi sgt, %a, %b : T
		%first = arith.select %same, %more, %less : i1`
	for i, c := range []struct {
		elem, body, declared string
		k                    int
		lengths              []int
	}{
		{"f32", "%first = arith.cmpf oge, %a, %b : T", "?", 20, []int{7, 5003}},
		{"f32", "%first = arith.cmpf ugt, %b, %a : T", "4096", 12, []int{4096}},
		{"f16", "%first = arith.cmpf ole, %a, %b : T", "1501", 30, []int{1501}},
		{"i8", "%first = arith.cmpi ult, %a, %b : T", "1999", 1, []int{1999}},
		{"i32", "%first = arith.cmpi slt, %b, %a : T", "40", 40, []int{40}},
		{"i32", twoKeys, "3001", 17, []int{3001}},
		{"f32", "%p = math.absf %a : T\n%q = math.absf %b : T\n%first = arith.cmpf ogt, %p, %q : T", "2003", 9, []int{2003}},
	} {
		t.Run(fmt.Sprint(c.elem, "x", c.declared), func(t *testing.T) {
			source := strings.NewReplacer("Lx", c.declared+"x", "T", c.elem, "K", fmt.Sprint(c.k)).Replace(strings.Replace(firstOfSorted, "BODY", c.body, 1))
			module := passtest.Parse(t, source)
			require.NoError(t, lower(module))
			assert.Zero(t, passtest.Count(module, scf.While), "nothing is sorted")
			random := rand.New(rand.NewPCG(uint64(i), 0))
			for _, n := range c.lengths {
				e2e.Case{Source: source, Args: []*array.Array{awkward(t, random, c.elem, n), awkward(t, random, "i32", n)}}.Run(t)
			}
		})
	}
}

func TestTopKOfALongRow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, ins := range []string{"2500x2xf32", "2500x2xf32 2500x2xi32"} {
		var args []*array.Array
		for _, operand := range strings.Fields(ins) {
			args = append(args, awkward(t, random, operand[len(operand)-3:], 2500))
		}
		args = append(args, awkward(t, random, "f32", 10), awkward(t, random, "i32", 10))
		e2e.Case{Source: function("topk dimension(0)", ins, "10x2xf32 10x2xi32", greater), Args: args}.Run(t)
	}
}

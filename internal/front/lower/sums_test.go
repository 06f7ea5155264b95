package lower_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// checkSums requires, of the interpreter and of every device, that all elements of result i are want[i].
func checkSums(t *testing.T, source string, inputs []string, want ...float64) {
	c := e2e.Case{Source: source, Judge: func(t testing.TB, _, results []*array.Array) {
		require.Len(t, results, len(want))
		for i, result := range results {
			for j := range result.Len() {
				require.Equal(t, want[i], result.Float(j), "element %d of result %d", j, i)
			}
		}
	}}
	for _, input := range inputs {
		a, err := array.Parse(input, 0)
		require.NoError(t, err)
		c.Args = append(c.Args, a)
	}
	c.Judge(t, nil, passtest.Run(t, passtest.Parse(t, source), inputs...)[len(inputs):])
	c.Run(t)
}

func TestNarrowSumsAreKeptInF32(t *testing.T) {
	// In its own type, big + 1 is big. So a row of big and 63 ones adds up to big in order, to less than
	// big + 64 in a tree, and to big + 64 only if it is rounded once.
	for elem, big := range map[string]float64{"f16": 2048, "bf16": 256} {
		spell := strings.NewReplacer("ELEM", elem, "BIG", fmt.Sprint(big)).Replace
		check := func(name string, inputs []string, want ...float64) {
			t.Run(name+"-"+elem, func(t *testing.T) {
				source, err := os.ReadFile("testdata/sums/" + name + ".mlir")
				require.NoError(t, err)
				checkSums(t, spell(string(source)), inputs, want...)
			})
		}
		rows, all := []string{spell("3x64xELEM=" + strings.Repeat("BIG "+strings.Repeat("1 ", 63), 3)), spell("3xELEM=0")}, big+64
		check("tensors", rows, all, all, big, all, all, all, big)
		check("memrefs", rows, all, all, all, all, big, 2*all)
		check("others", rows, all, all, all, all, all, all, all, all)
		check("lanes", rows, all, all, big+4)
		// The product is odd and above big.
		single := func(v float64) string { return fmt.Sprintf("1x1x%s=%v", elem, v) }
		check("products", []string{single(big/2 + 1), single(3), single(-1.5 * big)}, 3, 3, 3, 4)
	}
}

func TestSoftmaxOfARowWhoseSumOverflowsF16(t *testing.T) {
	checkSums(t, `func.func @main(%x: tensor<65536xf16>) -> tensor<65536xf16> {
	  %r = linalg.softmax dimension(0) ins(%x : tensor<65536xf16>) outs(%x : tensor<65536xf16>) -> tensor<65536xf16>
	  return %r : tensor<65536xf16>
	}`, []string{"65536xf16=1"}, 1.0/65536)
}

func TestWideSumsCostNoKernelAndNoBuffer(t *testing.T) {
	nvidia, err := target.Load("nvidia")
	require.NoError(t, err)
	for name, source := range map[string]string{
		"matmul": `func.func @main(%a: tensor<T>, %b: tensor<T>) -> tensor<T> {
		  %zero = arith.constant 0.0 : f16
		  %e = tensor.empty() : tensor<T>
		  %z = linalg.fill ins(%zero : f16) outs(%e : tensor<T>) -> tensor<T>
		  %r = linalg.matmul ins(%a, %b : tensor<T>, tensor<T>) outs(%z : tensor<T>) -> tensor<T>
		  return %r : tensor<T>
		}`,
		"matmul on memrefs": `func.func @main(%a: memref<T>, %b: memref<T>, %c: memref<T>) {
		  linalg.matmul ins(%a, %b : memref<T>, memref<T>) outs(%c : memref<T>)
		  return
		}`,
		"rows on memrefs": `func.func @main(%x: memref<T>, %y: memref<T>, %sums: memref<1024xf16>) {
		  %zero = arith.constant 0.0 : f16
		  linalg.exp ins(%x : memref<T>) outs(%y : memref<T>)
		  linalg.fill ins(%zero : f16) outs(%sums : memref<1024xf16>)
		  linalg.reduce { arith.addf } ins(%y : memref<T>) outs(%sums : memref<1024xf16>) dimensions = [1]
		  return
		}`,
		"softmax": `func.func @main(%x: tensor<T>) -> tensor<T> {
		  %r = linalg.softmax dimension(1) ins(%x : tensor<T>) outs(%x : tensor<T>) -> tensor<T>
		  return %r : tensor<T>
		}`,
	} {
		for _, as := range []*target.Target{nvidia, target.Lavapipe()} {
			p, err := compiler.CompileText("test.mlir", []byte(strings.ReplaceAll(source, "<T>", "<1024x1024xf16>")), compiler.Options{Target: as})
			require.NoError(t, err)
			require.Len(t, p.Kernels, 1, name)
			assert.LessOrEqual(t, len(p.Kernels[0].Bindings), strings.Count(strings.Split(source, "\n")[0], "<"), name)
			if as == nvidia && strings.HasPrefix(name, "matmul") {
				assert.NotZero(t, e2e.MostInAKernel(p, spec.OpCooperativeMatrixMulAddKHR), name)
			}
		}
	}
}

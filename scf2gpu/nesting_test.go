package scf2gpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

const nestIn = `func.func @main(%x: memref<150xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 150 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %own = arith.index_cast %i : index to i32
    memref.store %own, %x[%i] : memref<150xi32>
    BODY
    scf.reduce
  }
  return
}`

func TestALongChainOfBranches(t *testing.T) {
	body := "%r140 = arith.constant -1 : i32"
	for k := 139; k >= 0; k-- {
		body = strings.NewReplacer("K", fmt.Sprint(k), "NEXT", fmt.Sprint(k+1), "REST", body).Replace(`
			%kK = arith.constant K : i32
			%vK = memref.load %x[%i] : memref<150xi32>
			%isK = arith.cmpi eq, %vK, %kK : i32
			%rK = scf.if %isK -> i32 {
			  %square = arith.muli %vK, %vK : i32
			  memref.store %square, %x[%i] : memref<150xi32>
			  scf.yield %kK : i32
			} else {
			  REST
			  %sum = arith.addi %rNEXT, %vK : i32
			  scf.yield %sum : i32
			}`)
	}
	e2e.Check(t, strings.Replace(nestIn, "BODY", body+`
		%stored = memref.load %x[%i] : memref<150xi32>
		%both = arith.xori %stored, %r0 : i32
		memref.store %both, %x[%i] : memref<150xi32>`, 1), "150xi32")
}

func TestLoopsThatNestTooDeeplyAreRefused(t *testing.T) {
	body := "%one = arith.constant 1 : i32\nmemref.atomic_rmw addi %one, %x[%i] : (i32, memref<150xi32>) -> i32"
	for k := range 70 {
		body = fmt.Sprintf("scf.for %%j%d = %%c0 to %%i step %%c1 {\n%s\n}", k, body)
	}
	_, err := compiler.CompileText("deep.mlir", []byte(strings.Replace(nestIn, "BODY", body, 1)), compiler.Options{})
	assert.ErrorContains(t, err, "loops nest more than 64 deep")
}

package scf2spirv_test

import (
	"fmt"
	"testing"

	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

func TestLoopsWhoseLimitIsAMinimum(t *testing.T) {
	for _, c := range []struct{ predicate, step, n string }{{"sge", "-1", "-3"}, {"ne", "-1", "-3"}, {"ult", "1073741823", "-3"}} {
		t.Run(c.predicate, func(t *testing.T) {
			e2e.Check(t, fmt.Sprintf(`func.func @main(%%n: memref<1xi32>) -> i32 {
				%%at = arith.constant 0 : index
				%%first = arith.constant 1 : i32
				%%most = arith.constant 2 : i32
				%%step = arith.constant %s : i32
				%%loaded = memref.load %%n[%%at] : memref<1xi32>
				%%least = arith.constant -5 : i32
				%%bounded = arith.maxsi %%loaded, %%least : i32
				%%limit = arith.minsi %%bounded, %%most : i32
				%%last = scf.while (%%i = %%first) : (i32) -> i32 {
					%%more = arith.cmpi %s, %%i, %%limit : i32
					scf.condition(%%more) %%i : i32
				} do {
				^bb0(%%i: i32):
					%%next = arith.addi %%i, %%step : i32
					scf.yield %%next : i32
				}
				return %%last : i32
			}`, c.step, c.predicate), "1xi32="+c.n)
		})
	}
}

package scf2spirv_test

import (
	"testing"

	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

func TestLoopsFromConstantsThroughExtendedInstructions(t *testing.T) {
	e2e.Check(t, `func.func @main(%n: i32) -> (f32, i32, i32) {
		%zero = arith.constant 0 : i32
		%one = arith.constant 1 : i32
		%five = arith.constant 5 : i32
		%near = arith.constant 2147483640 : i32
		%edge = arith.constant 2147483647 : i32
		%start = arith.constant 256.0 : f32
		%a:2 = scf.for %i = %zero to %n step %one iter_args(%x = %start, %y = %zero) -> (f32, i32) : i32 {
			%root = math.sqrt %x : f32
			%next = arith.addi %y, %one : i32
			%capped = arith.minsi %next, %five : i32
			scf.yield %root, %capped : f32, i32
		}
		%b = scf.for %i = %near to %edge step %five iter_args(%x = %n) -> i32 : i32 {
			%twice = arith.addi %x, %x : i32
			scf.yield %twice : i32
		}
		return %a#0, %a#1, %b : f32, i32, i32
	}`, "i32=3")
}

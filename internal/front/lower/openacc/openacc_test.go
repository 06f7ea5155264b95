package openacc_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
)

// shorthands make the programs below short. !v is the type of their buffers %a and %b.
var shorthands = [][2]string{
	{`ADD\((%\w+), (%\w+)\)`, `LOOP(%i, %c0, %c4) { INC($1[%i], $2, !v) } independent`},
	{`INC\((%\w+\[[^]]*\]), (%\w+), (!\w+)\)`, `scf.execute_region { %old = memref.load $1 : $3 %new = arith.addi %old, $2 : i32 memref.store %new, $1 : $3 scf.yield }`},
	{`LOOP\((%\w+), (%\w+), (%\w+)\)`, `acc.loop CONTROL($1, $2, $3)`},
	{`CONTROL\((%\w+), (%\w+), (%\w+)\)`, `control($1 : index) = ($2 : index) to ($3 : index) step (%c1 : index)`},
	{`\} (independent|seq|auto_)\b`, `acc.yield } attributes {$1 = [#acc.device_type<none>]}`},
	{`(%\w+) = (copyin|create|present|nocreate|getdeviceptr|update_device)\((%\w+)\)( bounds\([^)]*\))?`, `$1 = acc.$2 varPtr($3 : !v)$4 -> !v`},
	{`(copyout|update_host)\((%\w+), (%\w+)\)`, `acc.$1 accPtr($2 : !v) to varPtr($3 : !v)`},
	{`delete\((%\w+)\)`, `acc.delete accPtr($1 : !v)`},
	{`data\((%\w+)\)`, `dataOperands($1 : !v)`},
	{`data\((%\w+, %\w+)\)`, `dataOperands($1 : !v, !v)`},
}

const recipes = `
!v = memref<4xi32>
!s = memref<i32>
acc.private.recipe @own : !s init { ^bb0(%o: !s): %p = memref.alloca() : !s acc.yield %p : !s }
acc.private.recipe @own_row : !v init { ^bb0(%o: !v): %p = memref.alloca() : !v acc.yield %p : !v }
acc.firstprivate.recipe @copied : !v init { ^bb0(%o: !v): %p = memref.alloca() : !v acc.yield %p : !v
} copy { ^bb0(%o: !v, %p: !v): memref.copy %o, %p : !v to !v acc.terminator }
acc.reduction.recipe @sum : !s reduction_operator <add> init {
^bb0(%o: !s): %p = memref.alloca() : !s %z = arith.constant 0 : i32 memref.store %z, %p[] : !s acc.yield %p : !s
} combiner { ^bb0(%o: !s, %p: !s): %x = memref.load %p[] : !s INC(%o[], %x, !s) acc.yield %o : !s }
acc.reduction.recipe @product : !s reduction_operator <mul> init {
^bb0(%o: !s): %p = memref.alloca() : !s %z = arith.constant 1 : i32 memref.store %z, %p[] : !s acc.yield %p : !s
} combiner { ^bb0(%o: !s, %p: !s): %x = memref.load %p[] : !s %y = memref.load %o[] : !s %z = arith.muli %x, %y : i32 memref.store %z, %o[] : !s acc.yield %o : !s }
func.func private @set(%p: !s, %x: i32) { acc.serial { memref.store %x, %p[] : !s acc.yield } return }
func.func private @count(%p: !s, %n: index) { %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %one = arith.constant 1 : i32
%r = acc.reduction varPtr(%p : !s) recipe(@sum) -> !s acc.loop reduction(%r : !s) CONTROL(%i, %c0, %n) { INC(%r[], %one, !s) } seq return }
acc.reduction.recipe @sums : !v reduction_operator <add> init {
^bb0(%o: !v): %p = memref.alloca() : !v %z = arith.constant 0 : i32 linalg.fill ins(%z : i32) outs(%p : !v) acc.yield %p : !v
} combiner { ^bb0(%o: !v, %p: !v): linalg.add ins(%o, %p : !v, !v) outs(%o : !v) acc.yield %o : !v }
`

func program(body string) string {
	text := recipes + `func.func @main(%a: !v, %b: !v, %s: !s, %yes: i1, %no: i1, %n: index) {
%c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %c2 = arith.constant 2 : index  %c3 = arith.constant 3 : index
%c4 = arith.constant 4 : index  %c50 = arith.constant 50 : index  %one = arith.constant 1 : i32  %ten = arith.constant 10 : i32
` + body + "\nreturn }"
	for _, s := range shorthands {
		text = regexp.MustCompile(s[0]).ReplaceAllString(text, s[1])
	}
	return text
}

var inputs = []string{"4xi32=1 2 3 4", "4xi32=5 6 7 8", "i32=100", "i1=1", "i1=0", "i64=3001"}

const (
	asGiven = "1 2 3 4, 5 6 7 8, "
	enter   = "%d = copyin(%a) {structured = false} acc.enter_data data(%d)\n"
	// reduceS is the start of a loop with a reduction of %s into %r.
	reduceS = "%r = acc.reduction varPtr(%s : !s) recipe(@sum) -> !s acc.loop gang reduction(%r : !s) "
	// reduceAlone is that of a loop that no gangs share.
	reduceAlone = "%r = acc.reduction varPtr(%s : !s) recipe(@sum) -> !s acc.loop reduction(%r : !s) "
	element     = "%k = arith.remui %i, %c4 : index %x = memref.subview %a[%k] [1] [1] : !v to memref<i32, strided<[], offset: ?>>\n"
)

// Each case gives %a, %b and %s afterwards, and what must be left after lowering: parallel loops, and copies between host and device.
var cases = []struct {
	name, body, want string
	parallel, copies int
}{
	{"copy needs no second buffer", `%d = copyin(%a) acc.parallel data(%d) { ADD(%d, %ten) acc.yield } copyout(%d, %a)`, "11 12 13 14, 5 6 7 8, 100", 1, 0},
	{"copyin is not copied out", `%d = copyin(%a) acc.parallel data(%d) { ADD(%d, %ten) acc.yield } delete(%d)`, asGiven + "100", 1, 1},
	{"the host's name means the device's copy", `%d = copyin(%a) acc.parallel data(%d) { ADD(%a, %ten) acc.yield }`, asGiven + "100", 1, 1},
	{"no clause", `acc.kernels { ADD(%a, %ten) acc.terminator }`, "11 12 13 14, 5 6 7 8, 100", 1, 0},
	{"the host writes meanwhile", `%d = copyin(%a) acc.data data(%d) { memref.store %ten, %a[%c0] : !v
		acc.serial { memref.copy %a, %b : !v to !v acc.yield } acc.terminator } delete(%d)`, "10 2 3 4, 1 2 3 4, 100", 0, 2},
	{"an inner copy does nothing", `%d = copyin(%a) acc.data data(%d) {
		%e = copyin(%a) acc.parallel data(%e) { ADD(%e, %ten) acc.yield } copyout(%e, %a)
		memref.copy %a, %b : !v to !v acc.terminator } copyout(%d, %a)`, "11 12 13 14, 1 2 3 4, 100", 1, 3},
	{"updates", enter + `acc.parallel { ADD(%a, %ten) acc.yield }
		%g = getdeviceptr(%a) acc.update data(%g) update_host(%g, %a) INC(%a[%c1], %one, !v)
		%u = update_device(%a) acc.update data(%u) acc.serial { memref.copy %a, %b : !v to !v ADD(%a, %one) acc.yield }
		%h = getdeviceptr(%a) acc.exit_data data(%h) delete(%h)`, "11 13 13 14, 11 13 13 14, 100", 1, 4},
	{"counts", enter + `%e = copyin(%a) acc.enter_data data(%e) acc.parallel { ADD(%a, %ten) acc.yield }
		%g = getdeviceptr(%a) acc.exit_data data(%g) copyout(%g, %a) memref.copy %a, %b : !v to !v
		%h = getdeviceptr(%a) acc.exit_data data(%h) copyout(%h, %a)`, "11 12 13 14, 1 2 3 4, 100", 1, 3},
	{"finalize", enter + `%e = copyin(%a) acc.enter_data data(%e) acc.parallel { ADD(%a, %ten) acc.yield }
		%g = getdeviceptr(%a) acc.exit_data data(%g) attributes {finalize} copyout(%g, %a)`, "11 12 13 14, 5 6 7 8, 100", 1, 0},
	{"never left", enter + `acc.parallel { ADD(%a, %ten) acc.yield }`, asGiven + "100", 1, 1},
	{"sections", `%lo = acc.bounds lowerbound(%c1 : index) extent(%c2 : index) %d = copyin(%a) bounds(%lo)
		%hi = acc.bounds lowerbound(%c3 : index) upperbound(%c3 : index) %e = copyin(%a) bounds(%hi)
		acc.parallel data(%d, %e) { LOOP(%i, %c1, %c4) { INC(%d[%i], %ten, !v) } independent acc.yield }
		copyout(%d, %a) delete(%e)`, "1 12 13 4, 5 6 7 8, 100", 1, 3},
	{"zero", `%d = create(%a) {dataClause = #acc<data_clause acc_copyout_zero>} acc.parallel data(%d) { ADD(%d, %ten) acc.yield } copyout(%d, %a)`,
		"10 10 10 10, 5 6 7 8, 100", 1, 0},
	{"if", `%d = copyin(%a) acc.parallel data(%d) if(%no) { ADD(%d, %ten) acc.yield } delete(%d)
		%e = copyin(%b) acc.parallel data(%e) if(%yes) { ADD(%e, %ten) acc.yield } delete(%e)`, "11 12 13 14, 5 6 7 8, 100", 2, 2},
	{"if on the host while present", `%d = copyin(%a) acc.data data(%d) { acc.parallel self(%yes) { ADD(%d, %ten) acc.yield }
		acc.serial { memref.copy %d, %b : !v to !v acc.yield } acc.terminator } delete(%d)`, "11 12 13 14, 1 2 3 4, 100", 1, 2},
	{"entered in a branch", `scf.if %yes { ` + enter + `} scf.if %no { %e = copyin(%b) acc.enter_data data(%e) }
		acc.parallel { ADD(%a, %ten) ADD(%b, %ten) acc.yield }`, "1 2 3 4, 15 16 17 18, 100", 2, 2},
	{"nocreate", `%d = nocreate(%a) acc.parallel data(%d) { ADD(%d, %ten) acc.yield } delete(%d)`, "11 12 13 14, 5 6 7 8, 100", 1, 0},
	{"swapped buffers", `%d = copyin(%a) %e = copyin(%b) acc.data data(%d, %e) {
		scf.for %t = %c0 to %c3 step %c1 iter_args(%x = %a, %y = %b) -> (!v, !v) {
			%p = present(%x) acc.parallel data(%p) { ADD(%p, %ten) acc.yield } delete(%p) scf.yield %y, %x : !v, !v }
		acc.terminator } copyout(%d, %a) delete(%e)`, "21 22 23 24, 5 6 7 8, 100", 1, 1},
	{"swapped buffers, one present", enter + `scf.for %t = %c0 to %c3 step %c1 iter_args(%x = %a, %y = %b) -> (!v, !v) {
			%p = copyin(%x) acc.parallel data(%p) { ADD(%p, %ten) acc.yield } copyout(%p, %x) scf.yield %y, %x : !v, !v }`,
		"1 2 3 4, 15 16 17 18, 100", 1, 3},
	{"a local scalar is firstprivate", `%t = memref.alloca() : !s memref.store %one, %t[] : !s
		acc.serial { INC(%t[], %ten, !s) %x = memref.load %t[] : !s memref.store %x, %a[%c0] : !v acc.yield } memref.copy %t, %s : !s to !s`,
		"11 2 3 4, 5 6 7 8, 1", 0, 1},
	{"a callee's argument is no local scalar", `%t = memref.alloca() : !s memref.store %one, %t[] : !s func.call @set(%t, %ten) : (!s, i32) -> ()
		memref.copy %t, %s : !s to !s`, asGiven + "10", 0, 1},
	{"a routine adds to a local scalar's copy", `%t = memref.alloca() : !s memref.store %one, %t[] : !s
		acc.serial { func.call @count(%t, %c3) : (!s, index) -> () %x = memref.load %t[] : !s memref.store %x, %a[%c0] : !v acc.yield }
		memref.copy %t, %s : !s to !s`, "4 2 3 4, 5 6 7 8, 1", 0, 1},

	{"auto with a dependence", `acc.kernels { LOOP(%i, %c1, %c4) { %j = arith.subi %i, %c1 : index %x = memref.load %a[%j] : !v INC(%a[%i], %x, !v) } auto_
		LOOP(%i, %c0, %c4) { INC(%b[%i], %one, !v) } auto_ acc.terminator }`, "1 3 6 10, 6 7 8 9, 100", 1, 0},
	{"down, inclusive and narrow", `%three = arith.constant 3 : i32 %back = arith.constant -2 : i32 %up = arith.index_cast %n : index to i32
		%by = arith.subi %one, %up : i32 acc.parallel {
		acc.loop control(%i : i32) = (%three : i32) to (%one : i32) step (%back : i32) { %k = arith.index_cast %i : i32 to index INC(%a[%k], %i, !v) acc.yield
		} attributes {inclusiveUpperbound = array<i1: true>, independent = [#acc.device_type<none>]}
		acc.loop control(%i : i32) = (%up : i32) to (%back : i32) step (%by : i32) { INC(%s[], %i, !s) } seq acc.yield }`, "1 3 3 7, 5 6 7 8, 3102", 1, 0},
	{"a loop that holds its loops", `acc.parallel { acc.loop gang { scf.for %i = %c0 to %c4 step %c1 { INC(%a[%i], %one, !v) } } independent acc.yield }`,
		"2 3 4 5, 5 6 7 8, 100", 1, 0},
	{"clauses for other devices", `acc.parallel { acc.loop CONTROL(%i, %c0, %c50) { INC(%s[], %one, !s) acc.yield
		} attributes {independent = [#acc.device_type<nvidia>], seq = [#acc.device_type<none>]} acc.yield }`, asGiven + "150", 0, 0},
	{"a gang's scalar in two loops", `%p = acc.private varPtr(%s : !s) recipe(@own) -> !s acc.parallel private(%p : !s) {
		LOOP(%i, %c0, %c4) { %x = memref.load %a[%i] : !v memref.store %x, %p[] : !s %y = memref.load %p[] : !s INC(%a[%i], %y, !v) } independent
		LOOP(%i, %c0, %c4) { %x = memref.load %b[%i] : !v memref.store %x, %s[] : !s %y = memref.load %p[] : !s INC(%b[%i], %y, !v) } independent
		acc.yield }`, "2 4 6 8, 10 12 14 16, 100", 2, 0},
	{"firstprivate", `%p = acc.firstprivate varPtr(%a : !v) recipe(@copied) -> !v acc.parallel firstprivate(%p : !v) {
		LOOP(%i, %c0, %c4) { %x = memref.load %b[%i] : !v memref.store %x, %p[%c0] : !v %y = memref.load %p[%c0] : !v
			%z = memref.load %p[%c3] : !v INC(%b[%i], %y, !v) INC(%b[%i], %z, !v) } independent acc.yield }`, "1 2 3 4, 14 16 18 20, 100", 1, 2},
	{"lanes fill a gang's row", `%p = acc.private varPtr(%a : !v) recipe(@own_row) -> !v acc.parallel private(%p : !v) {
		LOOP(%i, %c0, %c4) { %x = memref.load %b[%i] : !v %k = arith.xori %i, %c1 : index memref.store %x, %p[%k] : !v } independent
		memref.copy %p, %b : !v to !v acc.yield }`, "1 2 3 4, 6 5 8 7, 100", 0, 1},
	{"a region's row outlives its loop", `acc.kernels { %p = memref.alloca() : !v memref.copy %a, %p : !v to !v
		LOOP(%t, %c0, %c3) { acc.loop CONTROL(%i, %c0, %c50) { %in = arith.cmpi ult, %i, %c4 : index scf.if %in { %k = arith.xori %i, %c1 : index
			INC(%p[%k], %one, !v) %x = memref.load %p[%k] : !v memref.store %x, %b[%i] : !v } } independent } seq acc.terminator }`, "1 2 3 4, 5 4 7 6, 100", 0, 1},
	{"a region's counter", `acc.kernels { %p = memref.alloca() : !s memref.store %one, %p[] : !s LOOP(%i, %c0, %c4) {
		%x = memref.atomic_rmw addi %one, %p[] : (i32, !s) -> i32 memref.atomic_rmw addi %x, %s[] : (i32, !s) -> i32 } independent acc.terminator }`, asGiven + "110", 0, 0},

	{"reduction of separate elements", `%r = acc.reduction varPtr(%a : !v) recipe(@sums) -> !v acc.parallel reduction(%r : !v) { ADD(%r, %ten) acc.yield }`,
		"11 12 13 14, 5 6 7 8, 100", 1, 0},
	{"reduction", `acc.parallel { ` + reduceS + `CONTROL(%i, %c0, %n) { INC(%r[], %one, !s) } independent acc.yield }`, asGiven + "3101", 2, 0},
	{"reduction with no trips", `acc.parallel { ` + reduceS + `CONTROL(%i, %n, %c4) { INC(%r[], %one, !s) } independent acc.yield }`, asGiven + "100", 2, 0},
	{"reduction in auto loops", `acc.kernels { ` + reduceS + `CONTROL(%i, %c0, %c50) { %q = acc.reduction varPtr(%r : !s) recipe(@sum) -> !s
		acc.loop reduction(%q : !s) CONTROL(%j, %c1, %n) { INC(%q[], %one, !s) } auto_ } auto_ acc.terminator }`, asGiven + "150100", 2, 0},
	{"auto under the construct's reduction", `%r = acc.reduction varPtr(%s : !s) recipe(@sum) -> !s acc.parallel num_gangs({%c1 : index}) reduction(%r : !s) {
		LOOP(%i, %c1, %c50) { %x = memref.load %r[] : !s %y = arith.addi %x, %one : i32 %z = arith.remui %y, %ten : i32 memref.store %z, %r[] : !s } auto_
		acc.yield }`, asGiven + "109", 0, 0},
	{"auto around two kinds of reduction", `acc.kernels { LOOP(%i, %c1, %c50) { ` + reduceAlone + `CONTROL(%j, %c0, %c2) { INC(%r[], %one, !s) } seq
		%q = acc.reduction varPtr(%s : !s) recipe(@product) -> !s acc.loop reduction(%q : !s) CONTROL(%j, %c0, %c1) {
			%x = memref.load %q[] : !s %minus = arith.constant -1 : i32 %y = arith.muli %x, %minus : i32 memref.store %y, %q[] : !s } seq
		} auto_ acc.terminator }`, asGiven + "-102", 0, 0},
	{"auto reads a reduction by another name", `%t = memref.expand_shape %s [] output_shape [1] : !s into memref<1xi32>
		acc.kernels { LOOP(%i, %c0, %c50) { %x = memref.load %t[%c0] : memref<1xi32> %z = arith.andi %x, %one : i32
		%w = arith.addi %z, %one : i32 ` + reduceAlone + `CONTROL(%j, %c0, %c1) { INC(%r[], %w, !s) } seq } auto_ acc.terminator }`, asGiven + "199", 0, 0},
	{"a loop in order reads its running sum", `acc.parallel { LOOP(%i, %c0, %n) { ` + reduceAlone + `CONTROL(%j, %c0, %c3) { INC(%r[], %one, !s)
		%x = memref.load %r[] : !s memref.atomic_rmw maxs %x, %a[%c0] : (i32, !v) -> i32 } seq } independent acc.yield }`, "3 2 3 4, 5 6 7 8, 9103", 2, 0},
	{"reduction on the inner loop only", `acc.parallel { LOOP(%i, %c0, %c50) { ` + reduceS + `CONTROL(%j, %c0, %i) { INC(%s[], %one, !s) } independent
		} independent acc.yield }`, asGiven + "1325", 2, 0},
	{"reduction for each row", `acc.parallel { %p = acc.private varPtr(%s : !s) recipe(@own) -> !s acc.loop gang private(%p : !s) CONTROL(%i, %c0, %c4) {
		memref.store %ten, %p[] : !s ` + reduceS + `CONTROL(%j, %c0, %c50) { %x = memref.load %a[%i] : !v INC(%r[], %x, !s) } independent
		%y = memref.load %p[] : !s memref.store %y, %b[%i] : !v } independent acc.yield }`, "1 2 3 4, 60 110 160 210, 100", 2, 0},
	{"reduction of an array", `%r = acc.reduction varPtr(%a : !v) recipe(@sums) -> !v acc.parallel reduction(%r : !v) {
		LOOP(%i, %c0, %n) { %k = arith.remui %i, %c4 : index INC(%r[%k], %one, !v) } independent acc.yield }`, "752 752 753 754, 5 6 7 8, 100", 2, 2},
	{"reduction over gangs", `%r = acc.reduction varPtr(%s : !s) recipe(@sum) -> !s acc.parallel num_gangs({%c3 : index, %c2 : index}) reduction(%r : !s) {
		INC(%r[], %ten, !s) acc.loop gang reduction(%r : !s) CONTROL(%i, %c0, %c50) { INC(%r[], %one, !s) } independent acc.yield }`, asGiven + "210", 2, 0},

	{"atomics", `acc.parallel { LOOP(%i, %c0, %c50) { ` + element + `
		acc.atomic.update %x : memref<i32, strided<[], offset: ?>> { ^bb0(%old: i32): %new = arith.addi %one, %old : i32 acc.yield %new : i32 }
		%t = memref.alloca() : !s acc.atomic.capture {
			acc.atomic.update %s : !s { ^bb0(%old: i32): %new = arith.subi %old, %one : i32 acc.yield %new : i32 } acc.atomic.read %t = %s : !s, !s, i32 }
		%ticket = memref.load %t[] : !s memref.atomic_rmw maxs %ticket, %b[%c0] : (i32, !v) -> i32 } independent acc.yield }`, "14 15 15 16, 99 6 7 8, 50", 1, 0},
}

func lowered(t *testing.T, text string) (*ir.Op, error) {
	module, c := passtest.Parse(t, text), &pass.Context{Verify: true}
	for _, p := range compiler.Passes() {
		if err := pass.Run(c, module, p); err != nil || p.Name == "lower-openacc" {
			return module, err
		}
	}
	return module, nil
}

func TestPrograms(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			text := program(c.body)
			module, err := lowered(t, text)
			require.NoError(t, err)
			assert.Equal(t, c.parallel, passtest.Count(module, scf.Parallel), "parallel loops")
			assert.Equal(t, c.copies, passtest.Count(module, memref.Copy), "copies")
			got := passtest.Run(t, passtest.Parse(t, text), inputs...)
			for i, values := range strings.Split(c.want, ", ") {
				want, err := array.Parse(got[i].Type()+"="+values, 0)
				require.NoError(t, err)
				require.NoError(t, array.Compare(got[i], want, array.Tolerance{}), "argument %d in the interpreter", i)
			}
			e2e.Check(t, text, inputs...)
		})
	}
}

func TestUpstreamReadsBothSides(t *testing.T) {
	var sources, printed, results []string
	for _, c := range cases {
		module, err := lowered(t, program(c.body))
		require.NoError(t, err)
		sources, results = append(sources, program(c.body)), append(results, ir.Print(module))
		printed = append(printed, ir.Print(passtest.Parse(t, program(c.body))))
	}
	read := func(texts []string) string {
		return spvtest.MLIROpt(t, strings.Join(texts, "\n// -----\n"), "--split-input-file", "--mlir-print-op-generic")
	}
	assert.Equal(t, read(sources), read(printed))
	read(results)
}

func TestRefusals(t *testing.T) {
	for body, want := range map[string]string{
		`%d = present(%a) {name = "a"} acc.parallel data(%d) { acc.yield }`:                                            "'acc.present' of a needs its variable to be present",
		`%d = update_device(%a) acc.update data(%d)`:                                                                   "'acc.update_device' needs its variable to be present",
		`acc.parallel { ADD(%a, %one) acc.yield } attributes {defaultAttr = #acc<defaultvalue present>}`:               "has a default clause",
		`%p = acc.bounds extent(%c2 : index) %d = copyin(%a) bounds(%p) acc.enter_data data(%d) %e = copyin(%a)`:       "only partly present",
		`%p = acc.bounds lowerbound(%c3 : index) extent(%c2 : index) %d = copyin(%a) bounds(%p)`:                       "bounds outside its variable",
		`%p = acc.bounds extent(%c2 : index) stride(%c2 : index) %d = copyin(%a) bounds(%p)`:                           "with a stride of 2",
		`scf.for %i = %c0 to %n step %c1 { ` + enter + `}`:                                                             "'scf.for' is not supported around an 'acc.enter_data'",
		`%d = copyin(%a) copyout(%d, %b)`:                                                                              "must copy to the variable",
		`%p = acc.private varPtr(%a : !v) recipe(@own) -> !v acc.serial private(%p : !v) { acc.yield }`:                "to a region of @own",
		`%p = acc.private varPtr(%s : !s) recipe(@sum) -> !s acc.serial private(%p : !s) { acc.yield }`:                "the name of an acc.private.recipe",
		`%p = acc.private varPtr(%s : !s) recipe(@own) -> !s memref.store %one, %p[] : !s`:                             "outside the constructs that list it",
		`acc.parallel dataOperands(%a : !v) { acc.yield }`:                                                             "needs the results of data clauses",
		`%d = acc.attach varPtr(%a : !v) -> !v`:                                                                        "unsupported op 'acc.attach'",
		`acc.loop control(%i : index) = (%c0 : index) to (%c4, %c4 : index, index) step (%c1 : index) { } independent`: "for each index",
	} {
		_, err := e2e.Compile(t, program(body), compiler.Options{})
		var fault *ir.Error
		if assert.ErrorAs(t, err, &fault, body) {
			assert.ErrorContains(t, err, want)
		}
	}
}

func TestAbsenceAtRunTime(t *testing.T) {
	device := devices.Soft(t, soft.Options{})
	p, err := e2e.Compile(t, program(`scf.if %no { `+enter+`} %p = present(%a) acc.serial data(%p) { acc.yield }`), compiler.Options{Target: device.Target()})
	require.NoError(t, err)
	exe, err := device.Load(p)
	require.NoError(t, err)
	defer exe.Close()
	var args []*array.Array
	for _, input := range inputs {
		a, err := array.Parse(input, 0)
		require.NoError(t, err)
		args = append(args, a)
	}
	_, err = exe.Call(t.Context(), args...)
	assert.ErrorContains(t, err, "'acc.present' needs its variable to be present")
}

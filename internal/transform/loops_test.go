package transform_test

import (
	"fmt"
	"strings"
	"testing"
)

// counting has two loops whose result depends on the order of their trips. LO, HI and STEP are those of the outer one.
const counting = `func.func @main(%m: memref<64x5xi32>, %lo: index, %hi: index) -> i32 {
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c2 = arith.constant 2 : index
%c3 = arith.constant 3 : index
%c5 = arith.constant 5 : index
%c23 = arith.constant 23 : index
%k = arith.constant 3 : i32
%r = scf.for %i = LO to HI step STEP iter_args(%a = %k) -> i32 {
  %s = scf.for %j = %c1 to %c5 step %c2 iter_args(%b = START) -> i32 {
    %x = memref.load %m[%i, %j] : memref<64x5xi32>
    %y = arith.muli %b, %k : i32
    %z = arith.addi %x, %y : i32
    scf.yield %z : i32
  }
  TAIL
} {outer}
return %r : i32
}`

const affineCounting = `func.func @main(%m: memref<64x5xi32>, %lo: index, %hi: index) -> i32 {
%k = arith.constant 3 : i32
%r = affine.for %i = LO to HI step 3 iter_args(%a = %k) -> i32 {
  %s = affine.for %j = 1 to 5 step 2 iter_args(%b = START) -> i32 {
    %x = affine.load %m[%i, %j] : memref<64x5xi32>
    %y = arith.muli %b, %k : i32
    %z = arith.addi %x, %y : i32
    affine.yield %z : i32
  }
  TAIL
} {outer}
return %r : i32
}`

const outer = "%l = transform.structured.match attributes {outer} in %root $1\n"

func TestCountedLoops(t *testing.T) {
	var cases []rewriting
	inputs := []string{"64x5xi32 i64=2 i64=40", "64x5xi32 i64=9 i64=3", "64x5xi32 i64=1 i64=2", "64x5xi32 i64=0 i64=24", "64x5xi32 i64=4 i64=4"}
	for _, kind := range []struct{ loop, payload, lo, hi string }{
		{"scf.for", counting, "%c1", "%c23"}, {"scf.for", counting, "%lo", "%hi"}, {"affine.for", affineCounting, "1", "23"}, {"affine.for", affineCounting, "%lo", "%hi"},
	} {
		dialect, _, _ := strings.Cut(kind.loop, ".")
		with := func(start, tail string) string {
			return strings.NewReplacer("LO", kind.lo, "HI", kind.hi, "STEP", "%c3", "START", start, "TAIL", tail+"\n"+dialect+".yield %t : i32").Replace(kind.payload)
		}
		perfect := strings.ReplaceAll(with("%a", ""), "yield %t", "yield %s")
		separate := with("%k", "%u = arith.muli %a, %k : i32\n%t = arith.addi %u, %s : i32")
		add := func(name, payload, steps string, static, dynamic int) {
			if kind.lo == "%lo" {
				static = dynamic
			}
			cases = append(cases, rewriting{fmt.Sprint(name, " ", kind.loop, " ", kind.lo), payload, outer + steps, inputs, map[string]int{kind.loop: static}})
		}
		add("unroll", perfect, "transform.loop.unroll %l {factor = 3} : !op", 6, 6)
		add("unroll wholly", perfect, "transform.loop.unroll %l {factor = 9} : !op", 8, 12)
		add("jam", separate, "transform.loop.unroll_and_jam %l {factor = 4} : !op", 2, 4)
		add("outline", perfect, `%g, %c = transform.loop.outline %l {func_name = "main"} $2`, 2, 2)
		if dialect == "scf" || kind.lo == "1" {
			add("coalesce", perfect, "%n = transform.loop.coalesce %l $1", 1, 1)
		}
		if typed := `%t = transform.cast %l : !op to !transform.op<"scf.for">` + "\n"; dialect == "scf" {
			add("peel", perfect, typed+`%p:2 = transform.loop.peel %t : (!transform.op<"scf.for">) -> (!op, !op)`, 4, 4)
			add("peel front", perfect, typed+`%p:2 = transform.loop.peel %t {peel_front = true} : (!transform.op<"scf.for">) -> (!op, !op)`, 4, 4)
		}
	}
	checkRewritings(t, cases)
}

const rows = `func.func @main(%a: memref<9x4xf32>, %b: memref<9x4xf32>) {
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c9 = arith.constant 9 : index
%zero = arith.constant 0.0 : f32
%start = arith.constant dense<1.0> : vector<4xf32>
%r = scf.for %i = %c1 to %c9 step %c1 iter_args(%sum = %start) -> vector<4xf32> {
  %above = arith.subi %i, %c1 : index
  %x = vector.transfer_read %a[%i, %c0], %zero : memref<9x4xf32>, vector<4xf32>
  %y = vector.transfer_read %b[%above, %c0], %zero : memref<9x4xf32>, vector<4xf32>
  %z = vector.fma %x, %y, %sum : vector<4xf32>
  vector.transfer_write %z, %b[%i, %c0] : vector<4xf32>, memref<9x4xf32>
  scf.yield %z : vector<4xf32>
}
return
}`

const twoForalls = `func.func @main(%a: tensor<8xf32>, %b: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
%x = scf.forall (%i) = (2) to (8) step (2) shared_outs(%o = %a) -> tensor<8xf32> {
  %s = tensor.extract_slice %b[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
  scf.forall.in_parallel { tensor.parallel_insert_slice %s into %o[%i] [2] [1] : tensor<2xf32> into tensor<8xf32> }
}
%y = scf.forall (%i) = (2) to (8) step (2) shared_outs(%o = %b) -> tensor<8xf32> {
  %s = tensor.extract_slice %a[%i] [1] [1] : tensor<8xf32> to tensor<1xf32>
  scf.forall.in_parallel { tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xf32> into tensor<8xf32> }
}
return %x, %y : tensor<8xf32>, tensor<8xf32>
}`

// accumulating adds the rows of %a into part of %t, through a slice and then through a vector with a mask.
const accumulating = `func.func @main(%a: tensor<5x4xf32>, %t: tensor<9xf32>, %n: index) -> tensor<9xf32> {
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c5 = arith.constant 5 : index
%r = scf.for %i = %c0 to %c5 step %c1 iter_args(%u = %t) -> tensor<9xf32> {
  %pad = arith.constant 2.0 : f32
  %mask = vector.create_mask %n : vector<4xi1>
  %s = tensor.extract_slice %u[2] [4] [1] : tensor<9xf32> to tensor<4xf32>
  %v = vector.transfer_read %s[%c0], %pad, %mask {in_bounds = [true]} : tensor<4xf32>, vector<4xf32>
  %x = vector.transfer_read %a[%i, %c0], %pad : tensor<5x4xf32>, vector<4xf32>
  %turned = vector.shuffle %v, %v [3, 0, 1, 2] : vector<4xf32>, vector<4xf32>
  %y = arith.addf %turned, %x : vector<4xf32>
  %w = vector.transfer_write %y, %s[%c0], %mask {in_bounds = [true]} : vector<4xf32>, tensor<4xf32>
  %next = tensor.insert_slice %w into %u[2] [4] [1] : tensor<4xf32> into tensor<9xf32>
  scf.yield %next : tensor<9xf32>
}
return %r : tensor<9xf32>
}`

// tiles copies %a to %b in ragged tiles, through a temporary.
const tiles = `func.func @main(%a: memref<10xf32>, %b: memref<10xf32>) {
%c0 = arith.constant 0 : index
%c4 = arith.constant 4 : index
%c10 = arith.constant 10 : index
scf.for %i = %c0 to %c10 step %c4 {
  %n = affine.min affine_map<(i) -> (4, 10 - i)>(%i)
  %x = memref.subview %a[%i] [%n] [1] : memref<10xf32> to memref<?xf32, strided<[1], offset: ?>>
  %y = memref.subview %b[%i] [%n] [1] : memref<10xf32> to memref<?xf32, strided<[1], offset: ?>>
  %t = memref.alloca(%n) : memref<?xf32>
  linalg.copy ins(%x : memref<?xf32, strided<[1], offset: ?>>) outs(%t : memref<?xf32>)
  linalg.negf ins(%t : memref<?xf32>) outs(%y : memref<?xf32, strided<[1], offset: ?>>)
}
return
}`

func TestOtherLoopsAndBuffers(t *testing.T) {
	const loop = `%l = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !transform.op<"scf.for">` + "\n"
	const pair = "%l = find(\"scf.forall\")\n%x, %y = transform.split_handle %l $2\n"
	const bufferize = "%g = transform.bufferization.one_shot_bufferize %f $1\n"
	floats, eights, tens := []string{"9x4xf32 9x4xf32"}, []string{"8xf32 8xf32"}, []string{"10xf32 10xf32"}
	checkRewritings(t, []rewriting{
		{"pipeline", rows, loop + `%p = transform.loop.pipeline %l {read_latency = 3} : (!transform.op<"scf.for">) -> !op`, floats,
			map[string]int{"transfer_read %arg0": 4, "transfer_read %arg1": 4, "scf.for": 1}},
		{"pipeline wholly", rows, loop + `%p = transform.loop.pipeline %l : (!transform.op<"scf.for">) -> !op`, floats, nil},
		{"fuse forward", twoForalls, pair + "%z = transform.loop.fuse_sibling %x into %y : (!op, !op) -> !op", eights, map[string]int{"scf.forall (": 1}},
		{"fuse backward", twoForalls, pair + "%z = transform.loop.fuse_sibling %y into %x : (!op, !op) -> !op", eights, map[string]int{"scf.forall (": 1}},
		{"foralls on buffers", twoForalls, bufferize + pair + "%u = transform.loop.forall_to_for %x $1\n%v = transform.loop.forall_to_parallel %y $1", eights,
			map[string]int{"scf.forall": 0, "scf.for ": 1, "scf.parallel": 1, "linalg.": 0}},
		{"parallel to for", twoForalls, bufferize + pair + "%v = transform.loop.forall_to_parallel %y $1\n%u = transform.loop.parallel_for_to_nested_fors %v $1",
			eights, map[string]int{"scf.for ": 1, "scf.parallel": 0}},
		{"subsets", accumulating, "%l = find(\"scf.for\")\ntransform.apply_licm to %l : !op\ntransform.loop.hoist_loop_invariant_subsets %l : !op\n" +
			patterns("canonicalization"), []string{"5x4xf32 9xf32 i64=4", "5x4xf32 9xf32 i64=2"}, map[string]int{"-> (vector<4xf32>)": 1}},
		{"bufferized transfers", accumulating, bufferize, []string{"5x4xf32 9xf32 i64=3"}, map[string]int{"iter_args": 0, "vector.transfer_write": 1}},
		{"peeling makes sizes static", tiles, loop + `%p:2 = transform.loop.peel %l : (!transform.op<"scf.for">) -> (!op, !op)` + "\n" +
			patterns("canonicalization"), tens, map[string]int{"memref<?": 0, "scf.for ": 1}},
		{"one buffer for all trips", tiles, "%a = find(\"memref.alloca\")\n%b = transform.memref.make_loop_independent %a {num_loops = 1} $1\n" +
			"transform.bufferization.buffer_loop_hoisting %f : !op", tens, map[string]int{"\n    %3 = memref.alloca() : memref<4xf32>": 1}},
		{"addresses", rows, patterns("memref.extract_address_computations"), floats, map[string]int{"memref.subview": 3}},
		{"addresses and back", strings.ReplaceAll(rows, " : memref<9x4xf32>, vector", " {in_bounds = [true]} : memref<9x4xf32>, vector"),
			patterns("memref.extract_address_computations") + patterns("memref.fold_memref_alias_ops"), floats, map[string]int{"memref.subview": 1}},
		{"dead buffers", `func.func @main(%a: memref<4xf32>) {
			%c0 = arith.constant 0 : index
			%zero = arith.constant 0.0 : f32
			%v = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : vector<4xf32>
			%t = memref.alloc() : memref<4xf32>
			vector.transfer_write %v, %t[%c0] {in_bounds = [true]} : vector<4xf32>, memref<4xf32>
			%w = vector.transfer_read %t[%c0], %zero : memref<4xf32>, vector<4xf32>
			vector.transfer_write %w, %a[%c0] : vector<4xf32>, memref<4xf32>
			return }`, "transform.memref.erase_dead_alloc_and_stores %f : (!op) -> ()", []string{"4xf32"}, map[string]int{"memref.alloc": 0}},
		{"empty tensors", `func.func @main(%a: tensor<3xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
			%e = tensor.empty() : tensor<3xf32>
			%x = linalg.negf ins(%a : tensor<3xf32>) outs(%e : tensor<3xf32>) -> tensor<3xf32>
			%y = linalg.negf ins(%a : tensor<3xf32>) outs(%e : tensor<3xf32>) -> tensor<3xf32>
			%u = tensor.insert_slice %x into %b[1] [3] [1] : tensor<3xf32> into tensor<8xf32>
			%v = tensor.insert_slice %y into %u[5] [3] [1] : tensor<3xf32> into tensor<8xf32>
			return %v : tensor<8xf32> }`, "transform.apply_cse to %f : !op\ntransform.bufferization.eliminate_empty_tensors %f : !op\ntransform.apply_dce to %f : !op",
			[]string{"3xf32 8xf32"}, map[string]int{"tensor.empty": 0, "linalg.negf": 1}},
		{"signatures", `module {
			func.func private @f(%x: f32, %y: f32, %z: f32) -> (f32, f32) {
			  %d = arith.subf %x, %y : f32
			  return %d, %z : f32, f32 }
			func.func @main(%a: f32, %b: f32) -> (f32, f32) {
			  %r:2 = call @f(%a, %b, %a) : (f32, f32, f32) -> (f32, f32)
			  return %r#0, %r#1 : f32, f32 }
			}`, "%m = transform.get_parent_op %f {deduplicate} $1\n" +
			"%n:2 = transform.func.replace_func_signature @f args_interchange = [1, 2, 0] results_interchange = [1, 0] at %m {adjust_func_calls} $2\n" +
			"%o:2 = transform.func.deduplicate_func_args @f at %n#0 $2", []string{"f32=1 f32=5"}, map[string]int{"call @f(%arg1, %arg0)": 1}},
	})
}

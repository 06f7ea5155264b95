// Long loops of both kinds on both sides of a condition, with a private array and values of several types.
// args: 5xi32=1,2,3,4,6 i64=260
// args: 5xi32=1,2,3,4,6 i64=3
func.func @main(%a: memref<5xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c20 = arith.constant 20 : index
  %c150 = arith.constant 150 : index
  %k1 = arith.constant 1 : i32
  %k31 = arith.constant 31 : i32
  scf.parallel (%i) = (%c0) to (%c5) step (%c1) {
    %own = memref.alloca() : memref<20xi32>
    %x = memref.load %a[%i] : memref<5xi32>
    scf.for %j = %c0 to %c20 step %c1 {
      memref.store %x, %own[%j] : memref<20xi32>
    }
    %odd = arith.trunci %x : i32 to i1
    %wide = arith.extsi %x : i32 to i64
    %r = scf.if %odd -> i32 {
      %outer:2 = scf.for %j = %c0 to %n step %c1 iter_args(%p = %x, %q = %k1) -> (i32, i32) {
        %slot = arith.remui %j, %c20 : index
        %old = memref.load %own[%slot] : memref<20xi32>
        %inner = scf.for %k = %i to %n step %c1 iter_args(%s = %p) -> i32 {
          %m = arith.muli %s, %k31 : i32
          %t = arith.addi %m, %old : i32
          scf.yield %t : i32
        }
        memref.store %inner, %own[%slot] : memref<20xi32>
        scf.yield %q, %inner : i32, i32
      }
      %both = arith.subi %outer#0, %outer#1 : i32
      scf.yield %both : i32
    } else {
      %count = arith.muli %n, %c150 : index
      %w:2 = scf.while (%left = %count, %s = %wide) : (index, i64) -> (i64, index) {
        %more = arith.cmpi sgt, %left, %i : index
        %t = arith.addi %s, %wide : i64
        scf.condition(%more) %t, %left : i64, index
      } do {
      ^bb0(%s: i64, %left: index):
        %less = arith.subi %left, %c1 : index
        %t = arith.muli %s, %s : i64
        %thirteen = arith.constant 13 : i64
        %u = arith.shrui %t, %thirteen : i64
        %v = arith.addi %u, %s : i64
        scf.yield %less, %v : index, i64
      }
      %low = arith.trunci %w#0 : i64 to i32
      scf.yield %low : i32
    }
    %y = arith.addi %r, %x : i32
    memref.store %y, %a[%i] : memref<5xi32>
  }
  return
}

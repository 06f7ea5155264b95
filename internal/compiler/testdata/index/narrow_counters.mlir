// Counters of narrow types whose last step would wrap, signed and unsigned, and long enough to pass a loop budget.
// call: 2x5xi32=0 2xi32=-2147483648,2147483000
// call: 2x5xi32=0 2xi32=100,-1
func.func @main(%out: memref<2x5xi32>, %x: memref<2xi32>) {
  %z = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  affine.parallel (%r) = (0) to (2) {
    %v = affine.load %x[%r] : memref<2xi32>
    %lo8 = arith.trunci %v : i32 to i8
    %hi8 = arith.constant 127 : i8
    %top8 = arith.constant -1 : i8
    %step8 = arith.constant 50 : i8
    %a = scf.for %i = %lo8 to %hi8 step %step8 iter_args(%t = %z) -> i32 : i8 {
      %u = arith.addi %t, %one : i32
      scf.yield %u : i32
    }
    %b = scf.for unsigned %i = %lo8 to %top8 step %step8 iter_args(%t = %z) -> i32 : i8 {
      %w = arith.extui %i : i8 to i32
      %u = arith.addi %t, %w : i32
      scf.yield %u : i32
    }
    %hi = arith.constant 2147483647 : i32
    %step = arith.constant 60000 : i32
    %c = scf.for %i = %v to %hi step %step iter_args(%t = %z) -> i32 : i32 {
      %u = arith.xori %t, %i : i32
      scf.yield %u : i32
    }
    %top = arith.constant -1 : i32
    %far = arith.constant 1000000000 : i32
    %d = scf.for unsigned %i = %v to %top step %far iter_args(%t = %z) -> i32 : i32 {
      %u = arith.addi %t, %one : i32
      scf.yield %u : i32
    }
    %lo = arith.index_cast %v : i32 to index
    %end = arith.constant -2 : index
    %stride = arith.constant 4611686018427387904 : index
    %e = scf.for unsigned %i = %lo to %end step %stride iter_args(%t = %z) -> i32 {
      %u = arith.addi %t, %one : i32
      scf.yield %u : i32
    }
    affine.store %a, %out[%r, 0] : memref<2x5xi32>
    affine.store %b, %out[%r, 1] : memref<2x5xi32>
    affine.store %c, %out[%r, 2] : memref<2x5xi32>
    affine.store %d, %out[%r, 3] : memref<2x5xi32>
    affine.store %e, %out[%r, 4] : memref<2x5xi32>
  }
  return
}

// One invocation stops inside the inner loop. The unused lanes of its subgroup must not start afresh when it resumes.
func.func @main(%x: memref<7xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %many = arith.constant 70000 : index
  %zero = arith.constant 0 : i32
  %total = scf.for %i = %c0 to %c3 step %c1 iter_args(%outer = %zero) -> i32 {
    %row = scf.for %j = %c0 to %many step %c1 iter_args(%sum = %outer) -> i32 {
      %at = arith.remui %j, %c7 : index
      %v = memref.load %x[%at] : memref<7xi32>
      %next = arith.addi %sum, %v : i32
      scf.yield %next : i32
    }
    scf.yield %row : i32
  }
  return %total : i32
}

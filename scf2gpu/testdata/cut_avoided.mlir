// Invocations that part ways and then meet at a barrier cannot be resumed. Within the budget they run.
// args: 2xi32=5,65000
// want 0: 2xi32=10,130000
func.func @main(%a: memref<2xi32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %n = memref.load %a[%tx] : memref<2xi32>
    %sum = scf.for %i = %k0 to %n step %k1 iter_args(%s = %k0) -> i32 : i32 {
      %t = arith.addi %s, %k2 : i32
      scf.yield %t : i32
    }
    gpu.barrier
    memref.store %sum, %a[%tx] : memref<2xi32>
    gpu.terminator
  }
  return
}

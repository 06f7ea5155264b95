// The size of a workgroup is an argument, and too large for any device.
// args: 2x3x700xi32=0 i64=700
// want 0: 2x3x700xi32=1
func.func @main(%a: memref<2x3x?xi32>, %n: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c2, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c3, %sz = %c1) {
    %row = gpu.global_id y
    %group = arith.divui %row, %sy : index
    %one = arith.constant 1 : i32
    %old = memref.atomic_rmw addi %one, %a[%group, %ty, %tx] : (i32, memref<2x3x?xi32>) -> i32
    gpu.terminator
  }
  return
}

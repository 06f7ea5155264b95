// A hand-written kernel compares its ids with arguments, and strides over a range.
// call: 70xi64=0 i64=50 i64=0
// call: 70xi64=0 i64=4294967299 i64=4294967290
// call: 70xi64=0 i64=-4294967200 i64=0
// call: 70xi64=0 i64=2147483647 i64=2147483600
func.func @main(%out: memref<70xindex>, %n: index, %base: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %id = gpu.global_id x
    %all = arith.muli %gx, %sx : index
    %first = arith.addi %id, %base : index
    scf.for %i = %first to %n step %all {
      %k = arith.subi %i, %base : index
      memref.store %i, %out[%k] : memref<70xindex>
    }
    gpu.terminator
  }
  return
}

// A tile size of "no limit" gives one trip.
// call: 100xi32 i64=9223372036854775807
// call: 100xi32 i64=4294967297
// call: 100xi32 i64=7
func.func @main(%x: memref<?xi32>, %tile: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi32>
  scf.parallel (%t) = (%c0) to (%n) step (%tile) {
    %left = arith.subi %n, %t : index
    %len = arith.minsi %left, %tile : index
    scf.for %k = %c0 to %len step %c1 {
      %i = arith.addi %t, %k : index
      %v = memref.load %x[%i] : memref<?xi32>
      %w = arith.addi %v, %v : i32
      memref.store %w, %x[%i] : memref<?xi32>
    }
  }
  return
}

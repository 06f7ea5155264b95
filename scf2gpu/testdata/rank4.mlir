// Bounds and steps of all kinds, on more dimensions than a grid has.
// args: 5x6x7x41xf32 i64=-2 i64=3
// args: 5x1x7x9xf32 i64=4 i64=1
// args: 5x0x7x0xf32 i64=0 i64=1
// kernels: 1
// reads: 0
func.func @main(%a: memref<5x?x7x?xf32>, %lo: index, %step: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %f1 = arith.constant 1.0 : f32
  %n = memref.dim %a, %c1 : memref<5x?x7x?xf32>
  %m = memref.dim %a, %c3 : memref<5x?x7x?xf32>
  scf.parallel (%i, %j, %k, %l) = (%lo, %c0, %c1, %c0) to (%c3, %n, %c7, %m) step (%c1, %c1, %c2, %step) {
    %row = arith.addi %i, %c2 : index
    %x = memref.load %a[%row, %j, %k, %l] : memref<5x?x7x?xf32>
    %y = arith.addf %x, %f1 : f32
    memref.store %y, %a[%row, %j, %k, %l] : memref<5x?x7x?xf32>
  }
  return
}

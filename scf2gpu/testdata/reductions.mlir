// The first loop is split in two stages. The second cannot be reordered.
// args: 3000xi32
// args: 0xi32
// kernels: 2
// reads: 3
func.func @main(%a: memref<?xi32>) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k-5 = arith.constant -5 : i32
  %k7 = arith.constant 7 : i32
  %n = memref.dim %a, %c0 : memref<?xi32>
  %both:2 = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%k7, %k-5) -> (i32, i32) {
    %x = memref.load %a[%i] : memref<?xi32>
    scf.reduce(%x, %x : i32, i32) {
    ^bb0(%l: i32, %r: i32):
      %s = arith.addi %l, %r : i32
      scf.reduce.return %s : i32
    }, {
    ^bb0(%l: i32, %r: i32):
      %s = arith.maxsi %l, %r : i32
      scf.reduce.return %s : i32
    }
  }
  %hash = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%k7) -> i32 {
    %x = memref.load %a[%i] : memref<?xi32>
    scf.reduce(%x : i32) {
    ^bb0(%l: i32, %r: i32):
      %m = arith.muli %l, %k7 : i32
      %s = arith.addi %m, %r : i32
      scf.reduce.return %s : i32
    }
  }
  return %both#0, %both#1, %hash : i32, i32, i32
}

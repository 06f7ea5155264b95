// A few invocations of a large grid run long.
// args: 2x400xi32=1
func.func @main(%a: memref<2x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c390 = arith.constant 390 : index
  %c70000 = arith.constant 70000 : index
  %k3 = arith.constant 3 : i32
  %n = memref.dim %a, %c1 : memref<2x?xi32>
  scf.parallel (%i, %j) = (%c0, %c0) to (%c2, %n) step (%c1, %c1) {
    %x = memref.load %a[%i, %j] : memref<2x?xi32>
    %long = arith.cmpi eq, %j, %c390 : index
    %trips = arith.select %long, %c70000, %i : index
    %sum = scf.for %k = %c0 to %trips step %c1 iter_args(%s = %x) -> i32 {
      %t = arith.addi %s, %k3 : i32
      scf.yield %t : i32
    }
    memref.store %sum, %a[%i, %j] : memref<2x?xi32>
  }
  return
}

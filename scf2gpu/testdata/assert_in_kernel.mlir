// The assertion guards an access that would be far out of bounds.
// fails: bad index
// args: 3xi32=0,500000000,1
func.func @main(%a: memref<3xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %k3 = arith.constant 3 : i32
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    %x = memref.load %a[%i] : memref<3xi32>
    %ok = arith.cmpi ult, %x, %k3 : i32
    cf.assert %ok, "bad index"
    %j = arith.index_cast %x : i32 to index
    memref.store %x, %a[%j] : memref<3xi32>
  }
  return
}

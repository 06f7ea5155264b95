// A view of one row may have any stride, and a kernel may ask for it.
// call: 4x6xi64 i64=1000000000
// call: 4x6xi64 i64=2
func.func @main(%x: memref<4x6xi64>, %s: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %v = memref.subview %x[%i, 0] [1, 6] [%s, 1] : memref<4x6xi64> to memref<1x6xi64, strided<[?, 1], offset: ?>>
    %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %v
        : memref<1x6xi64, strided<[?, 1], offset: ?>> -> memref<i64>, index, index, index, index, index
    %stride = arith.index_cast %strides#0 : index to i64
    memref.store %stride, %v[%c0, %c1] : memref<1x6xi64, strided<[?, 1], offset: ?>>
  }
  return
}

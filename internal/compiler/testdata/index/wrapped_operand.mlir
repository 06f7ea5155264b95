// A product that has wrapped is no multiple of its factor, and large constants are divided without overflow.
// call: 4xi64=5,-3,4611686018427387905,-9223372036854775807 4x5xi64=0
func.func @main(%x: memref<4xindex>, %out: memref<4x5xindex>) {
  %c24 = arith.constant 24 : index
  %top = arith.constant 4611686018427387904 : index
  %c4 = arith.constant 4 : index
  affine.for %i = 0 to 4 {
    %v = affine.load %x[%i] : memref<4xindex>
    %p = arith.muli %v, %c24 : index
    %q = affine.apply affine_map<(d) -> (d floordiv 24)>(%p)
    %r = affine.apply affine_map<(d) -> (d mod 3)>(%p)
    %h = arith.muli %v, %top : index
    %z = arith.muli %h, %c4 : index
    %s = affine.apply affine_map<(d)[e] -> (d * e)>(%z)[%c4]
    %t = affine.apply affine_map<(d) -> ((d + 9223372036854775000) mod 9223372036854775001)>(%i)
    %u = affine.apply affine_map<(d) -> ((d - 9223372036854775807) floordiv 10)>(%i)
    affine.store %q, %out[%i, 0] : memref<4x5xindex>
    affine.store %r, %out[%i, 1] : memref<4x5xindex>
    affine.store %s, %out[%i, 2] : memref<4x5xindex>
    affine.store %t, %out[%i, 3] : memref<4x5xindex>
    affine.store %u, %out[%i, 4] : memref<4x5xindex>
  }
  return
}

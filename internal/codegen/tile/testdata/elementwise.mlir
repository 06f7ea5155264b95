// A transposed operand, a broadcast one, an index, a gather, and an assert that only points outside the space would fail.
func.func @main(%a: memref<$Nx$Mxf32>, %b: memref<$Nxf32>, %table: memref<$Mxf32>, %c: memref<$Mx$Nxf32>) {
  %c1 = arith.constant 1 : index
  %n = memref.dim %c, %c1 : memref<$Mx$Nxf32>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
                  iterator_types = ["parallel", "parallel"]} ins(%a, %b : memref<$Nx$Mxf32>, memref<$Nxf32>) outs(%c : memref<$Mx$Nxf32>) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %inside = arith.cmpi ult, %j, %n : index
    cf.assert %inside, "outside the space"
    %half = arith.shrui %i, %c1 : index
    %g = memref.load %table[%half] : memref<$Mxf32>
    %p = arith.mulf %x, %y : f32
    %q = arith.addf %p, %g : f32
    %r = arith.subf %q, %z : f32
    linalg.yield %r : f32
  }
  return
}

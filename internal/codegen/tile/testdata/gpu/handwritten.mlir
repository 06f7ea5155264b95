// c += a * transpose(b), by one subgroup of $N lanes. The host's fill is a second kernel in the module.
!a = !gpu.mma_matrix<$Mx$Mxf16, "AOp">
!b = !gpu.mma_matrix<$Mx$Mxf16, "BOp">
!c = !gpu.mma_matrix<$Mx$Mxf32, "COp">
func.func @main(%a: memref<$Mx$Kxf16>, %b: memref<$Mx$Kxf16>, %c: memref<$Mx$Mxf32>, %h: memref<$Mx$Mxf16>) {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %step = arith.constant $M : index
  %depth = arith.constant $K : index
  %lanes = arith.constant $N : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %1, %gy = %1, %gz = %1) threads(%tx, %ty, %tz) in (%sx = %lanes, %sy = %1, %sz = %1) {
    %zero = arith.constant 0.0 : f32
    %init = gpu.subgroup_mma_constant_matrix %zero : !c
    %sum = scf.for %k = %0 to %depth step %step iter_args(%acc = %init) -> !c {
      %x = gpu.subgroup_mma_load_matrix %a[%0, %k] {leadDimension = $K : index} : memref<$Mx$Kxf16> -> !a
      %y = gpu.subgroup_mma_load_matrix %b[%0, %k] {leadDimension = $K : index, transpose} : memref<$Mx$Kxf16> -> !b
      %next = gpu.subgroup_mma_compute %x, %y, %acc : !a, !b -> !c
      scf.yield %next : !c
    }
    %old = gpu.subgroup_mma_load_matrix %c[%0, %0] {leadDimension = $M : index} : memref<$Mx$Mxf32> -> !c
    %new = gpu.subgroup_mma_elementwise addf %old, %sum : (!c, !c) -> !c
    gpu.subgroup_mma_store_matrix %new, %c[%0, %0] {leadDimension = $M : index} : !c, memref<$Mx$Mxf32>
    %half = arith.constant 1.5 : f16
    %halves = gpu.subgroup_mma_constant_matrix %half : !gpu.mma_matrix<$Mx$Mxf16, "COp">
    gpu.subgroup_mma_store_matrix %halves, %h[%0, %0] {leadDimension = $M : index} : !gpu.mma_matrix<$Mx$Mxf16, "COp">, memref<$Mx$Mxf16>
    gpu.terminator
  }
  %two = arith.constant 2.0 : f16
  linalg.fill ins(%two : f16) outs(%a : memref<$Mx$Kxf16>)
  return
}

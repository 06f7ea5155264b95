func.func @main(%x: memref<?x64xELEM>, %z: memref<?xELEM>) -> (ELEM, ELEM, ELEM) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c64 = arith.constant 64 : index
  %out = memref.alloc() : memref<3x64xELEM>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %v = memref.load %x[%c0, %i] : memref<?x64xELEM>
    %a = gpu.all_reduce add %v uniform {} : (ELEM) -> ELEM
    %b = gpu.all_reduce %v uniform {
    ^bb0(%p: ELEM, %q: ELEM):
      %sum = arith.addf %p, %q : ELEM
      gpu.yield %sum : ELEM
    } : (ELEM) -> ELEM
    %c = gpu.subgroup_reduce add %v cluster(size = 4) : (ELEM) -> ELEM
    memref.store %a, %out[%c0, %i] : memref<3x64xELEM>
    memref.store %b, %out[%c1, %i] : memref<3x64xELEM>
    memref.store %c, %out[%c2, %i] : memref<3x64xELEM>
    gpu.terminator
  }
  %a = memref.load %out[%c0, %c0] : memref<3x64xELEM>
  %b = memref.load %out[%c1, %c0] : memref<3x64xELEM>
  %c = memref.load %out[%c2, %c0] : memref<3x64xELEM>
  return %a, %b, %c : ELEM, ELEM, ELEM
}

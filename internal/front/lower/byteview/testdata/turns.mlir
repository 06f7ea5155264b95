// Workgroup memory in stages that an offset picks, and that is then seen as another type.
!bytes = memref<?xi8, #gpu.address_space<workgroup>>
func.func @main(%x: memref<4x8xf32>, %bits: memref<8xi16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %size = arith.constant 64 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) dynamic_shared_memory_size %size {
    %bytes = gpu.dynamic_shared_memory : !bytes
    %other = arith.xori %tx, %c1 : index
    scf.for %i = %c0 to %c4 step %c1 {
      %at = affine.apply affine_map<(i) -> (i mod 2 * 32)>(%i)
      %stage = memref.view %bytes[%at][] : !bytes to memref<8xf32, #gpu.address_space<workgroup>>
      %v = vector.load %x[%i, %tx] : memref<4x8xf32>, vector<1xf32>
      vector.store %v, %stage[%tx] : memref<8xf32, #gpu.address_space<workgroup>>, vector<1xf32>
      gpu.barrier
      %w = memref.load %stage[%other] : memref<8xf32, #gpu.address_space<workgroup>>
      memref.store %w, %x[%i, %tx] : memref<4x8xf32>
    }
    %shorts = memref.view %bytes[%c8][] : !bytes to memref<8xi16, #gpu.address_space<workgroup>>
    %s = memref.load %shorts[%tx] : memref<8xi16, #gpu.address_space<workgroup>>
    memref.store %s, %bits[%tx] : memref<8xi16>
    gpu.terminator
  }
  return
}

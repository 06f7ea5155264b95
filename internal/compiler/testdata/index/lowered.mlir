// Ops whose lowering compares or divides an index: a switch, a mask, a transfer and a delinearization.
// call: 3xi64=4294967297,1,-4294967294 3x4xi64=0 4xi64=1,2,3,4
func.func @main(%x: memref<3xindex>, %out: memref<3x4xindex>, %data: memref<4xindex>) {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  affine.parallel (%r) = (0) to (3) {
    %v = affine.load %x[%r] : memref<3xindex>
    %case = scf.index_switch %v -> index
    case 1 { scf.yield %c9 : index }
    case 4294967297 { scf.yield %v : index }
    default { scf.yield %c0 : index }
    %mask = vector.create_mask %v : vector<4xi1>
    %steps = vector.step : vector<4xindex>
    %all = vector.broadcast %v : index to vector<4xindex>
    %picked = arith.select %mask, %all, %steps : vector<4xi1>, vector<4xindex>
    %sum = vector.reduction <add>, %picked : vector<4xindex> into index
    %far = arith.maxsi %v, %c0 : index
    %read = vector.transfer_read %data[%far], %c9 : memref<4xindex>, vector<4xindex>
    %most = vector.reduction <add>, %read : vector<4xindex> into index
    %at:3 = affine.delinearize_index %far into (3, 100000, 70001) : index, index, index
    %mixed = affine.linearize_index [%at#2, %at#1] by (70001, 3000000000) : index
    affine.store %case, %out[%r, 0] : memref<3x4xindex>
    affine.store %sum, %out[%r, 1] : memref<3x4xindex>
    affine.store %most, %out[%r, 2] : memref<3x4xindex>
    affine.store %mixed, %out[%r, 3] : memref<3x4xindex>
  }
  return
}

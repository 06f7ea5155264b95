func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %f = arith.constant -7.0 : f32
  %v = arith.constant dense<[1.0, -2.0, 3.5, 4.0]> : vector<4xf32>
  %w = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [5.0, -6.0, 7.0, 8.0], [9.0, 10.0, 11.0, -12.0]]> : vector<3x4xf32>
  %u = arith.constant dense<[2.0, 0.5, -1.0]> : vector<3xf32>
  %x = arith.constant dense<[3, 0, 258, -1]> : vector<4xi32>
  %k = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %r0 = vector.reduction <add>, %v, %f : vector<4xf32> into f32
  vector.print %r0 : f32
  %r1 = vector.reduction <mul>, %v : vector<4xf32> into f32
  vector.print %r1 : f32
  %r2 = vector.reduction <maxnumf>, %v : vector<4xf32> into f32
  vector.print %r2 : f32
  %r3 = vector.reduction <minui>, %x : vector<4xi32> into i32
  vector.print %r3 : i32
  %r4 = vector.reduction <minsi>, %x : vector<4xi32> into i32
  vector.print %r4 : i32
  %r5 = vector.reduction <xor>, %x : vector<4xi32> into i32
  vector.print %r5 : i32
  %r6 = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  vector.print %r6 : f32
  %r7 = vector.multi_reduction <add>, %w, %v [0] : vector<3x4xf32> to vector<4xf32>
  vector.print %r7 : vector<4xf32>
  %r8 = vector.multi_reduction <maximumf>, %w, %u [1] : vector<3x4xf32> to vector<3xf32>
  vector.print %r8 : vector<3xf32>
  %r9 = vector.multi_reduction <add>, %w, %f [0, 1] : vector<3x4xf32> to f32
  vector.print %r9 : f32
  %r10 = vector.outerproduct %u, %v : vector<3xf32>, vector<4xf32>
  vector.print %r10 : vector<3x4xf32>
  %r11 = vector.outerproduct %u, %v, %w : vector<3xf32>, vector<4xf32>
  vector.print %r11 : vector<3x4xf32>
  %r12 = vector.outerproduct %v, %f, %v : vector<4xf32>, f32
  vector.print %r12 : vector<4xf32>
  %r13 = vector.contract {indexing_maps = [affine_map<(i, k) -> (k, i)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %w, %u, %v : vector<3x4xf32>, vector<3xf32> into vector<4xf32>
  vector.print %r13 : vector<4xf32>
  return
}

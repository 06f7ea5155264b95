func.func @main() {
  %v = arith.constant dense<[1.0, -2.0, 3.5, 4.0]> : vector<4xf32>
  %w = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [5.0, -6.0, 7.0, 8.0], [9.0, 10.0, 11.0, -12.0]]> : vector<3x4xf32>
  %u = arith.constant dense<[2.0, 0.5, -1.0]> : vector<3xf32>
  %sums:2 = vector.scan <add>, %w, %u {inclusive = true, reduction_dim = 1} : vector<3x4xf32>, vector<3xf32>
  %before:2 = vector.scan <mul>, %w, %v {inclusive = false, reduction_dim = 0} : vector<3x4xf32>, vector<4xf32>
  vector.print %sums#0 : vector<3x4xf32>
  vector.print %sums#1 : vector<3xf32>
  vector.print %before#0 : vector<3x4xf32>
  vector.print %before#1 : vector<4xf32>
  %bytes = arith.constant dense<[100, -100, 2]> : vector<3xi8>
  %one = arith.constant 1 : i32
  %dot = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %bytes, %bytes, %one : vector<3xi8>, vector<3xi8> into i32
  vector.print %dot : i32
  return
}

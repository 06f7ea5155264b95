// The guard of the padding compares a widened index, which Mesa 22 gets wrong.
func.func @main(%x: tensor<30x250xi32>) -> tensor<?x?x16x32xi32> {
  %pad = arith.constant 42 : i32
  %rows = arith.constant 1 : index
  %cols = arith.constant 16 : index
  %d = tensor.cast %x : tensor<30x250xi32> to tensor<?x?xi32>
  %e = tensor.empty(%rows, %cols) : tensor<?x?x16x32xi32>
  %p = linalg.pack %d padding_value(%pad : i32) inner_dims_pos = [1, 0] inner_tiles = [16, 32] into %e : tensor<?x?xi32> -> tensor<?x?x16x32xi32>
  return %p : tensor<?x?x16x32xi32>
}

// Padding reads nothing of an array that is empty.
// inputs: 3x5xf32
// inputs: 0x5xf32
// inputs: 4x0xf32
func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %one = arith.constant 1.0 : f32
  %y = tensor.pad %x low[1, 2] high[3, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %one : f32
  } : tensor<?x?xf32> to tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

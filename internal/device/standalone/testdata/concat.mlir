// An empty piece is not read. In GLSL, a buffer cannot be called main.
// inputs: 3x5xf32 3x70xf32
// inputs: 2x0xf32 2x3xf32
// inputs: 2x3xf32 2x0xf32
func.func @main(%main: tensor<?x?xf32>, %y: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %powers = math.exp %y : tensor<?x?xf32>
  %all = tensor.concat dim(1) %main, %powers, %main : (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %all : tensor<?x?xf32>
}

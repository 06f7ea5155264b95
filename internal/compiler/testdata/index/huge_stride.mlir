// A stride of "no limit" selects the first element.
// call: 100xi32 i64=9223372036854775807
// call: 100xi32 i64=4294967297
// call: 100xi32 i64=7
func.func @main(%x: tensor<?xi32>, %s: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xi32>
  %k = arith.ceildivsi %n, %s : index
  %v = tensor.extract_slice %x[0] [%k] [%s] : tensor<?xi32> to tensor<?xi32>
  %r = arith.addi %v, %v : tensor<?xi32>
  return %r : tensor<?xi32>
}

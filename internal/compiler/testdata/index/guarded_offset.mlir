// A window that lies far outside its buffer reads none of it.
// call: 64xf32 64xi8 i64=4294967300
// call: 64xf32 64xi8 i64=-4294967296
// call: 64xf32 64xi8 i64=12
func.func @main(%x: tensor<?xf32>, %y: tensor<64xi8>, %off: index) -> (tensor<64xf32>, tensor<64xi8>) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %a = tensor.generate {
  ^bb0(%i: index):
    %at = arith.addi %i, %off : index
    %inside = arith.cmpi ult, %at, %n : index
    %v = scf.if %inside -> f32 {
      %e = tensor.extract %x[%at] : tensor<?xf32>
      scf.yield %e : f32
    } else {
      %zero = arith.constant 0.0 : f32
      scf.yield %zero : f32
    }
    tensor.yield %v : f32
  } : tensor<64xf32>
  %b = tensor.generate {
  ^bb0(%i: index):
    %inside = arith.cmpi ult, %off, %c64 : index
    %v = scf.if %inside -> i8 {
      %e = tensor.extract %y[%off] : tensor<64xi8>
      scf.yield %e : i8
    } else {
      %k = arith.index_cast %i : index to i8
      scf.yield %k : i8
    }
    tensor.yield %v : i8
  } : tensor<64xi8>
  return %a, %b : tensor<64xf32>, tensor<64xi8>
}

// Scalars of each width, used and not, and a size that is computed from one.
// inputs: i8=-3 i64=5000000000 i1=1 f16=1.5 i64=3 i64=0 11xf32 2xi8
func.func @main(%small: i8, %wide: i64, %flag: i1, %half: f16, %n: index, %idle: i64, %x: tensor<?xf32>, %unused: tensor<2xi8>) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %count = arith.shli %c1, %n : index
  %a = arith.sitofp %small : i8 to f32
  %b = arith.sitofp %wide : i64 to f32
  %c = arith.extf %half : f16 to f32
  %root = math.rsqrt %b : f32
  %d = arith.select %flag, %c, %a : f32
  %part = tensor.extract_slice %x[1] [%count] [1] : tensor<?xf32> to tensor<?xf32>
  %empty = tensor.empty(%count) : tensor<?xf32>
  %y = linalg.map ins(%part : tensor<?xf32>) outs(%empty : tensor<?xf32>) (%v: f32, %out: f32) {
    %p = arith.mulf %v, %a : f32
    %q = arith.divf %d, %root : f32
    %r = arith.mulf %p, %q : f32
    linalg.yield %r : f32
  }
  return %y : tensor<?xf32>
}

!row = tensor<?x4xf32>
#shift = affine_map<(i, j)[s] -> (i * 2 + s - 1, j floordiv 4, (i + j) mod 3, -i ceildiv 2)>
module @"two words" attributes {
  t.numbers = [0, -9223372036854775808, 255 : i8, 18446744073709551615 : ui64, -3 : si4, 7 : index, true, 1 : i1],
  t.floats = [1.5, -0.0 : f32, 0.1 : f16, 3.14159 : bf16, 0x7FC00000 : f32, 0xFC00 : f16, 1.0e-45 : f32, 1.7976931348623157e308, 0.333333343 : f32],
  t.text = "a\"b\\c\n\t\00\C3\A9", "t.odd name" = unit, t.symbol = @a::@"b c",
  t.arrays = [array<i64>, array<i32: -1, 2>, array<i1: true, false>, array<f32: 0.5, -2.0>],
  t.dense = [dense<1.0> : tensor<2x2xf32>, dense<[[1, 2], [3, -4]]> : tensor<2x2xi8>, dense<> : tensor<0x3xf32>,
             dense<[true, false]> : vector<2xi1>, dense<"0x0100FFFF"> : tensor<2xi16>, dense<5> : tensor<i32>,
             dense<"0x05"> : tensor<3xi1>, dense<"0xFF"> : tensor<20xi1>, dense<[1, -1]> : tensor<2xi4>],
  t.resource = dense_resource<weights> : tensor<2xf32>,
  t.maps = [#shift, affine_map<() -> ()>, affine_set<(i)[n] : (i - n >= 0, i mod 2 == 0)>],
  t.types = [!row, tensor<*xf16>, memref<f32>, memref<*xi8, 3>, memref<2x?xf32, strided<[?, -1], offset: ?>, #gpu.address_space<workgroup>>,
             vector<2x3xindex>, vector<f32>, (i32, () -> ()) -> (() -> i1), complex<f32>, none, f8E4M3FN, memref<0x4xf32>],
  t.nested = {b = {}, a = [[], [unit]]}
} {
  module {
  } loc("file":1:2)
}
{-#
  dialect_resources: { builtin: { weights: "0x040000000000803F00000040" } }
#-}

!rows = tensor<2x?xi32>
func.func @main(%x: !rows, %at: !rows, %mask: tensor<2x?xi1>, %m: memref<3xi32>)
    -> (!rows, !rows, tensor<2x2xi32>, tensor<2x2xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3x3xi32>) {
  %last = tensor.empty() : tensor<2xi32>
  %sums:2 = iree_linalg_ext.scan dimension(1) inclusive(true) ins(%x : !rows) outs(%x, %last : !rows, tensor<2xi32>) {
  ^bb0(%a: i32, %b: i32):
    %s = arith.addi %a, %b : i32
    iree_linalg_ext.yield %s : i32
  } -> !rows, tensor<2xi32>
  %sorted:2 = iree_linalg_ext.sort dimension(1) is_stable(true) ins(%x, %at : !rows, !rows) outs(%at, %x : !rows, !rows) {
  ^bb0(%a: i32, %b: i32, %c: i32, %d: i32):
    %less = arith.cmpi slt, %a, %b : i32
    iree_linalg_ext.yield %less : i1
  } -> !rows, !rows
  %low = arith.constant dense<-100> : tensor<2x2xi32>
  %none = arith.constant dense<-1> : tensor<2x2xi32>
  %best:2 = iree_linalg_ext.topk dimension(1) ins(%x : !rows) outs(%low, %none : tensor<2x2xi32>, tensor<2x2xi32>) {
  ^bb0(%a: i32, %b: i32):
    %more = arith.cmpi sgt, %a, %b : i32
    iree_linalg_ext.yield %more : i1
  } -> tensor<2x2xi32>, tensor<2x2xi32>

  // Two batch dimensions, no dimension for the one index, and some indices out of bounds.
  %zeros = arith.constant dense<0> : tensor<3xi32>
  %added = iree_linalg_ext.scatter dimension_map = [0] unique_indices(false) ins(%x, %at, %mask : !rows, !rows, tensor<2x?xi1>) outs(%zeros : tensor<3xi32>) {
  ^bb0(%a: i32, %b: i32):
    %s = arith.addi %a, %b : i32
    iree_linalg_ext.yield %s : i32
  } -> tensor<3xi32>
  %set = iree_linalg_ext.scatter dimension_map = [0] unique_indices(false) ins(%x, %at : !rows, !rows) outs(%zeros : tensor<3xi32>) {
  ^bb0(%a: i32, %b: i32):
    iree_linalg_ext.yield %a : i32
  } -> tensor<3xi32>
  %blank = arith.constant dense<0> : tensor<3x3xi32>
  %places = arith.constant dense<[[2], [0]]> : tensor<2x1xi32>
  %placed = iree_linalg_ext.scatter unique_indices(true) ins(%x, %places : !rows, tensor<2x1xi32>) outs(%blank : tensor<3x3xi32>) {
  ^bb0(%a: i32, %b: i32):
    iree_linalg_ext.yield %a : i32
  } -> tensor<3x3xi32>

  iree_linalg_ext.sort dimension(0) outs(%m : memref<3xi32>) {
  ^bb0(%a: i32, %b: i32):
    %less = arith.cmpi slt, %a, %b : i32
    iree_linalg_ext.yield %less : i1
  }
  return %sums#0, %sorted#1, %best#0, %best#1, %added, %set, %placed
    : !rows, !rows, tensor<2x2xi32>, tensor<2x2xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3x3xi32>
}

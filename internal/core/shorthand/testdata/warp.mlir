func.func @main(%x: memref<128xi32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %lane = arith.remui %tx, %c32 : index
    %at = arith.muli %tx, %c2 : index
    %mine = vector.load %x[%at] : memref<128xi32>, vector<2xi32>
    %r:2 = gpu.warp_execute_on_lane_0(%lane)[32] args(%mine : vector<2xi32>) -> (vector<1x2xi32>, i32) {
    ^bb0(%all: vector<64xi32>):
      %sum = vector.reduction <add>, %all : vector<64xi32> into i32
      %halves = vector.shape_cast %all : vector<64xi32> to vector<2x32xi32>
      %swapped = vector.shuffle %halves, %halves [1, 0] : vector<2x32xi32>, vector<2x32xi32>
      gpu.yield %swapped, %sum : vector<2x32xi32>, i32
    }
    %flat = vector.shape_cast %r#0 : vector<1x2xi32> to vector<2xi32>
    %sums = vector.broadcast %r#1 : i32 to vector<2xi32>
    %out = arith.addi %flat, %sums : vector<2xi32>
    vector.store %out, %x[%at] : memref<128xi32>, vector<2xi32>
    gpu.terminator
  }
  return
}

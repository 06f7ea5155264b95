// A size and a condition come from the device, and buffers swap.
// args: 2xi32=5,3 f32=40
// kernels: 4
// reads: 2
func.func @main(%sizes: memref<2xi32>, %limit: f32) -> (memref<?xf32>, memref<2xf32, strided<[2], offset: 1>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k2 = arith.constant 2 : i32
  %f1 = arith.constant 1.0 : f32
  %f3 = arith.constant 3.0 : f32
  %size = memref.load %sizes[%c0] : memref<2xi32>
  %twice = arith.muli %size, %k2 : i32
  %n = arith.index_cast %twice : i32 to index
  %u = memref.alloc(%n) : memref<?xf32>
  %v = memref.alloc(%n) : memref<?xf32>
  memref.store %f1, %u[%c0] : memref<?xf32>
  %r:2 = scf.while (%from = %u, %to = %v) : (memref<?xf32>, memref<?xf32>) -> (memref<?xf32>, memref<?xf32>) {
    scf.parallel (%i) = (%c0) to (%n) step (%c1) {
      %x = memref.load %from[%c0] : memref<?xf32>
      %j = arith.index_cast %i : index to i32
      %y = arith.sitofp %j : i32 to f32
      %z = arith.mulf %x, %f3 : f32
      %sum = arith.addf %z, %y : f32
      memref.store %sum, %to[%i] : memref<?xf32>
    }
    %x = memref.load %to[%c0] : memref<?xf32>
    %more = arith.cmpf olt, %x, %limit : f32
    scf.condition(%more) %to, %from : memref<?xf32>, memref<?xf32>
  } do {
  ^bb0(%from: memref<?xf32>, %to: memref<?xf32>):
    scf.yield %from, %to : memref<?xf32>, memref<?xf32>
  }
  %odd = memref.subview %r#1[1] [2] [2] : memref<?xf32> to memref<2xf32, strided<[2], offset: 1>>
  return %r#0, %odd : memref<?xf32>, memref<2xf32, strided<[2], offset: 1>>
}

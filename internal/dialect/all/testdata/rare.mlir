// Ops that neither the conformance cases nor the random programs have.
func.func @main(%m: memref<4x?xf32>, %shape: memref<1xindex>, %x: f32) -> (f32, f32, f32, index, f32, index, f32, tensor<?xui32>, tensor<?x?xi32>, f32, i1, i32, i1,f32) {
  %n = index.constant 1
  %c4 = index.constant 4
  %1 = memref.transpose %m (i, j) -> (j, i) : memref<4x?xf32> to memref<?x4xf32, strided<[1, ?]>>
  %3 = memref.reshape %m(%shape) : (memref<4x?xf32>, memref<1xindex>) -> memref<20xf32>
  %5:6 = memref.extract_strided_metadata %1 : memref<?x4xf32, strided<[1, ?]>> -> memref<f32>, index, index, index, index, index
  %7 = memref.assume_alignment %m, 64 : memref<4x?xf32>
  %8 = memref.memory_space_cast %7 : memref<4x?xf32> to memref<4x?xf32, 1>
  %9 = memref.rank %m : memref<4x?xf32>
  %11 = memref.generic_atomic_rmw %m[%n, %n] : memref<4x?xf32> {
  ^bb0(%old: f32):
    %q = arith.mulf %old, %x : f32
    memref.atomic_yield %q : f32
  }
  %12 = memref.alloca_scope -> (f32) {
    %l = memref.load %8[%n, %n] : memref<4x?xf32, 1>
    memref.alloca_scope.return %l : f32
  }
  memref.prefetch %m[%n, %n], write, locality<2>, data : memref<4x?xf32>
  %14 = bufferization.clone %m : memref<4x?xf32> to memref<4x?xf32>
  %15 = bufferization.to_tensor %14 restrict writable : memref<4x?xf32> to tensor<4x?xf32>
  %17 = bufferization.alloc_tensor() copy(%15) : tensor<4x?xf32>
  %18 = arith.mulf %17, %15 : tensor<4x?xf32>
  bufferization.materialize_in_destination %18 in writable %m : (tensor<4x?xf32>, memref<4x?xf32>) -> ()
  bufferization.dealloc_tensor %17 : tensor<4x?xf32>
  %a = memref.load %1[%c4, %n] : memref<?x4xf32, strided<[1, ?]>>
  %b = memref.load %3[%c4] : memref<20xf32>
  %i = index.castu %c4 : index to i32
  %t = tensor.splat %i[%c4] : tensor<?xi32>
  %two = arith.constant dense<2> : tensor<2xi32>
  %t1 = tensor.reshape %t(%two) : (tensor<?xi32>, tensor<2xi32>) -> tensor<?x?xi32>
  %t2 = tensor.bitcast %t : tensor<?xi32> to tensor<?xui32>
  %s:2 = math.sincos %x : f32
  %cl = math.clampf %x to [%s#0, %s#1] : f32
  %nn = math.isnormal %x : f32
  %e:2 = arith.addui_extended %i, %i : i32, i1
  %p = ub.poison : f32
  %sel = arith.select %nn, %x, %p : f32
  return %a, %b, %11, %9, %12, %5#5, %cl, %t2, %t1, %s#1, %nn, %e#0, %e#1, %sel : f32, f32, f32, index, f32, index, f32, tensor<?xui32>, tensor<?x?xi32>, f32, i1, i32, i1, f32
}

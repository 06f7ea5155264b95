module {
  func.func @f(%arg0: memref<8x8xf32>, %arg1: index, %arg2: f32, %arg3: i32, %arg4: si32, %arg5: ui32) {
    %0 = affine.parallel (%arg6) = (0) to (4) reduce ("addf") -> (f32) {
      affine.yield %arg2 : f32
    }
    %1 = affine.parallel (%arg6) = (0) to (4) reduce ("addi") -> (i32) {
      affine.yield %arg3 : i32
    }
    %2 = affine.parallel (%arg6) = (0) to (4) reduce ("andi") -> (i32) {
      affine.yield %arg3 : i32
    }
    %3 = affine.parallel (%arg6) = (0) to (4) reduce ("maximumf") -> (f32) {
      affine.yield %arg2 : f32
    }
    %4 = affine.parallel (%arg6) = (0) to (4) reduce ("minimumf") -> (f32) {
      affine.yield %arg2 : f32
    }
    %5 = affine.parallel (%arg6) = (0) to (4) reduce ("mulf") -> (f32) {
      affine.yield %arg2 : f32
    }
    %6 = affine.parallel (%arg6) = (0) to (4) reduce ("muli") -> (i32) {
      affine.yield %arg3 : i32
    }
    %7 = affine.parallel (%arg6) = (0) to (4) reduce ("ori") -> (i32) {
      affine.yield %arg3 : i32
    }
    %8 = affine.parallel (%arg6) = (0) to (4) reduce ("maxs") -> (si32) {
      affine.yield %arg4 : si32
    }
    %9 = affine.parallel (%arg6) = (0) to (4) reduce ("mins") -> (si32) {
      affine.yield %arg4 : si32
    }
    %10 = affine.parallel (%arg6) = (0) to (4) reduce ("maxu") -> (ui32) {
      affine.yield %arg5 : ui32
    }
    %11 = affine.parallel (%arg6) = (0) to (4) reduce ("minu") -> (ui32) {
      affine.yield %arg5 : ui32
    }
    %12 = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%arg1)[%arg1]
    %13 = affine.min affine_map<(d0)[s0] -> (d0, s0)>(%arg1)[%arg1]
    %14 = affine.for %arg6 = max affine_map<(d0) -> (d0, 1)>(%arg1) to %arg1 step 2 iter_args(%arg7 = %arg2) -> (f32) {
      %18 = affine.load %arg0[%arg6 + 1, symbol(%arg1) * 2] : memref<8x8xf32>
      affine.store %18, %arg0[%arg6, 0] : memref<8x8xf32>
      %19 = affine.vector_load %arg0[%arg6, 0] : memref<8x8xf32>, vector<4xf32>
      affine.prefetch %arg0[%arg6, 0], read, locality<3>, data : memref<8x8xf32>
      %20 = affine.if affine_set<(d0) : (d0 >= 0)>(%arg6) -> f32 {
        affine.yield %arg2 : f32
      } else {
        affine.yield %arg2 : f32
      }
      affine.if affine_set<(d0) : (d0 >= 0)>(%arg6) {
      }
      affine.yield %18 : f32
    }
    %15 = affine.parallel (%arg6, %arg7) = (max(0, %arg1), 0) to (symbol(%arg1), min(4, %arg1)) step (1, 2) reduce ("addf") -> (f32) {
      affine.yield %arg2 : f32
    }
    affine.parallel (%arg6) = (0) to (4) {
    }
    %16:2 = affine.delinearize_index %arg1 into (%arg1, 4) : index, index
    %17 = affine.linearize_index disjoint [%arg1, %arg1] by (%arg1, 4) : index
    return
  }
}

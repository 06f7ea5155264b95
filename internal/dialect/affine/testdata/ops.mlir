func.func @f(%m: memref<8x8xf32>, %i: index, %f: f32, %n: i32, %si32: si32, %ui32: ui32) {
%raddf = affine.parallel (%p) = (0) to (4) reduce ("addf") -> f32 { affine.yield %f : f32 }
%raddi = affine.parallel (%p) = (0) to (4) reduce ("addi") -> i32 { affine.yield %n : i32 }
%randi = affine.parallel (%p) = (0) to (4) reduce ("andi") -> i32 { affine.yield %n : i32 }
%rmaximumf = affine.parallel (%p) = (0) to (4) reduce ("maximumf") -> f32 { affine.yield %f : f32 }
%rminimumf = affine.parallel (%p) = (0) to (4) reduce ("minimumf") -> f32 { affine.yield %f : f32 }
%rmulf = affine.parallel (%p) = (0) to (4) reduce ("mulf") -> f32 { affine.yield %f : f32 }
%rmuli = affine.parallel (%p) = (0) to (4) reduce ("muli") -> i32 { affine.yield %n : i32 }
%rori = affine.parallel (%p) = (0) to (4) reduce ("ori") -> i32 { affine.yield %n : i32 }
%rxori = affine.parallel (%p) = (0) to (4) reduce ("xori") -> i32 { affine.yield %n : i32 }
%rmaxs = affine.parallel (%p) = (0) to (4) reduce ("maxs") -> si32 { affine.yield %si32 : si32 }
%rmins = affine.parallel (%p) = (0) to (4) reduce ("mins") -> si32 { affine.yield %si32 : si32 }
%rmaxu = affine.parallel (%p) = (0) to (4) reduce ("maxu") -> ui32 { affine.yield %ui32 : ui32 }
%rminu = affine.parallel (%p) = (0) to (4) reduce ("minu") -> ui32 { affine.yield %ui32 : ui32 }
%a0 = affine.apply affine_map<(d0)[s0]->(d0+s0)>(%i)[%i]
%a1 = affine.min affine_map<(d0)[s0]->(d0,s0)>(%i)[%i]
%a2 = affine.for %j = max affine_map<(d0)->(d0,1)>(%i) to %i step 2 iter_args(%c = %f) -> f32 {
 %l = affine.load %m[%j + 1, symbol(%i) * 2] : memref<8x8xf32>
 affine.store %l, %m[%j, 0] : memref<8x8xf32>
 %vl = affine.vector_load %m[%j, 0] : memref<8x8xf32>, vector<4xf32>
 affine.prefetch %m[%j, 0], read, locality<3>, data : memref<8x8xf32>
 %y = affine.if affine_set<(d0):(d0>=0)>(%j) -> f32 { affine.yield %f : f32 } else { affine.yield %f : f32 }
 affine.if affine_set<(d0):(d0>=0)>(%j) {}
 affine.yield %l : f32
}
%a3 = affine.parallel (%p, %q) = (max(0, %i), 0) to (symbol(%i), min(4, %i)) step (1, 2) reduce ("addf") -> f32 { affine.yield %f : f32 }
affine.parallel (%p) = (0) to (4) {}
%a4:2 = affine.delinearize_index %i into (%i, 4) : index, index
%a5 = affine.linearize_index disjoint [%i, %i] by (%i, 4) : index
return
}

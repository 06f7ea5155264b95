// Every custom form of the dialects that the conformance cases leave out.
memref.global "private" constant @table : memref<2xi8> = dense<[1, -1]> {alignment = 16 : i64}
memref.global @scratch : memref<4xf32> = uninitialized
memref.global "private" @outside : memref<f32>
ml_program.global private mutable @state(dense<0> : tensor<i64>) : tensor<i64>
ml_program.global public @fixed(3 : i32) : i32
func.func private @declared(i32 {test.a}, f32) -> (i32 {test.b = 1 : i32})

func.func @scalars(%i: i32, %x: f32 {test.name = "x"}, %v: vector<4xf32>, %n: index) attributes {llvm.emit_c_interface} {
  %0 = arith.addi %i, %i overflow<nsw, nuw> : i32
  %1 = arith.divsi %i, %i exact : i32
  %2 = arith.mulf %x, %x fastmath<nnan,contract> {test.note} : f32
  %3 = arith.truncf %x to_nearest_even : f32 to f16
  %4 = arith.extf %3 fastmath<fast> : f16 to f64
  %5 = arith.trunci %i overflow<nsw> : i32 to i8
  %6:2 = arith.addui_extended %i, %i : i32, i1
  %7:2 = arith.mulsi_extended %i, %i : i32
  %8 = arith.cmpf uno, %v, %v fastmath<fast> : vector<4xf32>
  %9 = arith.select %8, %v, %v : vector<4xi1>, vector<4xf32>
  %10 = math.fpowi %x, %i : f32, i32
  %11 = math.ipowi %i, %i : i32
  %12 = math.clampf %x to [%x, %2] : f32
  %13:2 = math.sincos %x : f32
  %14 = math.isnan %v : vector<4xf32>
  %15 = index.constant -3
  %16 = index.bool.constant true
  %17 = index.ceildivs %n, %15
  %18 = index.cmp ule(%n, %17)
  %19 = index.castu %n : index to i32
  %20 = ub.poison : vector<2xf32>
  %21 = builtin.unrealized_conversion_cast %i : i32 to ui32
  %22 = ml_program.global_load @state : tensor<i64>
  ml_program.global_store @state = %22 : tensor<i64>
  %23 = ml_program.global_load_const @fixed : i32
  return
}

func.func @branches(%p: i1, %i: i32, %n: index) -> i32 {
  cf.assert %p, "a \"quoted\" message"
  %0 = scf.execute_region -> i32 {
    cf.cond_br %p weights([1, 9]), ^yes(%i : i32), ^no
  ^yes(%a: i32):
    scf.yield %a : i32
  ^no:
    scf.yield %i : i32
  }
  scf.index_switch %n
  case 3 {
    scf.yield
  }
  default {
  }
  scf.for unsigned %k = %i to %0 step %i : i32 {
  }
  scf.while : () -> () {
    scf.condition(%p)
  } do {
    scf.yield
  }
  scf.forall (%a, %b) = (1, %n) to (%n, 8) step (2, %n) {
  } {mapping = [#gpu.block<y>, #gpu.block<x>]}
  cf.switch %i : i32, [default: ^end(%i : i32), -1: ^end(%0 : i32), 4: ^other]
^other:
  cf.br ^end(%i : i32)
^end(%r: i32):
  return %r : i32
}

func.func @buffers(%m: memref<4x?xf32>, %bytes: memref<64xi8>, %shape: memref<1xindex>, %n: index, %x: f32) {
  %0 = memref.alloc(%n)[%n] : memref<?xf32, affine_map<(i)[s] -> (i + s)>>
  %1 = memref.transpose %m (i, j) -> (j, i) : memref<4x?xf32> to memref<?x4xf32, strided<[1, ?]>>
  %2 = memref.view %bytes[%n][%n] : memref<64xi8> to memref<?x2xf32>
  %3 = memref.reshape %m(%shape) : (memref<4x?xf32>, memref<1xindex>) -> memref<?xf32>
  %4 = memref.reinterpret_cast %m to offset: [%n], sizes: [2, %n], strides: [%n, 1] : memref<4x?xf32> to memref<2x?xf32, strided<[?, 1], offset: ?>>
  %5:6 = memref.extract_strided_metadata %m : memref<4x?xf32> -> memref<f32>, index, index, index, index, index
  %6 = memref.extract_aligned_pointer_as_index %m : memref<4x?xf32> -> index
  %7 = memref.assume_alignment %m, 64 : memref<4x?xf32>
  %8 = memref.memory_space_cast %m : memref<4x?xf32> to memref<4x?xf32, 1>
  %9 = memref.rank %m : memref<4x?xf32>
  %10 = memref.atomic_rmw maxnumf %x, %m[%n, %n] : (f32, memref<4x?xf32>) -> f32
  %11 = memref.generic_atomic_rmw %m[%n, %n] : memref<4x?xf32> {
  ^bb0(%old: f32):
    memref.atomic_yield %x : f32
  }
  %12 = memref.alloca_scope -> (f32) {
    memref.alloca_scope.return %x : f32
  }
  memref.alloca_scope {
  }
  memref.prefetch %m[%n, %n], write, locality<2>, data : memref<4x?xf32>
  %13 = memref.load %m[%n, %n] {nontemporal = true} : memref<4x?xf32>
  %14 = bufferization.clone %m : memref<4x?xf32> to memref<4x?xf32>
  %15 = bufferization.to_tensor %m restrict writable : memref<4x?xf32> to tensor<4x?xf32>
  %16 = bufferization.to_buffer %15 read_only : tensor<4x?xf32> to memref<4x?xf32>
  %17 = bufferization.alloc_tensor() copy(%15) : tensor<4x?xf32>
  %18 = bufferization.materialize_in_destination %15 in %17 : (tensor<4x?xf32>, tensor<4x?xf32>) -> tensor<4x?xf32>
  bufferization.materialize_in_destination %15 in writable %m : (tensor<4x?xf32>, memref<4x?xf32>) -> ()
  bufferization.dealloc_tensor %17 : tensor<4x?xf32>
  return
}

func.func @tensors(%t: tensor<?xi32>, %shape: tensor<2xi32>, %n: index, %i: i32) {
  %0 = tensor.splat %i[%n] : tensor<?x2xi32>
  %1 = tensor.reshape %t(%shape) : (tensor<?xi32>, tensor<2xi32>) -> tensor<?x?xi32>
  %2 = tensor.bitcast %t : tensor<?xi32> to tensor<?xui32>
  %3 = tensor.rank %t : tensor<?xi32>
  %4 = tensor.from_elements : tensor<0xi32>
  %5 = tensor.pad %t nofold low[%n] high[1] {
  ^bb0(%k: index):
    tensor.yield %i : i32
  } : tensor<?xi32> to tensor<?xi32>
  %6 = tensor.from_elements %i : tensor<i32>
  %7 = tensor.expand_shape %6 [] output_shape [1, 1] : tensor<i32> into tensor<1x1xi32>
  return
}

memref.global "private" constant @pairs : memref<2xcomplex<f64>> = dense<[(1.0,-2.5), (0x7FF0000000000000,0.0)]>
memref.global "private" constant @few : memref<2x2xf32> = sparse<[[1, 1], [0, 1]], [1.5, 2.0]>

func.func @numbers(%z: complex<f32>, %n: i32, %v: vector<4xf4E2M1FN>, %s: vector<4xf8E8M0FNU>, %x: f32, %size: index) {
  %0 = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  %1 = complex.create %x, %x : complex<f32>
  %2 = complex.powi %z, %n fastmath<fast> : complex<f32>, i32
  %3 = complex.bitcast %z : complex<f32> to i64
  %4 = complex.neq %z, %0 : complex<f32>
  %5 = complex.abs %z fastmath<nnan> : complex<f32>
  %6 = complex.atan2 %z, %1 : complex<f32>
  %7 = complex.log1p %z : complex<f32>
  %8 = arith.scaling_extf %v, %s fastmath<fast> : vector<4xf4E2M1FN>, vector<4xf8E8M0FNU> to vector<4xf32>
  %9 = arith.scaling_truncf %x, %x toward_zero : f32, f32 to f6E3M2FN
  %10 = arith.truncf %x upward : f32 to f8E5M2FNUZ
  %11 = arith.constant dense<[0.3, 1000.0, -0.0, 0x01]> : tensor<4xf8E4M3FN>
  %12 = arith.constant dense<"0x010F02"> : tensor<3xf4E2M1FN>
  %13 = arith.constant 0x00 : f8E8M0FNU
  %14 = arith.constant dense<(1,2)> : tensor<2xcomplex<i8>>
  %15 = arith.constant sparse<[[0, 0], [1, 2]], [(1.0,2.0), (3.0,4.0)]> : tensor<2x3xcomplex<f16>>
  %16 = arith.constant sparse<0, -2> : tensor<1x1x1xi8>
  %17 = arith.constant sparse<> : vector<2xf32>
  %18 = arith.constant sparse<[2, 0], 5> : tensor<3xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %size, %gy = %size, %gz = %size) threads(%tx, %ty, %tz) in (%sx = %size, %sy = %size, %sz = %size) dynamic_shared_memory_size %n {
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    gpu.terminator
  }
  return
}

func.func @transfers(%a: memref<8x8xf32>, %b: memref<4xf32, 2>, %tag: memref<1xi32>, %n: index, %v: vector<2xf32>) {
  affine.for %i = 0 to 4 {
    affine.dma_start %a[%i + symbol(%n), %i floordiv 2], %b[0], %tag[0], %n, %n, %n : memref<8x8xf32>, memref<4xf32, 2>, memref<1xi32>
    affine.dma_wait %tag[%i], %n : memref<1xi32>
  }
  memref.dma_start %b[%n], %a[%n, %n], %n, %tag[%n] : memref<4xf32, 2>, memref<8x8xf32>, memref<1xi32>
  memref.dma_wait %tag[%n], %n : memref<1xi32>
  gpu.warp_execute_on_lane_0(%n)[32] {
  }
  %r = gpu.warp_execute_on_lane_0(%n)[16] args(%v : vector<2xf32>) -> (vector<2xf32>) {
  ^bb0(%all: vector<32xf32>):
    gpu.yield %all : vector<32xf32>
  }
  return
}

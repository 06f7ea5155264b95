// Workgroup memory whose size the launch computes: a counter, two buffers that take turns, and a row of dynamic length.
!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!row = memref<8xf32, #gpu.address_space<workgroup>>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @mix(%x: memref<?x8xf32>, %n: index) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %c8 = arith.constant 8 : index
      %c16 = arith.constant 16 : index
      %c48 = arith.constant 48 : index
      %c80 = arith.constant 80 : index
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %lane = gpu.thread_id x
      %group = gpu.block_id x
      %bytes = gpu.dynamic_shared_memory : !bytes
      %again = gpu.dynamic_shared_memory : !bytes
      %counter = memref.view %bytes[%c0][] : !bytes to memref<i32, #gpu.address_space<workgroup>>
      %ping = memref.view %bytes[%c16][] : !bytes to !row
      %pong = memref.view %again[%c48][] : !bytes to !row
      %rest = memref.view %again[%c80][%n] : !bytes to memref<?xf16, #gpu.address_space<workgroup>>
      %v = memref.load %x[%group, %lane] : memref<?x8xf32>
      memref.store %v, %ping[%lane] : !row
      %first = arith.cmpi eq, %lane, %c0 : index
      scf.if %first {
        memref.store %zero, %counter[] : memref<i32, #gpu.address_space<workgroup>>
      }
      %half = arith.truncf %v : f32 to f16
      scf.for %i = %lane to %n step %c8 {
        memref.store %half, %rest[%i] : memref<?xf16, #gpu.address_space<workgroup>>
      }
      gpu.barrier
      memref.atomic_rmw addi %one, %counter[] : (i32, memref<i32, #gpu.address_space<workgroup>>) -> i32
      %last:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%from = %ping, %to = %pong) -> (!row, !row) {
        %other = arith.xori %lane, %i : index
        %a = memref.load %from[%lane] : !row
        %b = memref.load %from[%other] : !row
        %sum = arith.addf %a, %b : f32
        memref.store %sum, %to[%lane] : !row
        gpu.barrier
        scf.yield %to, %from : !row, !row
      }
      %end = arith.subi %n, %c1 : index
      %h = memref.load %rest[%end] : memref<?xf16, #gpu.address_space<workgroup>>
      %w = arith.extf %h : f16 to f32
      %count = memref.load %counter[] : memref<i32, #gpu.address_space<workgroup>>
      %lanes = arith.sitofp %count : i32 to f32
      %mixed = memref.load %last#0[%lane] : !row
      %scaled = arith.mulf %mixed, %lanes : f32
      %r = arith.addf %scaled, %w : f32
      memref.store %r, %x[%group, %lane] : memref<?x8xf32>
      gpu.return
    }
  }
  func.func @main(%x: memref<?x8xf32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %n = memref.dim %x, %c0 : memref<?x8xf32>
    %size = affine.apply affine_map<(n) -> (80 + 2 * n)>(%n)
    %bytes = arith.index_cast %size : index to i32
    gpu.launch_func @kernels::@mix blocks in (%n, %c1, %c1) threads in (%c8, %c1, %c1) dynamic_shared_memory_size %bytes args(%x : memref<?x8xf32>, %n : index)
    return
  }
}

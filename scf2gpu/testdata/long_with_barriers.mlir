// A hand-written kernel passes values round a ring in workgroup memory, for longer than the loop budget.
// args: 2x4xi32=1,2,3,4,10,20,30,40 i64=66001
// want 0: 2x4xi32=66003,66004,66005,66002,66021,66031,66041,66011
module attributes {gpu.container_module} {
gpu.module @kernels {
  gpu.func @ring(%a: memref<?x4xi32>, %n: index) workgroup(%ring: memref<4xi32, #gpu.address_space<workgroup>>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %one = arith.constant 1 : i32
    %group = gpu.block_id y
    %self = gpu.thread_id x
    %size = gpu.block_dim x
    %after = arith.addi %self, %c1 : index
    %next = arith.remui %after, %size : index
    %x = memref.load %a[%group, %self] : memref<?x4xi32>
    memref.store %x, %ring[%self] : memref<4xi32, #gpu.address_space<workgroup>>
    scf.for %i = %c0 to %n step %c1 {
      gpu.barrier
      %y = memref.load %ring[%next] : memref<4xi32, #gpu.address_space<workgroup>>
      gpu.barrier
      %z = arith.addi %y, %one : i32
      memref.store %z, %ring[%self] : memref<4xi32, #gpu.address_space<workgroup>>
    }
    %y = memref.load %ring[%self] : memref<4xi32, #gpu.address_space<workgroup>>
    memref.store %y, %a[%group, %self] : memref<?x4xi32>
    gpu.return
  }
}
func.func @main(%a: memref<?x4xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %rows = memref.dim %a, %c0 : memref<?x4xi32>
  %t0 = gpu.wait async
  %copy, %t1 = gpu.alloc async [%t0] (%rows) : memref<?x4xi32>
  %t2 = gpu.memcpy async [%t1] %copy, %a : memref<?x4xi32>, memref<?x4xi32>
  %t3 = gpu.launch_func async [%t2] @kernels::@ring blocks in (%c1, %rows, %c1) threads in (%c4, %c1, %c1)
      args(%copy : memref<?x4xi32>, %n : index)
  %t4 = gpu.memcpy async [%t3] %a, %copy : memref<?x4xi32>, memref<?x4xi32>
  gpu.wait [%t4]
  return
}
}

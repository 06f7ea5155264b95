// Floats go round a loop of the host, and swap, without being read back. Equal kernels are shared.
// args: 70xf32 f32=0.5 i64=5
// args: 70xf32 f32=0.5 i64=0
// kernels: 3
// reads: 0
func.func @main(%a: memref<70xf32>, %scale: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c70 = arith.constant 70 : index
  %f1 = arith.constant 1.0 : f32
  %square = arith.mulf %scale, %scale : f32
  %r:2 = scf.for %t = %c0 to %n step %c1 iter_args(%p = %f1, %q = %scale) -> (f32, f32) {
    scf.parallel (%i) = (%c0) to (%c70) step (%c1) {
      %x = memref.load %a[%i] : memref<70xf32>
      %y = arith.mulf %x, %square : f32
      %z = arith.addf %y, %p : f32
      memref.store %z, %a[%i] : memref<70xf32>
    }
    scf.parallel (%i) = (%c0) to (%c70) step (%c1) {
      %x = memref.load %a[%i] : memref<70xf32>
      %y = arith.mulf %x, %square : f32
      %z = arith.addf %y, %q : f32
      memref.store %z, %a[%i] : memref<70xf32>
    }
    %x = memref.load %a[%t] : memref<70xf32>
    %next = arith.addi %t, %c1 : index
    %y = memref.load %a[%next] : memref<70xf32>
    %sum = arith.subf %x, %y : f32
    %new = arith.addf %sum, %p : f32
    scf.yield %q, %new : f32, f32
  }
  memref.store %r#0, %a[%c0] : memref<70xf32>
  memref.store %r#1, %a[%c1] : memref<70xf32>
  return
}

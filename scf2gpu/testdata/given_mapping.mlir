// The first mapping can be followed. The second would run the increment in every invocation.
// args: 9x40xi32 i64=37
#block = #gpu.loop_dim_map<processor = block_y, map = (d0) -> (d0), bound = (d0) -> (d0)>
#thread = #gpu.loop_dim_map<processor = thread_y, map = (d0) -> (d0), bound = (d0) -> (d0)>
func.func @main(%a: memref<9x40xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %c20 = arith.constant 20 : index
  %c40 = arith.constant 40 : index
  %k3 = arith.constant 3 : i32
  scf.parallel (%i) = (%c0) to (%c9) step (%c1) {
    scf.parallel (%j) = (%c1) to (%n) step (%c1) {
      %x = memref.load %a[%i, %j] : memref<9x40xi32>
      %y = arith.addi %x, %k3 : i32
      memref.store %y, %a[%i, %j] : memref<9x40xi32>
    } {mapping = [#thread]}
  } {mapping = [#block]}
  scf.parallel (%i) = (%c0) to (%c9) step (%c1) {
    %x = memref.load %a[%i, %c0] : memref<9x40xi32>
    %y = arith.addi %x, %k3 : i32
    memref.store %y, %a[%i, %c0] : memref<9x40xi32>
    scf.parallel (%j) = (%c20) to (%c40) step (%c1) {
      memref.store %y, %a[%i, %j] : memref<9x40xi32>
    } {mapping = [#thread]}
  } {mapping = [#block]}
  return
}

!v = memref<4xf32>
#star = #acc.device_type<star>
#none = #acc.device_type<none>
acc.routine @r func(@f) seq nohost
acc.firstprivate.recipe @first : !v init {
^bb0(%o: !v, %b: !acc.data_bounds_ty):
  %n = acc.get_extent %b : (!acc.data_bounds_ty) -> index
  %p = memref.alloc() : !v
  acc.yield %p : !v
} copy {
^bb0(%o: !v, %p: !v, %b: !acc.data_bounds_ty):
  acc.terminator
} destroy {
^bb0(%o: !v, %p: !v, %b: !acc.data_bounds_ty):
  memref.dealloc %p : !v
  acc.terminator
}
func.func @f(%a: !v, %s: memref<f32>, %t: memref<f32>, %x: f32, %p: i1, %i: i32, %n: index) {
  %b = acc.bounds upperbound(%i : i32) lowerbound(%n : index) {strideInBytes = true}
  %d = acc.copyin varPtr(%a : !v) varType(tensor<4xf32>) async(%i : i32 [#star]) bounds(%b) -> !v {name = "a"}
  %f = acc.firstprivate varPtr(%a : !v) bounds(%b) recipe(@first) -> !v
  acc.parallel combined(loop) wait({devnum: %i : i32, %n : index} [#star]) async self(%p) firstprivate(%f : !v)
      num_gangs({%i : i32, %n : index}, {%i : i32} [#star]) num_workers(%i : i32, %n : index [#star]) dataOperands(%d : !v) {
    %c = acc.cache varPtr(%a : !v) -> !v
    acc.loop combined(parallel) gang({num=%i : i32, static=%n : index}) worker(%i : i32) vector(%n : index) tile({%i : i32, %i : i32}) cache(%c : !v)
        control(%j : i32, %k : index) = (%i, %n : i32, index) to (%i, %n : i32, index) step (%i, %n : i32, index) {
      acc.atomic.write if(%p) %s = %x : memref<f32>, f32
      acc.atomic.capture {
        acc.atomic.read %t = %s : memref<f32>, memref<f32>, f32
        acc.atomic.write %s = %x : memref<f32>, f32
      }
      acc.yield
    } attributes {independent = [#none], inclusiveUpperbound = array<i1: true, false>}
    acc.yield
  } attributes {defaultAttr = #acc<defaultvalue none>}
  acc.kernels wait if(%p) { acc.terminator }
  acc.serial { acc.yield } attributes {asyncOnly = [#star], selfAttr}
  acc.copyout accPtr(%d : !v) bounds(%b) async to varPtr(%a : !v)
  acc.enter_data async(%i : i32) wait_devnum(%n : index) wait(%i, %n : i32, index) dataOperands(%d : !v)
  acc.exit_data async wait dataOperands(%d : !v) attributes {finalize}
  %u = acc.use_device varPtr(%a : !v) -> !v
  acc.host_data dataOperands(%u : !v) { acc.terminator } attributes {ifPresent}
  %token = acc.declare_enter dataOperands(%d : !v)
  acc.declare_exit token(%token) dataOperands(%d : !v)
  acc.wait(%i, %n : i32, index) async(%i : i32) if(%p)
  acc.wait async
  acc.init device_num(%i : i32) attributes {device_types = [#star]}
  acc.set default_async(%i : i32)
  acc.shutdown
  return
}

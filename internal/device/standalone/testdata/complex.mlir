// inputs: 5x3xcomplex64 complex64=1-2j
// inputs: 0x3xcomplex64 complex64=1
!rows = tensor<?x3xcomplex<f32>>
func.func @main(%x: !rows, %scale: complex<f32>) -> !rows {
  %y = linalg.map ins(%x : !rows) outs(%x : !rows) (%z: complex<f32>, %old: complex<f32>) {
    %w = complex.mul %z, %scale : complex<f32>
    linalg.yield %w : complex<f32>
  }
  return %y : !rows
}

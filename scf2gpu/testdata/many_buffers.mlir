// More buffers than the portable target can bind, of several widths.
// args: 9xf32 9xi8 9xi1 9xi64 9xi16 9xf32 9xi64 9xi8
func.func @main(%a: memref<?xf32>, %b: memref<?xi8>, %c: memref<9xi1>, %d: memref<9xi64>, %e: memref<?xi16>,
                %x: memref<9xf32>, %y: memref<?xi64>, %z: memref<9xi8>) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %f2 = arith.constant 2.0 : f32
  scf.parallel (%i) = (%c1) to (%c8) step (%c1) {
    %va = memref.load %a[%i] : memref<?xf32>
    %vb = memref.load %b[%i] : memref<?xi8>
    %vc = memref.load %c[%i] : memref<9xi1>
    %vd = memref.load %d[%i] : memref<9xi64>
    %ve = memref.load %e[%i] : memref<?xi16>
    %vx = arith.select %vc, %va, %f2 : f32
    %wide = arith.extsi %ve : i16 to i64
    %vy = arith.subi %wide, %vd : i64
    memref.store %vx, %x[%i] : memref<9xf32>
    memref.store %vy, %y[%i] : memref<?xi64>
    memref.store %vb, %z[%i] : memref<9xi8>
  }
  return
}

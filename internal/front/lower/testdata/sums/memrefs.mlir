func.func @main(%x: memref<?x64xELEM>, %z: memref<?xELEM>) -> (ELEM, ELEM, ELEM, ELEM, ELEM, ELEM) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0.0 : ELEM
  %n = memref.dim %x, %c0 : memref<?x64xELEM>
  linalg.reduce { arith.addf } ins(%x : memref<?x64xELEM>) outs(%z : memref<?xELEM>) dimensions = [1]
  %named = memref.load %z[%c0] : memref<?xELEM>

  // In a kernel, and of a size that only the kernel knows.
  linalg.fill ins(%zero : ELEM) outs(%z : memref<?xELEM>)
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %x[%i, %c1] : memref<?x64xELEM>
    %w = arith.fptosi %v : ELEM to i32
    %rows = arith.index_cast %w : i32 to index
    %in = memref.subview %x[%i, 0] [%rows, 64] [1, 1] : memref<?x64xELEM> to memref<?x64xELEM, strided<[64, 1], offset: ?>>
    %out = memref.subview %z[%i] [%rows] [1] : memref<?xELEM> to memref<?xELEM, strided<[1], offset: ?>>
    linalg.reduce { arith.addf } ins(%in : memref<?x64xELEM, strided<[64, 1], offset: ?>>)
      outs(%out : memref<?xELEM, strided<[1], offset: ?>>) dimensions = [1]
  }
  %tiled = memref.load %z[%c0] : memref<?xELEM>

  %parallel = scf.parallel (%j) = (%c0) to (%c64) step (%c1) init (%zero) -> ELEM {
    %v = memref.load %x[%c0, %j] : memref<?x64xELEM>
    scf.reduce(%v : ELEM) {
    ^bb0(%p: ELEM, %q: ELEM):
      %sum = arith.addf %q, %p : ELEM
      scf.reduce.return %sum : ELEM
    }
  }
  %affine = affine.parallel (%j) = (0) to (64) reduce ("addf") -> ELEM {
    %v = affine.load %x[0, %j] : memref<?x64xELEM>
    affine.yield %v : ELEM
  }
  %sequential = scf.for %j = %c0 to %c64 step %c1 iter_args(%p = %zero) -> ELEM {
    %v = memref.load %x[%c0, %j] : memref<?x64xELEM>
    %sum = arith.addf %p, %v : ELEM
    scf.yield %sum : ELEM
  }

  // The output is the last element of the input, which so adds the rounded sum to itself.
  %row = memref.subview %x[0, 0] [1, 64] [1, 1] : memref<?x64xELEM> to memref<64xELEM, strided<[1]>>
  %last = memref.subview %x[0, 63] [1, 1] [1, 1] : memref<?x64xELEM> to memref<ELEM, strided<[], offset: 63>>
  linalg.reduce { arith.addf } ins(%row : memref<64xELEM, strided<[1]>>) outs(%last : memref<ELEM, strided<[], offset: 63>>) dimensions = [0]
  %aliased = memref.load %last[] : memref<ELEM, strided<[], offset: 63>>
  return %named, %tiled, %parallel, %affine, %sequential, %aliased : ELEM, ELEM, ELEM, ELEM, ELEM, ELEM
}

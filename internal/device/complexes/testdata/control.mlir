!c = complex<f32>
func.func private @step(%z: !c, %c: !c) -> !c {
  %size = complex.abs %z : !c
  %two = arith.constant 2.0 : f32
  %far = arith.cmpf ogt, %size, %two : f32
  cf.cond_br %far, ^done(%z : !c), ^more
^more:
  %square = complex.mul %z, %z : !c
  %next = complex.add %square, %c : !c
  cf.br ^done(%next : !c)
^done(%r: !c):
  return %r : !c
}
func.func @main(%x: tensor<8x!c>, %m: memref<8x!c>) -> (tensor<8x!c>, tensor<8x!c>, !c, !c) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %orbits = scf.forall (%i) in (8) shared_outs(%out = %x) -> tensor<8x!c> {
    %c = tensor.extract %x[%i] : tensor<8x!c>
    %end = scf.for %n = %c0 to %c3 step %c1 iter_args(%z = %c) -> !c {
      %next = func.call @step(%z, %c) : (!c, !c) -> !c
      scf.yield %next : !c
    }
    %blank = tensor.empty() : tensor<1x!c>
    %one = linalg.map outs(%blank : tensor<1x!c>) (%old: !c) {
      linalg.yield %end : !c
    }
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %out[%i] [1] [1] : tensor<1x!c> into tensor<8x!c>
    }
  }
  %doubled:2 = scf.while (%t = %x, %n = %c0) : (tensor<8x!c>, index) -> (index, tensor<8x!c>) {
    %more = arith.cmpi slt, %n, %c3 : index
    scf.condition(%more) %n, %t : index, tensor<8x!c>
  } do {
  ^bb0(%n: index, %t: tensor<8x!c>):
    %twice = linalg.add ins(%t, %t : tensor<8x!c>, tensor<8x!c>) outs(%t : tensor<8x!c>) -> tensor<8x!c>
    %next = arith.addi %n, %c1 : index
    scf.yield %twice, %next : tensor<8x!c>, index
  }
  %start = complex.constant [1.0 : f32, 0.5 : f32] : !c
  %sum = scf.parallel (%i) = (%c0) to (%c8) step (%c1) init (%start) -> !c {
    %v = memref.load %m[%i] : memref<8x!c>
    scf.reduce(%v : !c) {
    ^bb0(%a: !c, %b: !c):
      %s = complex.add %a, %b : !c
      scf.reduce.return %s : !c
    }
  }
  %product = scf.parallel (%i) = (%c0) to (%c8) step (%c1) init (%sum) -> !c {
    %v = memref.load %m[%i] : memref<8x!c>
    scf.reduce(%v : !c) {
    ^bb0(%a: !c, %b: !c):
      %s = complex.mul %a, %b : !c
      scf.reduce.return %s : !c
    }
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1)
      workgroup(%shared : memref<8x!c, #gpu.address_space<workgroup>>) {
    %v = memref.load %m[%tx] : memref<8x!c>
    memref.store %v, %shared[%tx] : memref<8x!c, #gpu.address_space<workgroup>>
    gpu.barrier
    %other = arith.xori %tx, %c1 : index
    %w = memref.load %shared[%other] : memref<8x!c, #gpu.address_space<workgroup>>
    %r = complex.mul %w, %sum : !c
    memref.store %r, %m[%tx] : memref<8x!c>
    gpu.terminator
  }
  return %orbits, %doubled#1, %sum, %product : tensor<8x!c>, tensor<8x!c>, !c, !c
}

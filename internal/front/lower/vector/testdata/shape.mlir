func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %f = arith.constant -7.0 : f32
  %v = arith.constant dense<[1.0, -2.0, 3.5, 4.0]> : vector<4xf32>
  %w = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [5.0, -6.0, 7.0, 8.0], [9.0, 10.0, 11.0, -12.0]]> : vector<3x4xf32>
  %u = arith.constant dense<[2.0, 0.5, -1.0]> : vector<3xf32>
  %x = arith.constant dense<[3, 0, 258, -1]> : vector<4xi32>
  %k = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %r0 = vector.broadcast %v : vector<4xf32> to vector<2x4xf32>
  vector.print %r0 : vector<2x4xf32>
  %r1 = vector.broadcast %f : f32 to vector<f32>
  vector.print %r1 : vector<f32>
  %column = vector.shape_cast %u : vector<3xf32> to vector<3x1xf32>
  %r2 = vector.broadcast %column : vector<3x1xf32> to vector<2x3x2xf32>
  vector.print %r2 : vector<2x3x2xf32>
  %r3 = vector.extract %w[1] : vector<4xf32> from vector<3x4xf32>
  vector.print %r3 : vector<4xf32>
  %r4 = vector.insert %v, %w[1] : vector<4xf32> into vector<3x4xf32>
  vector.print %r4 : vector<3x4xf32>
  %r5 = vector.insert %f, %w[2, 1] : f32 into vector<3x4xf32>
  vector.print %r5 : vector<3x4xf32>
  %r6 = vector.extract_strided_slice %w {offsets = [1, 1], sizes = [2, 3], strides = [1, 1]} : vector<3x4xf32> to vector<2x3xf32>
  vector.print %r6 : vector<2x3xf32>
  %r7 = vector.extract_strided_slice %w {offsets = [1], sizes = [2], strides = [1]} : vector<3x4xf32> to vector<2x4xf32>
  vector.print %r7 : vector<2x4xf32>
  %r8 = vector.insert_strided_slice %u, %w {offsets = [1, 1], strides = [1]} : vector<3xf32> into vector<3x4xf32>
  vector.print %r8 : vector<3x4xf32>
  %r9 = vector.shape_cast %w : vector<3x4xf32> to vector<2x3x2xf32>
  vector.print %r9 : vector<2x3x2xf32>
  %cube = vector.shape_cast %w : vector<3x4xf32> to vector<2x3x2xf32>
  %r10 = vector.transpose %cube, [1, 2, 0] : vector<2x3x2xf32> to vector<3x2x2xf32>
  vector.print %r10 : vector<3x2x2xf32>
  %r11 = vector.shuffle %v, %u [6, 0, 4, 3, 3] : vector<4xf32>, vector<3xf32>
  vector.print %r11 : vector<5xf32>
  %e:4 = vector.to_elements %v : vector<4xf32>
  %r12 = vector.from_elements %e#3, %f, %e#0, %e#1 : vector<2x2xf32>
  vector.print %r12 : vector<2x2xf32>
  %squares = arith.mulf %v, %v : vector<4xf32>
  %r13 = vector.interleave %v, %squares : vector<4xf32> -> vector<8xf32>
  vector.print %r13 : vector<8xf32>
  %even, %odd = vector.deinterleave %w : vector<3x4xf32> -> vector<3x2xf32>
  %r14 = arith.subf %even, %odd : vector<3x2xf32>
  vector.print %r14 : vector<3x2xf32>
  %r15 = vector.bitcast %x : vector<4xi32> to vector<8xi16>
  vector.print %r15 : vector<8xi16>
  %r16 = vector.bitcast %x : vector<4xi32> to vector<2xi64>
  vector.print %r16 : vector<2xi64>
  %r17 = vector.bitcast %v : vector<4xf32> to vector<4xi32>
  vector.print %r17 : vector<4xi32>
  %r18 = vector.step : vector<5xindex>
  vector.print %r18 : vector<5xindex>
  %r19 = vector.constant_mask [2, 1] : vector<3x2xi1>
  vector.print %r19 : vector<3x2xi1>
  %r20 = vector.create_mask %c1, %c3 : vector<2x4xi1>
  vector.print %r20 : vector<2x4xi1>
  %r21 = vector.fma %v, %v, %squares : vector<4xf32>
  vector.print %r21 : vector<4xf32>
  %r22 = arith.cmpf olt, %v, %squares : vector<4xf32>
  vector.print %r22 : vector<4xi1>
  %r23 = arith.select %k, %v, %squares : vector<4xi1>, vector<4xf32>
  vector.print %r23 : vector<4xf32>
  %loop:3 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %v, %s = %f, %b = %squares) -> (vector<4xf32>, f32, vector<4xf32>) {
    %item = vector.extract %a[%i] : f32 from vector<4xf32>
    %sum = arith.addf %s, %item : f32
    %first = arith.cmpi eq, %i, %c0 : index
    %next = scf.if %first -> vector<4xf32> {
      scf.yield %a : vector<4xf32>
    } else {
      %changed = vector.insert %sum, %a[%i] : f32 into vector<4xf32>
      scf.yield %changed : vector<4xf32>
    }
    scf.yield %b, %sum, %next : vector<4xf32>, f32, vector<4xf32>
  }
  %r24 = vector.shuffle %loop#0, %loop#2 [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xf32>, vector<4xf32>
  vector.print %r24 : vector<8xf32>
  %doubled = scf.while (%a = %u) : (vector<3xf32>) -> vector<3xf32> {
    %least = vector.reduction <minimumf>, %a : vector<3xf32> into f32
    %more = arith.cmpf ogt, %least, %f : f32
    scf.condition(%more) %a : vector<3xf32>
  } do {
  ^bb0(%a: vector<3xf32>):
    %twice = arith.addf %a, %a : vector<3xf32>
    scf.yield %twice : vector<3xf32>
  }
  %r25 = math.absf %doubled : vector<3xf32>
  vector.print %r25 : vector<3xf32>
  return
}

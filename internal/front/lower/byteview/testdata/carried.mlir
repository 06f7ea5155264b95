// Views that share bytes with others, chosen by loops and branches.
!row = memref<4xi32>
func.func @main(%bytes: memref<48xi8>, %x: !row, %flip: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  %low = memref.view %bytes[%c0][] : memref<48xi8> to !row
  %high = memref.view %bytes[%c32][] : memref<48xi8> to !row
  %start = arith.select %flip, %low, %high : !row
  %ends:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%from = %start, %to = %low) -> (!row, !row) {
    linalg.add ins(%from, %x : !row, !row) outs(%to : !row)
    scf.yield %to, %from : !row, !row
  }
  %last:2 = scf.while (%v = %ends#1, %n = %c0) : (!row, index) -> (index, !row) {
    %more = arith.cmpi slt, %n, %c1 : index
    scf.condition(%more) %n, %v : index, !row
  } do {
  ^bb0(%n: index, %v: !row):
    linalg.mul ins(%v, %v : !row, !row) outs(%v : !row)
    %next = scf.if %flip -> !row {
      %middle = memref.view %bytes[%c8][] : memref<48xi8> to !row
      scf.yield %middle : !row
    } else {
      scf.yield %ends#0 : !row
    }
    scf.yield %next, %c1 : !row, index
  }
  memref.copy %last#1, %x : !row to !row
  return
}

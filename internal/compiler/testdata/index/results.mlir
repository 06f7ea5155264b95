// The host gets all 64 bits of an index that the device has loaded, chosen or summed.
// call: 3xi64=5000000000,-7,4294967296 i64=3
// call: 3xi64=1,2,3 i64=-9000000000
func.func @main(%x: tensor<3xindex>, %k: index) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %a = tensor.extract %x[%c0] : tensor<3xindex>
  %b = arith.muli %a, %k : index
  %s = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %k) -> index {
    %v = tensor.extract %x[%i] : tensor<3xindex>
    %u = arith.addi %t, %v : index
    scf.yield %u : index
  }
  %n = arith.addi %s, %c1 : index
  %w:2 = scf.while (%v = %a, %count = %k) : (index, index) -> (index, index) {
    %more = arith.cmpi sgt, %v, %c1 : index
    scf.condition(%more) %v, %count : index, index
  } do {
  ^bb0(%v: index, %count: index):
    %third = arith.divui %v, %c3 : index
    %twice = arith.addi %count, %count : index
    scf.yield %third, %twice : index, index
  }
  return %a, %b, %n, %w#1 : index, index, index, index
}

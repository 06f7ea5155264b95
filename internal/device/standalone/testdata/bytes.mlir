// inputs: 42xi8 index=6 f8E4M3FN=3
func.func @main(%bytes: memref<?xi8>, %n: index, %step: f8E4M3FN) {
  %start = arith.constant 16 : index
  %words = memref.view %bytes[%start][%n] : memref<?xi8> to memref<?xi32>
  linalg.map ins(%words : memref<?xi32>) outs(%words : memref<?xi32>) (%w: i32, %old: i32) {
    %more = arith.fptosi %step : f8E4M3FN to i32
    %sum = arith.addi %w, %more : i32
    linalg.yield %sum : i32
  }
  return
}

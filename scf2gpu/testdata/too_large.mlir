// fails: over the limit of 2^31 - 1 elements
// args: i64=65536
// args: i64=-1
func.func @main(%n: index) -> memref<?x32768xi8> {
  %a = memref.alloc(%n) : memref<?x32768xi8>
  return %a : memref<?x32768xi8>
}

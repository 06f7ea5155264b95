// A tile size of "no limit" gives one tile.
// call: i64=1000 i64=9223372036854775807
// call: i64=-9223372036854775807 i64=2
func.func @main(%n: index, %tile: index) -> index {
  %r = affine.apply affine_map<()[n, t] -> (n ceildiv t)>()[%n, %tile]
  return %r : index
}

// A constant is made with a dynamic shape, which cannot be read back.
// passes: canonicalize sccp int-range-optimizations
func.func @f(%x: tensor<?xi32>) -> tensor<?xi32> {
  %r = arith.xori %x, %x : tensor<?xi32>
  return %r : tensor<?xi32>
}

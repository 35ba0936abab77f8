// A product with one becomes an `arith.extsi` to `index`, which is not valid.
// passes: canonicalize
func.func @f(%x: index) -> index {
  %one = arith.constant 1 : index
  %low, %high = arith.mulsi_extended %x, %one : index
  return %high : index
}

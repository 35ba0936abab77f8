// An unsigned cast to a narrower type and back is folded away, though it drops the high bits.
// passes: canonicalize
// gives: 4294967294
func.func @f(%x: index) -> index {
  %narrow = arith.index_castui %x : index to i32
  %wide = arith.index_castui %narrow : i32 to index
  return %wide : index
}

func.func @main() -> i64 {
  %x = arith.constant -2 : index
  %r = call @f(%x) : (index) -> index
  %n = arith.index_cast %r : index to i64
  return %n : i64
}

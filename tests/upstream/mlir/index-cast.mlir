// A cast to a narrower type and back is folded away, though it drops the high bits.
// passes: canonicalize
// gives: 1
func.func @f(%x: index) -> index {
  %narrow = arith.index_cast %x : index to i32
  %wide = arith.index_cast %narrow : i32 to index
  return %wide : index
}

func.func @main() -> i64 {
  %x = arith.constant 4294967297 : index
  %r = call @f(%x) : (index) -> index
  %n = arith.index_cast %r : index to i64
  return %n : i64
}

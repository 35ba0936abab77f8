// Folding a sum with poison crashes.
// passes: canonicalize sccp
func.func @f(%x: i32) -> i1 {
  %poison = ub.poison : i32
  %sum, %carry = arith.addui_extended %x, %poison : i32, i1
  return %carry : i1
}

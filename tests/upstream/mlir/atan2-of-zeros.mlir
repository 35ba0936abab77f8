// atan2(0, 0) is folded to NaN. At run time it is 0, as in C.
// passes: canonicalize sccp
// gives: 0
func.func @f() -> f32 {
  %zero = arith.constant 0.0 : f32
  %r = math.atan2 %zero, %zero : f32
  return %r : f32
}

func.func @main() -> i64 {
  %r = call @f() : () -> f32
  %bits = arith.bitcast %r : f32 to i32
  %n = arith.extui %bits : i32 to i64
  return %n : i64
}

// An unsigned loop whose step has its top bit set is taken to have no trips.
// passes: canonicalize
// gives: 1
func.func @f(%lower: i32, %upper: i32) -> i64 {
  %step = arith.constant 0x80000000 : i32
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %r = scf.for unsigned %i = %lower to %upper step %step iter_args(%ran = %zero) -> (i64) : i32 {
    scf.yield %one : i64
  }
  return %r : i64
}

func.func @main() -> i64 {
  %lower = arith.constant 0 : i32
  %upper = arith.constant 1 : i32
  %r = call @f(%lower, %upper) : (i32, i32) -> i64
  return %r : i64
}

// A remainder by zero is hoisted from a loop that has no trips.
// passes: loop-invariant-code-motion
// gives: 7
func.func @f(%trips: index, %start: i64, %divisor: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %trips step %c1 iter_args(%last = %start) -> (i64) {
    %next = arith.remsi %start, %divisor : i64
    scf.yield %next : i64
  }
  return %r : i64
}

func.func @main() -> i64 {
  %trips = arith.constant 0 : index
  %start = arith.constant 7 : i64
  %zero = arith.constant 0 : i64
  %r = call @f(%trips, %start, %zero) : (index, i64, i64) -> i64
  return %r : i64
}

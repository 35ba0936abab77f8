// A read out of bounds is hoisted from a loop that has no trips.
// passes: loop-invariant-code-motion
// gives: 7
func.func @f(%trips: index, %start: i64, %table: tensor<1xi64>, %at: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %trips step %c1 iter_args(%last = %start) -> (i64) {
    %next = tensor.extract %table[%at] : tensor<1xi64>
    scf.yield %next : i64
  }
  return %r : i64
}

func.func @main() -> i64 {
  %trips = arith.constant 0 : index
  %start = arith.constant 7 : i64
  %table = arith.constant dense<1> : tensor<1xi64>
  %far = arith.constant 0x1000000000000 : index
  %r = call @f(%trips, %start, %table, %far) : (index, i64, tensor<1xi64>, index) -> i64
  return %r : i64
}

// A loop is given the static size of the tensor that it starts from, though it yields another size.
// passes: canonicalize
// gives: 3
func.func @f(%first: tensor<1xf32>, %later: tensor<?xf32>, %trips: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = tensor.cast %first : tensor<1xf32> to tensor<?xf32>
  %last = scf.for %i = %c0 to %trips step %c1 iter_args(%carried = %start) -> (tensor<?xf32>) {
    scf.yield %later : tensor<?xf32>
  }
  %size = tensor.dim %last, %c0 : tensor<?xf32>
  return %size : index
}

func.func @main() -> i64 {
  %c3 = arith.constant 3 : index
  %first = arith.constant dense<0.0> : tensor<1xf32>
  %later = tensor.empty(%c3) : tensor<?xf32>
  %r = call @f(%first, %later, %c3) : (tensor<1xf32>, tensor<?xf32>, index) -> index
  %n = arith.index_cast %r : index to i64
  return %n : i64
}

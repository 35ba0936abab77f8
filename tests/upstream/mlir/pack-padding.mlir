// Packing a splat constant is folded to a splat, whatever the padding value is.
// passes: canonicalize sccp
// gives: 7
func.func @f(%padding: i64) -> tensor<1x2xi64> {
  %ones = arith.constant dense<1> : tensor<1xi64>
  %empty = tensor.empty() : tensor<1x2xi64>
  %r = linalg.pack %ones padding_value(%padding : i64) inner_dims_pos = [0] inner_tiles = [2] into %empty
    : tensor<1xi64> -> tensor<1x2xi64>
  return %r : tensor<1x2xi64>
}

func.func @main() -> i64 {
  %padding = arith.constant 7 : i64
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %packed = call @f(%padding) : (i64) -> tensor<1x2xi64>
  %r = tensor.extract %packed[%c0, %c1] : tensor<1x2xi64>
  return %r : i64
}

// Ops that are no perfect loop nests, each of which becomes a dispatch.
func.func @sort(%x: tensor<12x300xf32>) -> tensor<12x300xf32> {
  %e = tensor.empty() : tensor<12x300xf32>
  %r = iree_linalg_ext.sort dimension(1) ins(%x : tensor<12x300xf32>) outs(%e : tensor<12x300xf32>) {
  ^bb0(%a: f32, %b: f32):
    %less = arith.cmpf olt, %a, %b : f32
    iree_linalg_ext.yield %less : i1
  } -> tensor<12x300xf32>
  return %r : tensor<12x300xf32>
}
func.func @scan(%x: tensor<12x300xf32>, %total: tensor<12xf32>) -> tensor<12x300xf32> {
  %e = tensor.empty() : tensor<12x300xf32>
  %r:2 = iree_linalg_ext.scan dimension(1) inclusive(true) ins(%x : tensor<12x300xf32>) outs(%e, %total : tensor<12x300xf32>, tensor<12xf32>) {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    iree_linalg_ext.yield %sum : f32
  } -> tensor<12x300xf32>, tensor<12xf32>
  return %r#0 : tensor<12x300xf32>
}
func.func @gather(%table: tensor<1000x96xf32>, %rows: tensor<?x1xi32>) -> tensor<?x96xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %rows, %c0 : tensor<?x1xi32>
  %e = tensor.empty(%n) : tensor<?x96xf32>
  %picked = iree_linalg_ext.gather dimension_map = [0] ins(%table, %rows : tensor<1000x96xf32>, tensor<?x1xi32>) outs(%e : tensor<?x96xf32>) -> tensor<?x96xf32>
  return %picked : tensor<?x96xf32>
}
func.func @pool(%x: tensor<2x31x31x16xf32>, %start: tensor<2x15x15x16xf32>) -> tensor<2x15x15x16xf32> {
  %window = tensor.empty() : tensor<3x3xf32>
  %r = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>} ins(%x, %window : tensor<2x31x31x16xf32>, tensor<3x3xf32>) outs(%start : tensor<2x15x15x16xf32>) -> tensor<2x15x15x16xf32>
  return %r : tensor<2x15x15x16xf32>
}
func.func @int8(%a: tensor<3x64x128xi8>, %b: tensor<3x128x96xi8>, %c: tensor<3x64x96xi32>) -> tensor<3x64x96xi32> {
  %r = linalg.batch_matmul ins(%a, %b : tensor<3x64x128xi8>, tensor<3x128x96xi8>) outs(%c : tensor<3x64x96xi32>) -> tensor<3x64x96xi32>
  return %r : tensor<3x64x96xi32>
}
func.func @pack(%x: tensor<100x70xf32>) -> tensor<13x9x8x8xf32> {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<13x9x8x8xf32>
  %r = linalg.pack %x padding_value(%zero : f32) inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %e : tensor<100x70xf32> -> tensor<13x9x8x8xf32>
  return %r : tensor<13x9x8x8xf32>
}

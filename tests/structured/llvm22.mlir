// Ops that LLVM 22 spells differently, as it prints them.
func.func @linalg_elementwise_1(%arg0: tensor<4x8xf32>) {
  %0 = linalg.elementwise kind=#linalg.elementwise_kind<add> ins(%arg0, %arg0 : tensor<4x8xf32>, tensor<4x8xf32>) outs(%arg0 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}
func.func @linalg_add_2(%arg0: tensor<4x8xf32>) {
  %0 = linalg.add ins(%arg0, %arg0 : tensor<4x8xf32>, tensor<4x8xf32>) outs(%arg0 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}
func.func @memref_alloc_3(%arg0: index) {
  %alloc = memref.alloc(%arg0) {alignment = 64 : i64} : memref<?x8xf32>
  return
}
func.func @memref_load_4(%arg0: memref<4x8xf32>, %arg1: index) {
  %0 = memref.load %arg0[%arg1, %arg1] {alignment = 64 : i64, nontemporal = true, x} : memref<4x8xf32>
  return
}
func.func @memref_store_5(%arg0: f32, %arg1: memref<4x8xf32>, %arg2: index) {
  memref.store %arg0, %arg1[%arg2, %arg2] {alignment = 64 : i64, nontemporal = true, x} : memref<4x8xf32>
  return
}
func.func @vector_maskedload_6(%arg0: memref<32xf32>, %arg1: index, %arg2: vector<4xi1>, %arg3: vector<4xf32>) {
  %0 = vector.maskedload %arg0[%arg1], %arg2, %arg3 {alignment = 4 : i64} : memref<32xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return
}
func.func @vector_load_7(%arg0: memref<32xf32>, %arg1: index) {
  %0 = vector.load %arg0[%arg1] {alignment = 4 : i64, nontemporal = true} : memref<32xf32>, vector<4xf32>
  return
}
func.func @vector_scan_8(%arg0: vector<4x8xf32>, %arg1: vector<4xf32>) {
  %dest, %accumulated_value = vector.scan <add>, %arg0, %arg1 {inclusive = true, reduction_dim = 1 : i64} : vector<4x8xf32>, vector<4xf32>
  return
}
memref.global "private" constant @g : memref<2xf32> = dense<[1.000000e+00, 2.000000e+00]> {alignment = 64 : i64}
memref.global @h : memref<2xf32> = uninitialized
func.func @q() {
  %0 = memref.get_global @g : memref<2xf32>
  return
}
func.func @bufferization_alloc_tensor_10() {
  %0 = bufferization.alloc_tensor() {memory_space = 1 : i32} : tensor<4x8xf32>
  return
}
func.func @vector_extract_strided_slice_11(%arg0: vector<8xf32>) {
  %0 = vector.extract_strided_slice %arg0 {offsets = [0], sizes = [4], strides = [1]} : vector<8xf32> to vector<4xf32>
  return
}
func.func @linalg_abs_12(%arg0: tensor<4x8xf32>) {
  %0 = linalg.abs ins(%arg0 : tensor<4x8xf32>) outs(%arg0 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}
func.func @linalg_square_13(%arg0: tensor<4x8xf32>) {
  %0 = linalg.square ins(%arg0 : tensor<4x8xf32>) outs(%arg0 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}
func.func @linalg_reciprocal_14(%arg0: tensor<4x8xf32>) {
  %0 = linalg.reciprocal ins(%arg0 : tensor<4x8xf32>) outs(%arg0 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}
func.func @linalg_exp_15(%arg0: tensor<4x8xf32>) {
  %0 = linalg.exp ins(%arg0 : tensor<4x8xf32>) outs(%arg0 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}
func.func @linalg_max_16(%arg0: tensor<4x8xi32>) {
  %0 = linalg.max ins(%arg0, %arg0 : tensor<4x8xi32>, tensor<4x8xi32>) outs(%arg0 : tensor<4x8xi32>) -> tensor<4x8xi32>
  return
}
func.func @linalg_select_17(%arg0: tensor<4xi1>, %arg1: tensor<4xf32>) {
  %0 = linalg.select ins(%arg0, %arg1, %arg1 : tensor<4xi1>, tensor<4xf32>, tensor<4xf32>) outs(%arg1 : tensor<4xf32>) -> tensor<4xf32>
  return
}

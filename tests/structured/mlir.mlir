// Ops of MLIR's own dialects, as IREE 3.14 prints them.
func.func @tensor_concat_1(%arg0: tensor<4x8xf32>) {
  %concat = tensor.concat dim(0) %arg0, %arg0 : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<8x8xf32>
  return
}
func.func @tensor_gather_2(%arg0: tensor<4x8xf32>, %arg1: tensor<4x1xi32>) {
  %gather = tensor.gather %arg0[%arg1] gather_dims([0]) unique : (tensor<4x8xf32>, tensor<4x1xi32>) -> tensor<4x8xf32>
  return
}
func.func @tensor_scatter_3(%arg0: tensor<4x8xf32>, %arg1: tensor<4x1xi32>) {
  %scatter = tensor.scatter %arg0 into %arg0[%arg1] scatter_dims([0]) unique : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x1xi32>) -> tensor<4x8xf32>
  return
}
func.func @tensor_splat_4(%arg0: f32, %arg1: index) {
  %splat = tensor.splat %arg0[%arg1] : tensor<?x8xf32>
  return
}
func.func @tensor_generate_5(%arg0: index, %arg1: f32) {
  %generated = tensor.generate %arg0 {
  ^bb0(%arg2: index, %arg3: index):
    tensor.yield %arg1 : f32
  } {x} : tensor<?x8xf32>
  return
}
func.func @tensor_pad_6(%arg0: tensor<4x8xf32>, %arg1: index, %arg2: f32) {
  %padded = tensor.pad %arg0 nofold low[%arg1, 0] high[0, 0] {
  ^bb0(%arg3: index, %arg4: index):
    tensor.yield %arg2 : f32
  } {x} : tensor<4x8xf32> to tensor<?x8xf32>
  return
}
func.func @tensor_dim_7(%arg0: tensor<4x8xf32>, %arg1: index) {
  %dim = tensor.dim {x} %arg0, %arg1 : tensor<4x8xf32>
  return
}
func.func @tensor_from_elements_8(%arg0: f32) {
  %from_elements = tensor.from_elements %arg0 {x} : tensor<f32>
  return
}
func.func @linalg_pack_9(%arg0: tensor<4x8xf32>, %arg1: f32, %arg2: index, %arg3: tensor<8x?x?xf32>) {
  %pack = linalg.pack %arg0 padding_value(%arg1 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%arg2] into %arg3 : tensor<4x8xf32> -> tensor<8x?x?xf32>
  return
}
func.func @linalg_unpack_10(%arg0: tensor<2x8x2xf32>, %arg1: tensor<4x8xf32>) {
  %unpack = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %arg1 : tensor<2x8x2xf32> -> tensor<4x8xf32>
  return
}
func.func @linalg_softmax_11(%arg0: tensor<4x8xf32>) {
  %0 = linalg.softmax {x} dimension(1) ins(%arg0 : tensor<4x8xf32>) outs(%arg0 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}
func.func @linalg_elementwise_12(%arg0: tensor<4x8xf32>) {
  %0 = linalg.elementwise <add> ins(%arg0, %arg0 : tensor<4x8xf32>, tensor<4x8xf32>) outs(%arg0 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}
func.func @linalg_elementwise_13(%arg0: tensor<8x4xf32>, %arg1: tensor<4x8xf32>) {
  %0 = linalg.elementwise <add> indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>] {x} ins(%arg0, %arg1 : tensor<8x4xf32>, tensor<4x8xf32>) outs(%arg1 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}
func.func @linalg_copy_14(%arg0: tensor<4x8xi32>, %arg1: tensor<4x8xf32>) {
  %0 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%arg0 : tensor<4x8xi32>) outs(%arg1 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}
func.func @linalg_copy_15(%arg0: tensor<4x8xi32>, %arg1: tensor<4x8xf32>) {
  %0 = linalg.copy ins(%arg0 : tensor<4x8xi32>) outs(%arg1 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}
func.func @linalg_matmul_16(%arg0: tensor<4x8xf32>, %arg1: tensor<8x4xf32>, %arg2: tensor<4x4xf32>) {
  %0 = linalg.matmul ins(%arg0, %arg1 : tensor<4x8xf32>, tensor<8x4xf32>) outs(%arg2 : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}
func.func @linalg_matmul_17(%arg0: tensor<4x8xf32>, %arg1: tensor<4x4xf32>) {
  %0 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] {cast = #linalg.type_fn<cast_unsigned>} ins(%arg0, %arg0 : tensor<4x8xf32>, tensor<4x8xf32>) outs(%arg1 : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}
func.func @linalg_contract_18(%arg0: tensor<4x8xf32>, %arg1: tensor<4x4xf32>) {
  %0 = linalg.contract indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] {x} ins(%arg0, %arg0 : tensor<4x8xf32>, tensor<4x8xf32>) outs(%arg1 : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}
func.func @linalg_conv_1d_nwc_wcf_19(%arg0: tensor<1x1x1xf32>) {
  %0 = linalg.conv_1d_nwc_wcf ins(%arg0, %arg0 : tensor<1x1x1xf32>, tensor<1x1x1xf32>) outs(%arg0 : tensor<1x1x1xf32>) -> tensor<1x1x1xf32>
  return
}
func.func @linalg_batch_reduce_matmul_20(%arg0: tensor<1x4x4xf32>, %arg1: tensor<4x4xf32>) {
  %0 = linalg.batch_reduce_matmul ins(%arg0, %arg0 : tensor<1x4x4xf32>, tensor<1x4x4xf32>) outs(%arg1 : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}
func.func @linalg_map_21(%arg0: tensor<4x8xf32>) {
  %mapped = linalg.map { arith.addf {x} } ins(%arg0, %arg0 : tensor<4x8xf32>, tensor<4x8xf32>) outs(%arg0 : tensor<4x8xf32>) {y}
  return
}
func.func @linalg_map_22(%arg0: tensor<4x8xf32>) {
  %mapped = linalg.map ins(%arg0 : tensor<4x8xf32>) outs(%arg0 : tensor<4x8xf32>) {y}
    (%in: f32, %init: f32) {
      linalg.yield %in : f32
    }
  return
}
func.func @linalg_reduce_23(%arg0: tensor<4x8xf32>, %arg1: tensor<4xf32>) {
  %reduced = linalg.reduce { arith.subf } ins(%arg0 : tensor<4x8xf32>) outs(%arg1 : tensor<4xf32>) dimensions = [1]  {y}
  return
}
func.func @linalg_reduce_24(%arg0: tensor<4x8xf32>, %arg1: tensor<4xf32>) {
  %reduced = linalg.reduce ins(%arg0 : tensor<4x8xf32>) outs(%arg1 : tensor<4xf32>) dimensions = [1] 
    (%in: f32, %init: f32) {
      %0 = arith.subf %in, %init : f32
      linalg.yield %0 : f32
    }
  return
}
func.func @linalg_reduce_25(%arg0: tensor<4x8xf32>, %arg1: tensor<4xf32>) {
  %reduced = linalg.reduce { arith.subf } ins(%arg0 : tensor<4x8xf32>) outs(%arg1 : tensor<4xf32>) dimensions = [1] 
  return
}
func.func @linalg_broadcast_26(%arg0: tensor<4xf32>, %arg1: tensor<4x8xf32>) {
  %broadcasted = linalg.broadcast ins(%arg0 : tensor<4xf32>) outs(%arg1 : tensor<4x8xf32>) dimensions = [1]  {y}
  return
}
func.func @linalg_generic_27(%arg0: tensor<4xf32>) {
  %0 = linalg.generic {doc = "d", indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"], library_call = "l"} outs(%arg0 : tensor<4xf32>) attrs =  {y} {
  ^bb0(%out: f32):
    %1 = linalg.index 0 {z} : index
    linalg.yield %out {z} : f32
  } -> tensor<4xf32>
  return
}
func.func @affine_linearize_index_28(%arg0: index, %arg1: index) {
  %0 = affine.linearize_index disjoint [%arg0, %arg1] by (%arg0, 4) {x} : index
  return
}
func.func @affine_delinearize_index_29(%arg0: vector<4xindex>, %arg1: index) {
  %0:2 = affine.delinearize_index %arg0 into (4, %arg1) : vector<4xindex>, vector<4xindex>
  return
}
func.func @affine_apply_30(%arg0: index) {
  %0 = affine.apply affine_map<()[s0] -> (s0)>()[%arg0] {x}
  return
}
func.func @memref_alloca_31(%arg0: index) {
  %alloca = memref.alloca(%arg0) alignment = 64 : memref<?x8xf32>
  return
}
func.func @memref_alloc_32(%arg0: index) {
  %alloc = memref.alloc(%arg0) alignment = 64 {x} : memref<?x8xf32>
  return
}
func.func @memref_load_33(%arg0: memref<4x8xf32>, %arg1: index) {
  %0 = memref.load %arg0[%arg1, %arg1] alignment(64) nontemporal(true) invariant(true) {x} : memref<4x8xf32>
  return
}
func.func @memref_store_34(%arg0: f32, %arg1: memref<4x8xf32>, %arg2: index) {
  memref.store %arg0, %arg1[%arg2, %arg2] alignment(64) nontemporal(true) {x} : memref<4x8xf32>
  return
}
func.func @memref_load_35(%arg0: memref<4x8xf32>, %arg1: index) {
  %0 = memref.load %arg0[%arg1, %arg1] : memref<4x8xf32>
  return
}
func.func @memref_realloc_36(%arg0: memref<32xf32>) {
  %0 = memref.realloc %arg0 alignment = 8 : memref<32xf32> to memref<64xf32>
  return
}
func.func @memref_atomic_rmw_37(%arg0: f32, %arg1: memref<32xf32>, %arg2: index) {
  %0 = memref.atomic_rmw addf %arg0, %arg1[%arg2] : (f32, memref<32xf32>) -> f32
  return
}
func.func @memref_generic_atomic_rmw_38(%arg0: memref<32xf32>, %arg1: index) {
  %0 = memref.generic_atomic_rmw %arg0[%arg1] : memref<32xf32> {
  ^bb0(%arg2: f32):
    memref.atomic_yield %arg2 : f32
  }
  return
}
func.func @memref_view_39(%arg0: memref<128xi8>, %arg1: index, %arg2: index) {
  %view = memref.view %arg0[%arg1][%arg2] : memref<128xi8> to memref<?x8xf32>
  return
}
func.func @memref_extract_aligned_pointer_as_index_40(%arg0: memref<4x8xf32>) {
  %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<4x8xf32> -> index
  return
}
func.func @memref_distinct_objects_41(%arg0: memref<4x8xf32>) {
  %0 = memref.distinct_objects %arg0 : memref<4x8xf32>
  return
}
func.func @vector_contract_42(%arg0: vector<4xf32>, %arg1: f32) {
  %0 = vector.contract {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<add>} %arg0, %arg0, %arg1 {x} : vector<4xf32>, vector<4xf32> into f32
  return
}
func.func @vector_constant_mask_43() {
  %0 = vector.constant_mask [2] : vector<4xi1>
  return
}
func.func @vector_deinterleave_44(%arg0: vector<8xf32>) {
  %resultEven, %resultOdd = vector.deinterleave %arg0 : vector<8xf32> -> vector<4xf32>
  return
}
func.func @vector_interleave_45(%arg0: vector<4xf32>) {
  %0 = vector.interleave %arg0, %arg0 : vector<4xf32> -> vector<8xf32>
  return
}
func.func @vector_gather_46(%arg0: memref<32xf32>, %arg1: index, %arg2: vector<4xi32>, %arg3: vector<4xi1>, %arg4: vector<4xf32>) {
  %0 = vector.gather %arg0[%arg1] [%arg2], %arg3, %arg4 : memref<32xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return
}
func.func @vector_maskedload_47(%arg0: memref<32xf32>, %arg1: index, %arg2: vector<4xi1>, %arg3: vector<4xf32>) {
  %0 = vector.maskedload %arg0[%arg1], %arg2, %arg3 alignment = 4 : memref<32xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return
}
func.func @vector_load_48(%arg0: memref<32xf32>, %arg1: index) {
  %0 = vector.load %arg0[%arg1] alignment = 4 nontemporal = true : memref<32xf32>, vector<4xf32>
  return
}
func.func @vector_load_49(%arg0: memref<32xf32>, %arg1: index) {
  %0 = vector.load %arg0[%arg1] : memref<32xf32>, vector<4xf32>
  return
}
func.func @vector_scatter_50(%arg0: tensor<8xf32>, %arg1: index, %arg2: vector<4xi32>, %arg3: vector<4xi1>, %arg4: vector<4xf32>) {
  %0 = vector.scatter %arg0[%arg1] [%arg2], %arg3, %arg4 : tensor<8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<8xf32>
  return
}
func.func @vector_mask_51(%arg0: vector<4xi1>, %arg1: vector<4xf32>, %arg2: memref<32xf32>, %arg3: index, %arg4: f32) {
  %0 = vector.mask %arg0, %arg1 { vector.transfer_read %arg2[%arg3], %arg4 : memref<32xf32>, vector<4xf32> } {x} : vector<4xi1> -> vector<4xf32>
  return
}
func.func @vector_mask_52(%arg0: vector<4xi1>, %arg1: vector<4xf32>, %arg2: memref<32xf32>, %arg3: index) {
  vector.mask %arg0 { vector.transfer_write %arg1, %arg2[%arg3] : vector<4xf32>, memref<32xf32> } : vector<4xi1>
  return
}
func.func @vector_transfer_read_53(%arg0: memref<4x8xf32>, %arg1: index, %arg2: f32, %arg3: vector<4xi1>) {
  %0 = vector.transfer_read %arg0[%arg1, %arg1], %arg2, %arg3 {permutation_map = affine_map<(d0, d1) -> (d0)>} : memref<4x8xf32>, vector<4xf32>
  return
}
func.func @vector_outerproduct_54(%arg0: vector<4xf32>, %arg1: vector<4x4xf32>) {
  %0 = vector.outerproduct %arg0, %arg0, %arg1 {kind = #vector.kind<mul>} : vector<4xf32>, vector<4xf32>
  return
}
func.func @vector_outerproduct_55(%arg0: vector<4xf32>, %arg1: f32) {
  %0 = vector.outerproduct %arg0, %arg1 : vector<4xf32>, f32
  return
}
func.func @vector_print_56(%arg0: vector<4xf32>) {
  vector.print %arg0 : vector<4xf32> punctuation <comma>
  return
}
func.func @vector_print_57() {
  vector.print str "x"
  return
}
func.func @vector_reduction_58(%arg0: vector<4xf32>) {
  %0 = vector.reduction <add>, %arg0 fastmath<fast> : vector<4xf32> into f32
  return
}
func.func @vector_multi_reduction_59(%arg0: vector<4x8xf32>, %arg1: vector<4xf32>) {
  %0 = vector.multi_reduction <add>, %arg0, %arg1 fastmath<fast> [1] : vector<4x8xf32> to vector<4xf32>
  return
}
func.func @vector_multi_reduction_60(%arg0: vector<4x8xf32>, %arg1: vector<4xf32>) {
  %0 = vector.multi_reduction <add>, %arg0, %arg1 [1] : vector<4x8xf32> to vector<4xf32>
  return
}
func.func @vector_scan_61(%arg0: vector<4x8xf32>, %arg1: vector<4xf32>) {
  %result, %accumulated_value = vector.scan <add>, %arg0, %arg1 reduction_dim = 1, inclusive = true : vector<4x8xf32>, vector<4xf32>
  return
}
func.func @vector_shuffle_62(%arg0: vector<4xf32>) {
  %0 = vector.shuffle %arg0, %arg0 [0, 1, 2, 7] : vector<4xf32>, vector<4xf32>
  return
}
func.func @vector_extract_63(%arg0: vector<4x8xf32>, %arg1: index) {
  %0 = vector.extract %arg0[%arg1] {x} : vector<8xf32> from vector<4x8xf32>
  return
}
func.func @vector_insert_64(%arg0: vector<8xf32>, %arg1: vector<4x8xf32>, %arg2: index) {
  %0 = vector.insert %arg0, %arg1 [%arg2] {x} : vector<8xf32> into vector<4x8xf32>
  return
}
func.func @vector_scalable_extract_65(%arg0: vector<[4]xf32>) {
  %0 = vector.scalable.extract %arg0[0] : vector<4xf32> from vector<[4]xf32>
  return
}
func.func @vector_vscale_66() {
  %vscale = vector.vscale
  return
}
func.func @complex_mul_67(%arg0: complex<f32>) {
  %0 = complex.mul %arg0, %arg0 fastmath<fast> : complex<f32>
  return
}
func.func @complex_constant_68() {
  %cst = complex.constant [1.000000e+00 : f32, 2.000000e+00 : f32] : complex<f32>
  return
}
func.func @scf_forall_69(%arg0: index, %arg1: index, %arg2: tensor<4x8xf32>) {
  %0 = scf.forall (%arg3, %arg4) = (0, %arg0) to (%arg1, 4) step (1, 2) shared_outs(%arg5 = %arg2) -> (tensor<4x8xf32>) {
    scf.forall.in_parallel {
    }
  } {mapping = [#gpu.thread<x>, #gpu.thread<y>]}
  return
}
func.func @bufferization_alloc_tensor_70(%arg0: index, %arg1: index) {
  %0 = bufferization.alloc_tensor(%arg0) size_hint=%arg1 <{memory_space = 1 : i32}> {x} : tensor<?x8xf32>
  return
}
func.func @bufferization_alloc_tensor_71(%arg0: tensor<4x8xf32>) {
  %0 = bufferization.alloc_tensor() copy(%arg0) : tensor<4x8xf32>
  return
}
func.func @bufferization_clone_72(%arg0: memref<4x8xf32>) {
  %0 = bufferization.clone %arg0 : memref<4x8xf32> to memref<4x8xf32>
  return
}
func.func @bufferization_materialize_in_destination_73(%arg0: tensor<4x8xf32>) {
  %0 = bufferization.materialize_in_destination %arg0 in %arg0 : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}
func.func @bufferization_materialize_in_destination_74(%arg0: tensor<4x8xf32>, %arg1: memref<4x8xf32>) {
  bufferization.materialize_in_destination %arg0 in restrict writable %arg1 : (tensor<4x8xf32>, memref<4x8xf32>) -> ()
  return
}
func.func @bufferization_dealloc_tensor_75(%arg0: tensor<4x8xf32>) {
  bufferization.dealloc_tensor %arg0 : tensor<4x8xf32>
  return
}
func.func @bufferization_to_tensor_76(%arg0: memref<4x8xf32>) {
  %0 = bufferization.to_tensor %arg0 restrict writable : memref<4x8xf32> to tensor<4x8xf32>
  return
}
func.func @bufferization_to_buffer_77(%arg0: tensor<4x8xf32>) {
  %0 = bufferization.to_buffer %arg0 read_only : tensor<4x8xf32> to memref<4x8xf32>
  return
}
memref.global "private" constant @g : memref<2xf32> = dense<[1.000000e+00, 2.000000e+00]> alignment = 64
memref.global @h : memref<2xf32> = uninitialized
func.func @linalg_winograd_filter_transform_79(%arg0: tensor<2x3x3x5xf32>, %arg1: tensor<6x6x5x2xf32>) {
  %0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%arg0 : tensor<2x3x3x5xf32>) outs(%arg1 : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  return
}
func.func @linalg_elementwise_80(%arg0: tensor<4x8xf32>) {
  %0 = linalg.elementwise <reciprocal> ins(%arg0 : tensor<4x8xf32>) outs(%arg0 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}
func.func @linalg_pack_81(%arg0: memref<4x8xf32>, %arg1: memref<2x8x2xf32>) {
  linalg.pack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %arg1 : memref<4x8xf32> -> memref<2x8x2xf32>
  return
}
func.func @linalg_softmax_82(%arg0: memref<4x8xf32>) {
  linalg.softmax dimension(1) ins(%arg0 : memref<4x8xf32>) outs(%arg0 : memref<4x8xf32>)
  return
}

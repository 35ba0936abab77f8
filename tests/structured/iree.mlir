// Ops of IREE's dialects and of the GPU dialects that it uses, as IREE 3.14 prints them.
func.func @iree_linalg_ext_sort_1(%arg0: tensor<4x8xf32>) {
  %0 = iree_linalg_ext.sort dimension(0) ins(%arg0 : tensor<4x8xf32>) outs(%arg0 : tensor<4x8xf32>) {
  ^bb0(%arg1: f32, %arg2: f32):
    %1 = arith.cmpf olt, %arg1, %arg2 : f32
    iree_linalg_ext.yield %1 : i1
  } -> tensor<4x8xf32>
  return
}
func.func @iree_linalg_ext_scatter_2(%arg0: tensor<4x8xf32>, %arg1: tensor<4x1xi32>) {
  %0 = iree_linalg_ext.scatter dimension_map = [0] unique_indices(true) ins(%arg0, %arg1 : tensor<4x8xf32>, tensor<4x1xi32>) outs(%arg0 : tensor<4x8xf32>) {
  ^bb0(%arg2: f32, %arg3: f32):
    iree_linalg_ext.yield %arg2 : f32
  } -> tensor<4x8xf32>
  return
}
func.func @iree_linalg_ext_scatter_3(%arg0: tensor<4x8xf32>, %arg1: tensor<4x1xi32>, %arg2: tensor<4xi1>) {
  %0 = iree_linalg_ext.scatter dimension_map = [0] unique_indices(false) ins(%arg0, %arg1, %arg2 : tensor<4x8xf32>, tensor<4x1xi32>, tensor<4xi1>) outs(%arg0 : tensor<4x8xf32>) {
  ^bb0(%arg3: f32, %arg4: f32):
    iree_linalg_ext.yield %arg3 : f32
  } -> tensor<4x8xf32>
  return
}
func.func @iree_linalg_ext_gather_4(%arg0: tensor<4x8xf32>, %arg1: tensor<4x1xi32>) {
  %0 = iree_linalg_ext.gather dimension_map = [0] ins(%arg0, %arg1 : tensor<4x8xf32>, tensor<4x1xi32>) outs(%arg0 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}
func.func @iree_linalg_ext_gather_5(%arg0: tensor<4x8xf32>, %arg1: tensor<4x1xi32>, %arg2: tensor<4xi1>) {
  %0 = iree_linalg_ext.gather dimension_map = [0] ins(%arg0, %arg1, %arg2 : tensor<4x8xf32>, tensor<4x1xi32>, tensor<4xi1>) outs(%arg0 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}
func.func @iree_linalg_ext_scan_6(%arg0: tensor<4x8xf32>, %arg1: tensor<4xf32>) {
  %0:2 = iree_linalg_ext.scan dimension(1) inclusive(true) ins(%arg0 : tensor<4x8xf32>) outs(%arg0, %arg1 : tensor<4x8xf32>, tensor<4xf32>) {
  ^bb0(%arg2: f32, %arg3: f32):
    iree_linalg_ext.yield %arg2 : f32
  } -> tensor<4x8xf32>, tensor<4xf32>
  return
}
func.func @iree_linalg_ext_fft_7(%arg0: index, %arg1: tensor<8xf32>) {
  %0:2 = iree_linalg_ext.fft ins(%arg0 : index) outs(%arg1, %arg1 : tensor<8xf32>, tensor<8xf32>) : tensor<8xf32>, tensor<8xf32>
  return
}
func.func @iree_linalg_ext_fft_8(%arg0: index, %arg1: tensor<4xf32>, %arg2: tensor<8xf32>) {
  %0:2 = iree_linalg_ext.fft ins(%arg0, %arg1, %arg1 : index, tensor<4xf32>, tensor<4xf32>) outs(%arg2, %arg2 : tensor<8xf32>, tensor<8xf32>) : tensor<8xf32>, tensor<8xf32>
  return
}
func.func @iree_linalg_ext_topk_9(%arg0: tensor<4x8xf32>, %arg1: tensor<4x8xi32>, %arg2: tensor<4x4xf32>, %arg3: tensor<4x4xi32>) {
  %0:2 = iree_linalg_ext.topk dimension(1) ins(%arg0, %arg1 : tensor<4x8xf32>, tensor<4x8xi32>) outs(%arg2, %arg3 : tensor<4x4xf32>, tensor<4x4xi32>) {
  ^bb0(%arg4: f32, %arg5: f32):
    %1 = arith.cmpf olt, %arg4, %arg5 : f32
    iree_linalg_ext.yield %1 : i1
  } -> tensor<4x4xf32>, tensor<4x4xi32>
  return
}
func.func @iree_linalg_ext_topk_v2_10(%arg0: tensor<4x8xf32>, %arg1: tensor<4x8xi32>, %arg2: tensor<4x4xf32>, %arg3: tensor<4x4xi32>) {
  %0:2 = iree_linalg_ext.topk_v2 dimension(1) is_sorted ins(%arg0, %arg1 : tensor<4x8xf32>, tensor<4x8xi32>) outs(%arg2, %arg3 : tensor<4x4xf32>, tensor<4x4xi32>) {
  ^bb0(%arg4: f32, %arg5: f32):
    %1 = arith.cmpf olt, %arg4, %arg5 : f32
    iree_linalg_ext.yield %1 : i1
  } -> tensor<4x4xf32>, tensor<4x4xi32>
  return
}
func.func @iree_linalg_ext_arg_compare_11(%arg0: tensor<4x8xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4xi32>, %arg3: index) {
  %0:2 = iree_linalg_ext.arg_compare dimension(1) ins(%arg0 : tensor<4x8xf32>) outs(%arg1, %arg2 : tensor<4xf32>, tensor<4xi32>) index_base(%arg3 : index) {
  ^bb0(%arg4: f32, %arg5: f32):
    %1 = arith.cmpf olt, %arg4, %arg5 : f32
    iree_linalg_ext.yield %1 : i1
  } -> tensor<4xf32>, tensor<4xi32>
  return
}
func.func @iree_linalg_ext_arg_compare_12(%arg0: tensor<4x8xf32>, %arg1: tensor<4x8xi32>, %arg2: tensor<4xf32>, %arg3: tensor<4xi32>) {
  %0:2 = iree_linalg_ext.arg_compare dimension(1) ins(%arg0, %arg1 : tensor<4x8xf32>, tensor<4x8xi32>) outs(%arg2, %arg3 : tensor<4xf32>, tensor<4xi32>) {
  ^bb0(%arg4: f32, %arg5: f32):
    %1 = arith.cmpf olt, %arg4, %arg5 : f32
    iree_linalg_ext.yield %1 : i1
  } -> tensor<4xf32>, tensor<4xi32>
  return
}
func.func @iree_linalg_ext_map_load_13(%arg0: tensor<4xf32>, %arg1: f32) {
  %0 = iree_linalg_ext.map_load %arg0 into %arg0 {
  ^bb0(%arg2: index):
    iree_linalg_ext.yield %arg2, %arg1 : index, f32
  } : tensor<4xf32> into tensor<4xf32> -> tensor<4xf32>
  return
}
func.func @iree_linalg_ext_map_store_14(%arg0: tensor<4xf32>, %arg1: i1) {
  %0 = iree_linalg_ext.map_store {x} %arg0 into %arg0 {
  ^bb0(%arg2: index):
    iree_linalg_ext.yield %arg2, %arg1 : index, i1
  } : tensor<4xf32> into tensor<4xf32> -> tensor<4xf32>
  return
}
func.func @iree_linalg_ext_winograd_input_transform_15(%arg0: tensor<1x10x10x4xf32>, %arg1: tensor<8x8x1x2x2x4xf32>) {
  %0 = iree_linalg_ext.winograd.input_transform output_tile_size(6) kernel_size(3) image_dimensions([1, 2]) ins(%arg0 : tensor<1x10x10x4xf32>) outs(%arg1 : tensor<8x8x1x2x2x4xf32>) -> tensor<8x8x1x2x2x4xf32>
  return
}
func.func @iree_linalg_ext_winograd_filter_transform_16(%arg0: tensor<3x3x4x4xf32>, %arg1: tensor<8x8x4x4xf32>) {
  %0 = iree_linalg_ext.winograd.filter_transform output_tile_size(6) kernel_size(3) kernel_dimensions([0, 1]) ins(%arg0 : tensor<3x3x4x4xf32>) outs(%arg1 : tensor<8x8x4x4xf32>) -> tensor<8x8x4x4xf32>
  return
}
func.func @iree_linalg_ext_winograd_output_transform_17(%arg0: tensor<8x8x1x2x2x4xf32>, %arg1: tensor<1x12x12x4xf32>) {
  %0 = iree_linalg_ext.winograd.output_transform output_tile_size(6) kernel_size(3) image_dimensions([1, 2]) ins(%arg0 : tensor<8x8x1x2x2x4xf32>) outs(%arg1 : tensor<1x12x12x4xf32>) -> tensor<1x12x12x4xf32>
  return
}
func.func @iree_linalg_ext_custom_op_18(%arg0: tensor<4xf32>) {
  %0 = iree_linalg_ext.custom_op{indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = [#iree_linalg_ext.iterator_type<parallel>]} ins(%arg0 : tensor<4xf32>) outs(%arg0 : tensor<4xf32>) {
  ^bb0(%arg1: tensor<?xf32>, %arg2: tensor<?xf32>):
    %1 = iree_linalg_ext.index 0 : index
    iree_linalg_ext.yield %arg1 : tensor<?xf32>
  } -> tensor<4xf32>
  return
}
func.func @iree_linalg_ext_custom_op_19(%arg0: tensor<4xf32>) {
  %0 = iree_linalg_ext.custom_op{indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = [#iree_linalg_ext.iterator_type<parallel>]} attributes {x} ins(%arg0 : tensor<4xf32>) outs(%arg0 : tensor<4xf32>) {
  ^bb0(%arg1: tensor<?xf32>, %arg2: tensor<?xf32>):
    %1 = iree_linalg_ext.index 0 : index
    iree_linalg_ext.yield %arg1 : tensor<?xf32>
  } -> tensor<4xf32>
  return
}
func.func @iree_linalg_ext_exp_reduction_20(%arg0: tensor<4x8xf32>, %arg1: tensor<4xf32>) {
  %0:2 = iree_linalg_ext.exp_reduction{indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0)>], iterator_types = [#iree_linalg_ext.iterator_type<parallel>, #iree_linalg_ext.iterator_type<reduction>], exp_reduced_operands = [1]} {x} ins(%arg0 : tensor<4x8xf32>) outs(%arg1, %arg1 : tensor<4xf32>, tensor<4xf32>) {
  ^bb0(%arg2: f32, %arg3: f32, %arg4: f32):
    iree_linalg_ext.yield %arg2, %arg4 : f32, f32
  } -> tensor<4xf32>, tensor<4xf32>
  return
}
func.func @iree_linalg_ext_attention_21(%arg0: tensor<4x8xf32>, %arg1: f32, %arg2: tensor<4x4xf32>) {
  %0 = iree_linalg_ext.attention <indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1)>, affine_map<(d0, d1, d2, d3) -> (d2, d1)>, affine_map<(d0, d1, d2, d3) -> (d2, d3)>, affine_map<(d0, d1, d2, d3) -> ()>, affine_map<(d0, d1, d2, d3) -> (d0, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d3)>]> ins(%arg0, %arg0, %arg0, %arg1, %arg2 : tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>, f32, tensor<4x4xf32>) outs(%arg0 : tensor<4x8xf32>) {
  ^bb0(%arg3: f32):
    iree_linalg_ext.yield %arg3 : f32
  } -> tensor<4x8xf32>
  return
}
func.func @iree_codegen_fusion_barrier_22(%arg0: tensor<4x8xf32>) {
  %0 = iree_codegen.fusion_barrier %arg0 : tensor<4x8xf32>
  return
}
func.func @iree_codegen_swizzle_hint_23(%arg0: tensor<4xf32>) {
  %0 = iree_codegen.swizzle_hint %arg0[#iree_codegen.rotate_rows<64, 4>] : tensor<4xf32>
  return
}
func.func @iree_codegen_extract_strided_metadata_24(%arg0: memref<4x8xf32>) {
  %base_buffer, %offset, %sizes:2, %strides:2 = iree_codegen.extract_strided_metadata %arg0 : memref<4x8xf32> -> memref<f32>, index, index, index, index, index
  return
}
func.func @iree_codegen_null_pointer_25() {
  %0 = iree_codegen.null_pointer
  return
}
func.func @iree_codegen_query_tile_sizes_26() {
  %0:2 = iree_codegen.query_tile_sizes tensor<4x8xf32> -> index, index
  return
}
func.func @iree_codegen_workgroup_count_hint_27(%arg0: index) {
  iree_codegen.workgroup_count_hint(%arg0, 4)
  return
}
func.func @iree_codegen_ukernel_generic_28(%arg0: tensor<4x8xf32>, %arg1: tensor<4xf32>, %arg2: index) {
  %0 = iree_codegen.ukernel.generic "name" ins(%arg0 : tensor<4x8xf32>) outs(%arg1 : tensor<4xf32>) (%arg2 : index) fn_def_attrs {x} strided_dims([[0], []]) -> tensor<4xf32>
  return
}
func.func @iree_gpu_buffer_resource_cast_29(%arg0: tensor<4x8xf32>, %arg1: index) {
  %0 = iree_gpu.buffer_resource_cast %arg0 cacheSwizzleStride(%arg1) : tensor<4x8xf32>
  return
}
func.func @iree_gpu_value_barrier_30(%arg0: tensor<4x8xf32>, %arg1: tensor<4xf32>) {
  %0:2 = iree_gpu.value_barrier %arg0, %arg1 : tensor<4x8xf32>, tensor<4xf32>
  return
}
func.func @iree_gpu_global_subgroup_barrier_31() {
  iree_gpu.global_subgroup_barrier
  return
}
func.func @iree_gpu_coalesced_gather_dma_32(%arg0: memref<4x8xf32>, %arg1: index) {
  iree_gpu.coalesced_gather_dma %arg0 into %arg0 lane(%arg1) in_bounds [true, false] : memref<4x8xf32>, memref<4x8xf32>, index
  return
}
func.func @iree_gpu_coalesced_gather_dma_33(%arg0: memref<4x8xf32>, %arg1: vector<4xi32>, %arg2: index) {
  iree_gpu.coalesced_gather_dma %arg0[%arg1] into %arg0 lane(%arg2) : memref<4x8xf32>, vector<4xi32>, memref<4x8xf32>, index
  return
}
func.func @iree_gpu_async_dma_34(%arg0: tensor<4x8xf32>, %arg1: index, %arg2: index) {
  %0 = iree_gpu.async_dma %arg0[%arg1, %arg1] to %arg0[%arg2, %arg2], vector<4x8xf32> permutation_map affine_map<(d0, d1) -> (d1, d0)> in_bounds [true, true] : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x8xf32>
  return
}
func.func @iree_gpu_subgroup_scan_35(%arg0: f32) {
  %result, %total = iree_gpu.subgroup_scan(%arg0, identity = %arg0 : f32) cluster(size = 4, stride = 2) {
  ^bb0(%arg1: f32, %arg2: f32):
    iree_gpu.yield %arg1 : f32
  } : f32
  return
}
func.func @iree_gpu_subgroup_scan_36(%arg0: f32) {
  %result, %total = iree_gpu.subgroup_scan inclusive(%arg0) {
  ^bb0(%arg1: f32, %arg2: f32):
    iree_gpu.yield %arg1 : f32
  } : f32
  return
}
func.func @iree_tensor_ext_bitcast_37(%arg0: tensor<?x8xf32>, %arg1: index, %arg2: index) {
  %0 = iree_tensor_ext.bitcast %arg0 : tensor<?x8xf32>{%arg1} -> tensor<?x8xi32>{%arg2}
  return
}
func.func @iree_tensor_ext_compute_barrier_start_38(%arg0: tensor<?x8xf32>, %arg1: index) {
  %0 = iree_tensor_ext.compute_barrier.start %arg0 : tensor<?x8xf32>{%arg1} -> tensor<?x8xf32>
  return
}
func.func @iree_tensor_ext_dispatch_tensor_load_39(%arg0: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x8xf32>>, %arg1: index, %arg2: index) {
  %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [%arg1, 0], sizes = [4, 8], strides = [1, 1] {x} : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x8xf32>>{%arg2} -> tensor<4x8xf32>
  return
}
func.func @iree_encoding_set_encoding_40(%arg0: tensor<4x8xf32>) {
  %0 = iree_encoding.set_encoding %arg0 : tensor<4x8xf32> -> tensor<4x8xf32, #iree_encoding.testing<>>
  return
}
func.func @iree_encoding_set_encoding_41(%arg0: tensor<4x8xf32>, %arg1: index) {
  %0 = iree_encoding.set_encoding %arg0 encoding_dims{%arg1} : tensor<4x8xf32> -> tensor<4x8xf32, #iree_encoding.testing<>>
  return
}
func.func @iree_encoding_unset_encoding_42(%arg0: tensor<?x8xf32, #iree_encoding.testing<>>, %arg1: index) {
  %0 = iree_encoding.unset_encoding %arg0 encoding_dims{%arg1} : tensor<?x8xf32, #iree_encoding.testing<>> -> tensor<?x8xf32>{%arg1}
  return
}
func.func @iree_vector_ext_to_simd_43(%arg0: vector<4xf32>) {
  %0 = iree_vector_ext.to_simd %arg0 : vector<4xf32> -> vector<8xf32>
  return
}
func.func @iree_vector_ext_to_simt_44(%arg0: vector<8xf32>) {
  %0 = iree_vector_ext.to_simt %arg0 : vector<8xf32> -> vector<4xf32>
  return
}
func.func @util_align_45(%arg0: index, %arg1: index) {
  %0 = util.align %arg0, %arg1 : index
  return
}
func.func @util_assume_int_46(%arg0: index, %arg1: i32) {
  %0:2 = util.assume.int 
      %arg0[<umin = 0, udiv = 4>, <umax = 3>], 
      %arg1[<umin = 1>, <umin = 2>]
    : index, i32
  return
}
func.func @util_optimization_barrier_47(%arg0: tensor<4x8xf32>) {
  %0 = util.optimization_barrier {x} %arg0 : tensor<4x8xf32>
  return
}
func.func @util_unfoldable_constant_48() {
  %0 = util.unfoldable_constant dense<1.000000e+00> : tensor<4x8xf32>
  return
}
func.func @util_unfoldable_constant_49() {
  %0 = util.unfoldable_constant 1 : i32
  return
}
func.func @util_null_50() {
  %0 = util.null : !util.buffer
  return
}
func.func @util_sizeof_51() {
  %0 = util.sizeof f32
  return
}
func.func @util_range_min_52(%arg0: index, %arg1: index) {
  %0 = util.range.min %arg0, %arg1 : index
  return
}
func.func @util_cmp_eq_53(%arg0: index, %arg1: index) {
  %0 = util.cmp.eq %arg0, %arg1 : index
  return
}
func.func @util_switch_54(%arg0: i32, %arg1: index) {
  %0 = util.switch i32 from [%arg0, %arg0] at %arg1 else %arg0 : i32
  return
}
util.global private mutable @g {x} = 4 : i32
util.global public @h : f32
util.global private @k = dense<1.000000e+00> : tensor<4xf32>
util.initializer {
  %g = util.global.load @g : i32
  util.global.store %g, @g : i32
  %h = util.global.load immutable @h : f32
  %ptr_g = util.global.address @g : !util.ptr<i32>
  %0 = util.global.load.indirect %ptr_g : !util.ptr<i32> -> i32
  util.global.store.indirect %0, %ptr_g : i32 -> !util.ptr<i32>
  util.return
}
util.func private @d(i32) -> i32
util.func public @u(%arg0: tensor<4xf32>, %arg1: i32) {
  %0 = util.call @d(%arg1) : (i32) -> i32
  util.return
}
func.func @hal_tensor_import_56(%arg0: !hal.fence, %arg1: !hal.buffer_view, %arg2: index) {
  %0 = hal.tensor.import wait(%arg0) => %arg1 "x" : !hal.buffer_view -> tensor<?x8xf32>{%arg2}
  return
}
func.func @hal_tensor_import_57(%arg0: !hal.buffer_view, %arg1: index, %arg2: index) {
  %0 = hal.tensor.import %arg0 offset(%arg1) "x" : !hal.buffer_view -> tensor<?x8xf32> as tensor<?x8xi32>{%arg2}
  return
}
func.func @hal_tensor_export_58(%arg0: tensor<?x8xf32>, %arg1: index) {
  %0 = hal.tensor.export %arg0 "x" : tensor<?x8xf32>{%arg1} -> !hal.buffer_view
  return
}
func.func @hal_tensor_barrier_59(%arg0: tensor<4x8xf32>, %arg1: !hal.fence) {
  %0 = hal.tensor.barrier join(%arg0 : tensor<4x8xf32>) => %arg1 : !hal.fence
  return
}
func.func @hal_interface_constant_load_60() {
  %0 = hal.interface.constant.load layout(<constants = 2, bindings = []>) ordinal(0) alignment(4) values([1 : i32]) : i32
  return
}
func.func @hal_executable_constant_load_61() {
  %0 = hal.executable.constant.load "k" : i32
  return
}
func.func @flow_tensor_reshape_62(%arg0: tensor<?x8xf32>, %arg1: index, %arg2: index) {
  %0 = flow.tensor.reshape %arg0 : tensor<?x8xf32>{%arg1} -> tensor<?xf32>{%arg2}
  return
}
func.func @flow_tensor_slice_63(%arg0: tensor<?x8xf32>, %arg1: index, %arg2: index) {
  %0 = flow.tensor.slice %arg0[%arg1, %arg1 for %arg2, %arg2] : tensor<?x8xf32>{%arg1} -> tensor<4x8xf32>
  return
}
func.func @flow_tensor_constant_64() {
  %0 = flow.tensor.constant dense<1.000000e+00> : tensor<4x8xf32>
  return
}
func.func @flow_tensor_load_65(%arg0: tensor<4x8xf32>, %arg1: index) {
  %0 = flow.tensor.load %arg0[%arg1, %arg1] : tensor<4x8xf32>
  return
}
func.func @flow_tensor_store_66(%arg0: f32, %arg1: tensor<4x8xf32>, %arg2: index) {
  %0 = flow.tensor.store %arg0, %arg1[%arg2, %arg2] : tensor<4x8xf32>
  return
}
func.func @flow_tensor_clone_67(%arg0: tensor<?x8xf32>, %arg1: index) {
  %0 = flow.tensor.clone %arg0 : tensor<?x8xf32>{%arg1}
  return
}
func.func @flow_tensor_empty_68(%arg0: index) {
  %0 = flow.tensor.empty : tensor<?x8xf32>{%arg0}
  return
}
func.func @flow_tensor_tie_shape_69(%arg0: tensor<?x8xf32>, %arg1: index) {
  %0 = flow.tensor.tie_shape %arg0 : tensor<?x8xf32>{%arg1}
  return
}
func.func @flow_dispatch_workgroup_id_70() {
  %workgroup_id_0 = flow.dispatch.workgroup.id[0] : index
  return
}
func.func @amdgpu_fat_raw_buffer_cast_71(%arg0: memref<4x8xf32>, %arg1: i64, %arg2: i14) {
  %0 = amdgpu.fat_raw_buffer_cast %arg0 validBytes(%arg1) cacheSwizzleStride(%arg2) boundsCheck(false) resetOffset : memref<4x8xf32> to memref<4x8xf32, #amdgpu.address_space<fat_raw_buffer>>
  return
}
func.func @amdgpu_lds_barrier_72() {
  amdgpu.lds_barrier
  return
}
func.func @amdgpu_sched_barrier_73() {
  amdgpu.sched_barrier allow = valu|salu
  return
}
func.func @amdgpu_mfma_74(%arg0: vector<4xf16>, %arg1: vector<4xf32>) {
  %0 = amdgpu.mfma 16x16x16 %arg0 * %arg0 + %arg1 : vector<4xf16>, vector<4xf16>, vector<4xf32>
  return
}
func.func @amdgpu_mfma_75(%arg0: vector<4xf16>, %arg1: vector<4xf32>) {
  %0 = amdgpu.mfma blocks(16) 4x4x4 %arg0 * %arg0 + %arg1 cbsz(1) : vector<4xf16>, vector<4xf16>, vector<4xf32>
  return
}
func.func @amdgpu_wmma_76(%arg0: vector<16xf16>, %arg1: vector<8xf32>) {
  %0 = amdgpu.wmma 16x16x16 %arg0 * %arg0 + %arg1 : vector<16xf16>, vector<16xf16>, vector<8xf32>
  return
}
func.func @amdgpu_gather_to_lds_77(%arg0: memref<4x8xf32>, %arg1: index, %arg2: memref<4xf32, 3>) {
  amdgpu.gather_to_lds %arg0[%arg1, %arg1], %arg2[%arg1] : f32, memref<4x8xf32>, memref<4xf32, 3>
  return
}
func.func @amdgpu_memory_counter_wait_78() {
  amdgpu.memory_counter_wait load(1) ds(2)
  return
}
func.func @amdgpu_swizzle_bitmode_79(%arg0: f32) {
  %0 = amdgpu.swizzle_bitmode %arg0 1 2 4 : f32
  return
}
func.func @iree_linalg_ext_sort_80(%arg0: tensor<4x8xf32>) {
  %0 = iree_linalg_ext.sort {x} dimension(0) is_stable(true) ins(%arg0 : tensor<4x8xf32>) outs(%arg0 : tensor<4x8xf32>) {
  ^bb0(%arg1: f32, %arg2: f32):
    %1 = arith.cmpf olt, %arg1, %arg2 : f32
    iree_linalg_ext.yield %1 : i1
  } -> tensor<4x8xf32>
  return
}
func.func @iree_vector_ext_transfer_gather_81(%arg0: tensor<4x8xf32>, %arg1: index, %arg2: vector<4xindex>, %arg3: f32, %arg4: vector<4x8xi1>) {
  %0 = iree_vector_ext.transfer_gather %arg0[%arg1, %arg1] [%arg2 : vector<4xindex>], %arg3, %arg4 <indexing_maps = [affine_map<(d0, d1)[s0] -> (s0, d1)>, affine_map<(d0, d1)[s0] -> (d0)>, affine_map<(d0, d1)[s0] -> (d0, d1)>]> : tensor<4x8xf32>, vector<4x8xf32>, vector<4x8xi1>
  return
}
func.func @iree_vector_ext_transfer_scatter_82(%arg0: vector<4x8xf32>, %arg1: tensor<4x8xf32>, %arg2: index, %arg3: vector<4xindex>, %arg4: vector<4x8xi1>) {
  %0 = iree_vector_ext.transfer_scatter %arg0 into %arg1[%arg2, %arg2] [%arg3 : vector<4xindex>], %arg4 <indexing_maps = [affine_map<(d0, d1)[s0] -> (s0, d1)>, affine_map<(d0, d1)[s0] -> (d0)>, affine_map<(d0, d1)[s0] -> (d0, d1)>]> : vector<4x8xf32>, tensor<4x8xf32>, vector<4x8xi1> -> tensor<4x8xf32>
  return
}
func.func @iree_vector_ext_arg_compare_83(%arg0: vector<4x8xf32>, %arg1: vector<4xf32>, %arg2: vector<4xi32>, %arg3: index) {
  %result_value, %result_index = iree_vector_ext.arg_compare dimension(1) ins(%arg0 : vector<4x8xf32>) inits(%arg1, %arg2 : vector<4xf32>, vector<4xi32>) index_base(%arg3 : index) {
  ^bb0(%arg4: f32, %arg5: f32):
    %0 = arith.cmpf olt, %arg4, %arg5 : f32
    iree_vector_ext.yield %0 : i1
  } -> vector<4xf32>, vector<4xi32>
  return
}
func.func @util_numeric_optional_narrow_84(%arg0: tensor<4x8xf32>) {
  %0 = util.numeric.optional_narrow %arg0 : tensor<4x8xf32> as ui8 <min_value = 0 : ui8, max_value = 9 : ui8>
  return
}
func.func @iree_tensor_ext_dispatch_workgroup_count_split_reduction_modifier_85(%arg0: index, %arg1: index) {
  %result_x, %result_y, %result_z = iree_tensor_ext.dispatch.workgroup_count_split_reduction_modifier workgroups(%arg0, %arg0, %arg0) workload(%arg1, %arg1)
  return
}
func.func @amdgpu_mfma_86(%arg0: vector<4xf16>, %arg1: vector<4xf32>) {
  %0 = amdgpu.mfma blocks(16) 4x4x4 %arg0 * %arg0 + %arg1 abid(1) blgp(bcast_first_32) cbsz(1) : vector<4xf16>, vector<4xf16>, vector<4xf32>
  return
}
func.func @amdgpu_wmma_87(%arg0: vector<16xi8>, %arg1: vector<8xi32>) {
  %0 = amdgpu.wmma 16x16x16 %arg0 * %arg0 + %arg1 unsignedA clamp : vector<16xi8>, vector<16xi8>, vector<8xi32>
  return
}
func.func @amdgpu_ext_packed_fp8_88(%arg0: vector<4xf8E4M3FNUZ>) {
  %0 = amdgpu.ext_packed_fp8 %arg0[0] : vector<4xf8E4M3FNUZ> to f32
  return
}
func.func @amdgpu_transpose_load_89(%arg0: memref<64xf16, 3>, %arg1: index) {
  %0 = amdgpu.transpose_load %arg0[%arg1] : memref<64xf16, 3> -> vector<4xf16>
  return
}
func.func @flow_dispatch_region_90(%arg0: index, %arg1: index, %arg2: tensor<?x8xf32>) {
  %0 = flow.dispatch.region[%arg0] -> (tensor<?x8xf32>{%arg1}) {
    flow.return %arg2 : tensor<?x8xf32>
  } count(%arg3: index) -> (index, index, index) {
    flow.return %arg3, %arg3, %arg3 : index, index, index
  }
  return
}
func.func @amdgpu_dpp_91(%arg0: f32) {
  %0 = amdgpu.dpp %arg0 %arg0 quad_perm([1 : i32, 0 : i32, 3 : i32, 2 : i32]) bound_ctrl(true) : f32
  return
}
func.func @amdgpu_dpp_92(%arg0: f32) {
  %0 = amdgpu.dpp %arg0 %arg0 row_bcast_15(unit) row_mask(10) bank_mask(3) : f32
  return
}
func.func @amdgpu_dpp_93(%arg0: f32) {
  %0 = amdgpu.dpp %arg0 %arg0 row_mirror : f32
  return
}
func.func @amdgpu_dpp_94(%arg0: f32) {
  %0 = amdgpu.dpp %arg0 %arg0 row_shl(1 : i32) : f32
  return
}
func.func @nvgpu_mma_sync_95(%arg0: vector<4x2xf16>, %arg1: vector<2x2xf16>, %arg2: vector<2x2xf32>) {
  %0 = nvgpu.mma.sync(%arg0, %arg1, %arg2) mmaShape = [16, 8, 16] : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
  return
}
func.func @nvgpu_mma_sync_96(%arg0: vector<4x1xf32>, %arg1: vector<2x1xf32>, %arg2: vector<2x2xf32>) {
  %0 = nvgpu.mma.sync(%arg0, %arg1, %arg2) mmaShape = [16, 8, 8] tf32Enabled : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
  return
}
func.func @nvgpu_ldmatrix_97(%arg0: memref<8x8xf16, 3>, %arg1: index) {
  %0 = nvgpu.ldmatrix %arg0[%arg1, %arg1] numTiles = 4 transpose = false : memref<8x8xf16, 3> -> vector<4x2xf16>
  return
}
func.func @amdgpu_permlane_swap_98(%arg0: f32) {
  %0 = amdgpu.permlane_swap %arg0 16 fetch_inactive(true) bound_ctrl(true) : f32
  return
}
func.func @amdgpu_packed_trunc_2xfp8_99(%arg0: f32) {
  %0 = amdgpu.packed_trunc_2xfp8 %arg0, %arg0 into undef[word 0] : f32 to vector<4xf8E4M3FNUZ>
  return
}
func.func @threads(%arg0: f32, %arg1: i32) {
  %workgroup_id_x = hal.interface.workgroup.id[0] upper_bound 24 : index
  %thread_id_x = gpu.thread_id x
  %0 = affine.linearize_index [%workgroup_id_x, %thread_id_x] by (24, 64) : index
  gpu.barrier memfence [#gpu.address_space<workgroup>]
  %shuffleResult, %valid = gpu.shuffle xor %arg0, %arg1, %arg1 : f32
  %1 = gpu.subgroup_reduce add %arg0 cluster(size = 4, stride = 16) : (f32) -> f32
  return
}

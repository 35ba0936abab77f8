// Each named op whose indexing is spelled out in its declaration.
func.func @dot(%arg0: tensor<2xf16>, %arg1: tensor<2xf16>, %arg2: tensor<f32>) -> tensor<f32> {
  %r = linalg.dot ins(%arg0, %arg1 : tensor<2xf16>, tensor<2xf16>) outs(%arg2 : tensor<f32>) -> tensor<f32>
  return %r : tensor<f32>
}
func.func @matvec(%arg0: tensor<2x3xf16>, %arg1: tensor<3xf16>, %arg2: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.matvec ins(%arg0, %arg1 : tensor<2x3xf16>, tensor<3xf16>) outs(%arg2 : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
func.func @vecmat(%arg0: tensor<3xf16>, %arg1: tensor<3x2xf16>, %arg2: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.vecmat ins(%arg0, %arg1 : tensor<3xf16>, tensor<3x2xf16>) outs(%arg2 : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
func.func @batch_matvec(%arg0: tensor<2x3x4xf16>, %arg1: tensor<2x4xf16>, %arg2: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.batch_matvec ins(%arg0, %arg1 : tensor<2x3x4xf16>, tensor<2x4xf16>) outs(%arg2 : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
func.func @batch_vecmat(%arg0: tensor<2x4xf16>, %arg1: tensor<2x4x3xf16>, %arg2: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.batch_vecmat ins(%arg0, %arg1 : tensor<2x4xf16>, tensor<2x4x3xf16>) outs(%arg2 : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
func.func @mmt4d(%arg0: tensor<2x4x2x4xf16>, %arg1: tensor<3x4x3x4xf16>, %arg2: tensor<2x3x2x3xf32>) -> tensor<2x3x2x3xf32> {
  %r = linalg.mmt4d ins(%arg0, %arg1 : tensor<2x4x2x4xf16>, tensor<3x4x3x4xf16>) outs(%arg2 : tensor<2x3x2x3xf32>) -> tensor<2x3x2x3xf32>
  return %r : tensor<2x3x2x3xf32>
}
func.func @batch_mmt4d(%arg0: tensor<2x3x2x3x2xf16>, %arg1: tensor<2x4x2x4x2xf16>, %arg2: tensor<2x3x4x3x4xf32>) -> tensor<2x3x4x3x4xf32> {
  %r = linalg.batch_mmt4d ins(%arg0, %arg1 : tensor<2x3x2x3x2xf16>, tensor<2x4x2x4x2xf16>) outs(%arg2 : tensor<2x3x4x3x4xf32>) -> tensor<2x3x4x3x4xf32>
  return %r : tensor<2x3x4x3x4xf32>
}
func.func @matmul(%arg0: tensor<2x4xf16>, %arg1: tensor<4x3xf16>, %arg2: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.matmul ins(%arg0, %arg1 : tensor<2x4xf16>, tensor<4x3xf16>) outs(%arg2 : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
func.func @batch_matmul(%arg0: tensor<2x3x2xf16>, %arg1: tensor<2x2x4xf16>, %arg2: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %r = linalg.batch_matmul ins(%arg0, %arg1 : tensor<2x3x2xf16>, tensor<2x2x4xf16>) outs(%arg2 : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}
func.func @batch_reduce_matmul(%arg0: tensor<2x3x2xf16>, %arg1: tensor<2x2x4xf16>, %arg2: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %r = linalg.batch_reduce_matmul ins(%arg0, %arg1 : tensor<2x3x2xf16>, tensor<2x2x4xf16>) outs(%arg2 : tensor<3x4xf32>) -> tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}
func.func @quantized_matmul(%arg0: tensor<2x4xi8>, %arg1: tensor<4x3xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %r = linalg.quantized_matmul ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x4xi8>, tensor<4x3xi8>, i32, i32) outs(%arg4 : tensor<2x3xi32>) -> tensor<2x3xi32>
  return %r : tensor<2x3xi32>
}
func.func @quantized_batch_matmul(%arg0: tensor<2x3x2xi8>, %arg1: tensor<2x2x4xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x3x4xi32>) -> tensor<2x3x4xi32> {
  %r = linalg.quantized_batch_matmul ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x3x2xi8>, tensor<2x2x4xi8>, i32, i32) outs(%arg4 : tensor<2x3x4xi32>) -> tensor<2x3x4xi32>
  return %r : tensor<2x3x4xi32>
}
func.func @conv_1d(%arg0: tensor<4xf16>, %arg1: tensor<3xf16>, %arg2: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.conv_1d ins(%arg0, %arg1 : tensor<4xf16>, tensor<3xf16>) outs(%arg2 : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
func.func @conv_2d(%arg0: tensor<5x4xf16>, %arg1: tensor<4x2xf16>, %arg2: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.conv_2d ins(%arg0, %arg1 : tensor<5x4xf16>, tensor<4x2xf16>) outs(%arg2 : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
func.func @conv_3d(%arg0: tensor<3x5x7xf16>, %arg1: tensor<2x3x4xf16>, %arg2: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %r = linalg.conv_3d ins(%arg0, %arg1 : tensor<3x5x7xf16>, tensor<2x3x4xf16>) outs(%arg2 : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}
func.func @conv_1d_nwc_wcf(%arg0: tensor<2x6x3xf16>, %arg1: tensor<2x3x4xf16>, %arg2: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %r = linalg.conv_1d_nwc_wcf {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x6x3xf16>, tensor<2x3x4xf16>) outs(%arg2 : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}
func.func @conv_1d_ncw_fcw(%arg0: tensor<2x2x9xf16>, %arg1: tensor<3x2x3xf16>, %arg2: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %r = linalg.conv_1d_ncw_fcw {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x2x9xf16>, tensor<3x2x3xf16>) outs(%arg2 : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}
func.func @conv_2d_nhwc_hwcf(%arg0: tensor<2x7x10x2xf16>, %arg1: tensor<3x4x2x2xf16>, %arg2: tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x10x2xf16>, tensor<3x4x2x2xf16>) outs(%arg2 : tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32>
  return %r : tensor<2x3x4x2xf32>
}
func.func @conv_2d_nhwc_fhwc(%arg0: tensor<2x7x10x2xf16>, %arg1: tensor<2x3x4x2xf16>, %arg2: tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32> {
  %r = linalg.conv_2d_nhwc_fhwc {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x10x2xf16>, tensor<2x3x4x2xf16>) outs(%arg2 : tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32>
  return %r : tensor<2x3x4x2xf32>
}
func.func @conv_2d_nhwc_hwcf_q(%arg0: tensor<2x7x10x2xi8>, %arg1: tensor<3x4x2x2xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x3x4x2xi32>) -> tensor<2x3x4x2xi32> {
  %r = linalg.conv_2d_nhwc_hwcf_q {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x7x10x2xi8>, tensor<3x4x2x2xi8>, i32, i32) outs(%arg4 : tensor<2x3x4x2xi32>) -> tensor<2x3x4x2xi32>
  return %r : tensor<2x3x4x2xi32>
}
func.func @conv_2d_nhwc_fhwc_q(%arg0: tensor<2x7x10x2xi8>, %arg1: tensor<2x3x4x2xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x3x4x2xi32>) -> tensor<2x3x4x2xi32> {
  %r = linalg.conv_2d_nhwc_fhwc_q {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x7x10x2xi8>, tensor<2x3x4x2xi8>, i32, i32) outs(%arg4 : tensor<2x3x4x2xi32>) -> tensor<2x3x4x2xi32>
  return %r : tensor<2x3x4x2xi32>
}
func.func @conv_2d_nchw_fchw_q(%arg0: tensor<2x3x10x4xi8>, %arg1: tensor<3x3x4x2xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x3x4x2xi32>) -> tensor<2x3x4x2xi32> {
  %r = linalg.conv_2d_nchw_fchw_q {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x3x10x4xi8>, tensor<3x3x4x2xi8>, i32, i32) outs(%arg4 : tensor<2x3x4x2xi32>) -> tensor<2x3x4x2xi32>
  return %r : tensor<2x3x4x2xi32>
}
func.func @conv_2d_nchw_fchw(%arg0: tensor<2x3x10x4xf16>, %arg1: tensor<3x3x4x2xf16>, %arg2: tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32> {
  %r = linalg.conv_2d_nchw_fchw {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x3x10x4xf16>, tensor<3x3x4x2xf16>) outs(%arg2 : tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32>
  return %r : tensor<2x3x4x2xf32>
}
func.func @conv_2d_ngchw_fgchw(%arg0: tensor<2x3x4x4x7xf16>, %arg1: tensor<4x3x4x2x3xf16>, %arg2: tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32> {
  %r = linalg.conv_2d_ngchw_fgchw {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x3x4x4x7xf16>, tensor<4x3x4x2x3xf16>) outs(%arg2 : tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32>
  return %r : tensor<2x3x4x2x3xf32>
}
func.func @conv_2d_ngchw_gfchw(%arg0: tensor<2x3x4x4x7xf16>, %arg1: tensor<3x4x4x2x3xf16>, %arg2: tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32> {
  %r = linalg.conv_2d_ngchw_gfchw {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x3x4x4x7xf16>, tensor<3x4x4x2x3xf16>) outs(%arg2 : tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32>
  return %r : tensor<2x3x4x2x3xf32>
}
func.func @conv_2d_nhwgc_gfhwc(%arg0: tensor<2x8x6x2x3xf16>, %arg1: tensor<2x3x4x2x3xf16>, %arg2: tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32> {
  %r = linalg.conv_2d_nhwgc_gfhwc {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x8x6x2x3xf16>, tensor<2x3x4x2x3xf16>) outs(%arg2 : tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32>
  return %r : tensor<2x3x4x2x3xf32>
}
func.func @conv_2d_nhwgc_gfhwc_q(%arg0: tensor<2x8x6x2x3xi8>, %arg1: tensor<2x3x4x2x3xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x3x4x2x3xi32>) -> tensor<2x3x4x2x3xi32> {
  %r = linalg.conv_2d_nhwgc_gfhwc_q {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x8x6x2x3xi8>, tensor<2x3x4x2x3xi8>, i32, i32) outs(%arg4 : tensor<2x3x4x2x3xi32>) -> tensor<2x3x4x2x3xi32>
  return %r : tensor<2x3x4x2x3xi32>
}
func.func @conv_2d_ngchw_gfchw_q(%arg0: tensor<2x3x4x4x7xi8>, %arg1: tensor<3x4x4x2x3xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x3x4x2x3xi32>) -> tensor<2x3x4x2x3xi32> {
  %r = linalg.conv_2d_ngchw_gfchw_q {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x3x4x4x7xi8>, tensor<3x4x4x2x3xi8>, i32, i32) outs(%arg4 : tensor<2x3x4x2x3xi32>) -> tensor<2x3x4x2x3xi32>
  return %r : tensor<2x3x4x2x3xi32>
}
func.func @conv_3d_ndhwc_dhwcf(%arg0: tensor<2x8x6x8x4xf16>, %arg1: tensor<4x2x3x4x3xf16>, %arg2: tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32> {
  %r = linalg.conv_3d_ndhwc_dhwcf {dilations = dense<[1, 2, 2]> : tensor<3xi64>, strides = dense<[2, 1, 3]> : tensor<3xi64>} ins(%arg0, %arg1 : tensor<2x8x6x8x4xf16>, tensor<4x2x3x4x3xf16>) outs(%arg2 : tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32>
  return %r : tensor<2x3x4x2x3xf32>
}
func.func @conv_3d_ndhwc_dhwcf_q(%arg0: tensor<2x8x6x8x4xi8>, %arg1: tensor<4x2x3x4x3xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x3x4x2x3xi32>) -> tensor<2x3x4x2x3xi32> {
  %r = linalg.conv_3d_ndhwc_dhwcf_q {dilations = dense<[1, 2, 2]> : tensor<3xi64>, strides = dense<[2, 1, 3]> : tensor<3xi64>} ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x8x6x8x4xi8>, tensor<4x2x3x4x3xi8>, i32, i32) outs(%arg4 : tensor<2x3x4x2x3xi32>) -> tensor<2x3x4x2x3xi32>
  return %r : tensor<2x3x4x2x3xi32>
}
func.func @conv_3d_ncdhw_fcdhw(%arg0: tensor<2x4x8x6x13xf16>, %arg1: tensor<3x4x2x3x4xf16>, %arg2: tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32> {
  %r = linalg.conv_3d_ncdhw_fcdhw {dilations = dense<[1, 2, 2]> : tensor<3xi64>, strides = dense<[2, 1, 3]> : tensor<3xi64>} ins(%arg0, %arg1 : tensor<2x4x8x6x13xf16>, tensor<3x4x2x3x4xf16>) outs(%arg2 : tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32>
  return %r : tensor<2x3x4x2x3xf32>
}
func.func @depthwise_conv_1d_nwc_wc(%arg0: tensor<2x6x4xf16>, %arg1: tensor<2x4xf16>, %arg2: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %r = linalg.depthwise_conv_1d_nwc_wc {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x6x4xf16>, tensor<2x4xf16>) outs(%arg2 : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}
func.func @depthwise_conv_1d_ncw_cw(%arg0: tensor<2x4x6xf16>, %arg1: tensor<4x2xf16>, %arg2: tensor<2x4x3xf32>) -> tensor<2x4x3xf32> {
  %r = linalg.depthwise_conv_1d_ncw_cw {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x4x6xf16>, tensor<4x2xf16>) outs(%arg2 : tensor<2x4x3xf32>) -> tensor<2x4x3xf32>
  return %r : tensor<2x4x3xf32>
}
func.func @depthwise_conv_1d_nwc_wcm(%arg0: tensor<2x7x4xf16>, %arg1: tensor<3x4x2xf16>, %arg2: tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32> {
  %r = linalg.depthwise_conv_1d_nwc_wcm {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x7x4xf16>, tensor<3x4x2xf16>) outs(%arg2 : tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32>
  return %r : tensor<2x3x4x2xf32>
}
func.func @depthwise_conv_2d_nhwc_hwc(%arg0: tensor<2x7x10x2xf16>, %arg1: tensor<3x4x2xf16>, %arg2: tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwc {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x10x2xf16>, tensor<3x4x2xf16>) outs(%arg2 : tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32>
  return %r : tensor<2x3x4x2xf32>
}
func.func @depthwise_conv_2d_nchw_chw(%arg0: tensor<2x2x7x10xf16>, %arg1: tensor<2x3x4xf16>, %arg2: tensor<2x2x3x4xf32>) -> tensor<2x2x3x4xf32> {
  %r = linalg.depthwise_conv_2d_nchw_chw {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x2x7x10xf16>, tensor<2x3x4xf16>) outs(%arg2 : tensor<2x2x3x4xf32>) -> tensor<2x2x3x4xf32>
  return %r : tensor<2x2x3x4xf32>
}
func.func @depthwise_conv_2d_nhwc_hwc_q(%arg0: tensor<2x7x10x2xi8>, %arg1: tensor<3x4x2xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x3x4x2xi32>) -> tensor<2x3x4x2xi32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwc_q {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x7x10x2xi8>, tensor<3x4x2xi8>, i32, i32) outs(%arg4 : tensor<2x3x4x2xi32>) -> tensor<2x3x4x2xi32>
  return %r : tensor<2x3x4x2xi32>
}
func.func @depthwise_conv_2d_nhwc_hwcm(%arg0: tensor<2x8x6x2xf16>, %arg1: tensor<4x2x2x3xf16>, %arg2: tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwcm {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x8x6x2xf16>, tensor<4x2x2x3xf16>) outs(%arg2 : tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32>
  return %r : tensor<2x3x4x2x3xf32>
}
func.func @depthwise_conv_2d_nhwc_hwcm_q(%arg0: tensor<2x8x6x2xi8>, %arg1: tensor<4x2x2x3xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x3x4x2x3xi32>) -> tensor<2x3x4x2x3xi32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwcm_q {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x8x6x2xi8>, tensor<4x2x2x3xi8>, i32, i32) outs(%arg4 : tensor<2x3x4x2x3xi32>) -> tensor<2x3x4x2x3xi32>
  return %r : tensor<2x3x4x2x3xi32>
}
func.func @depthwise_conv_3d_ndhwc_dhwc(%arg0: tensor<2x7x10x6x3xf16>, %arg1: tensor<3x4x2x3xf16>, %arg2: tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32> {
  %r = linalg.depthwise_conv_3d_ndhwc_dhwc {dilations = dense<[1, 2, 2]> : tensor<3xi64>, strides = dense<[2, 1, 3]> : tensor<3xi64>} ins(%arg0, %arg1 : tensor<2x7x10x6x3xf16>, tensor<3x4x2x3xf16>) outs(%arg2 : tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32>
  return %r : tensor<2x3x4x2x3xf32>
}
func.func @depthwise_conv_3d_ncdhw_cdhw(%arg0: tensor<2x3x7x10x6xf16>, %arg1: tensor<3x3x4x2xf16>, %arg2: tensor<2x3x3x4x2xf32>) -> tensor<2x3x3x4x2xf32> {
  %r = linalg.depthwise_conv_3d_ncdhw_cdhw {dilations = dense<[1, 2, 2]> : tensor<3xi64>, strides = dense<[2, 1, 3]> : tensor<3xi64>} ins(%arg0, %arg1 : tensor<2x3x7x10x6xf16>, tensor<3x3x4x2xf16>) outs(%arg2 : tensor<2x3x3x4x2xf32>) -> tensor<2x3x3x4x2xf32>
  return %r : tensor<2x3x3x4x2xf32>
}
func.func @depthwise_conv_3d_ndhwc_dhwcm(%arg0: tensor<2x8x6x8x4xf16>, %arg1: tensor<4x2x3x4x3xf16>, %arg2: tensor<2x3x4x2x4x3xf32>) -> tensor<2x3x4x2x4x3xf32> {
  %r = linalg.depthwise_conv_3d_ndhwc_dhwcm {dilations = dense<[1, 2, 2]> : tensor<3xi64>, strides = dense<[2, 1, 3]> : tensor<3xi64>} ins(%arg0, %arg1 : tensor<2x8x6x8x4xf16>, tensor<4x2x3x4x3xf16>) outs(%arg2 : tensor<2x3x4x2x4x3xf32>) -> tensor<2x3x4x2x4x3xf32>
  return %r : tensor<2x3x4x2x4x3xf32>
}
func.func @pooling_nhwc_sum(%arg0: tensor<2x7x10x2xf16>, %arg1: tensor<3x4xf16>, %arg2: tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32> {
  %r = linalg.pooling_nhwc_sum {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x10x2xf16>, tensor<3x4xf16>) outs(%arg2 : tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32>
  return %r : tensor<2x3x4x2xf32>
}
func.func @pooling_nchw_sum(%arg0: tensor<2x3x9x8xf16>, %arg1: tensor<3x4xf16>, %arg2: tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32> {
  %r = linalg.pooling_nchw_sum {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x3x9x8xf16>, tensor<3x4xf16>) outs(%arg2 : tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32>
  return %r : tensor<2x3x4x2xf32>
}
func.func @pooling_nhwc_max(%arg0: tensor<2x7x10x2xf16>, %arg1: tensor<3x4xf16>, %arg2: tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32> {
  %r = linalg.pooling_nhwc_max {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x10x2xf16>, tensor<3x4xf16>) outs(%arg2 : tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32>
  return %r : tensor<2x3x4x2xf32>
}
func.func @pooling_nhwc_max_unsigned(%arg0: tensor<2x7x10x2xi8>, %arg1: tensor<3x4xi8>, %arg2: tensor<2x3x4x2xi32>) -> tensor<2x3x4x2xi32> {
  %r = linalg.pooling_nhwc_max_unsigned {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x10x2xi8>, tensor<3x4xi8>) outs(%arg2 : tensor<2x3x4x2xi32>) -> tensor<2x3x4x2xi32>
  return %r : tensor<2x3x4x2xi32>
}
func.func @pooling_nchw_max(%arg0: tensor<2x3x9x8xf16>, %arg1: tensor<3x4xf16>, %arg2: tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32> {
  %r = linalg.pooling_nchw_max {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x3x9x8xf16>, tensor<3x4xf16>) outs(%arg2 : tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32>
  return %r : tensor<2x3x4x2xf32>
}
func.func @pooling_nhwc_min(%arg0: tensor<2x7x10x2xf16>, %arg1: tensor<3x4xf16>, %arg2: tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32> {
  %r = linalg.pooling_nhwc_min {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x10x2xf16>, tensor<3x4xf16>) outs(%arg2 : tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32>
  return %r : tensor<2x3x4x2xf32>
}
func.func @pooling_nhwc_min_unsigned(%arg0: tensor<2x7x10x2xi8>, %arg1: tensor<3x4xi8>, %arg2: tensor<2x3x4x2xi32>) -> tensor<2x3x4x2xi32> {
  %r = linalg.pooling_nhwc_min_unsigned {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x10x2xi8>, tensor<3x4xi8>) outs(%arg2 : tensor<2x3x4x2xi32>) -> tensor<2x3x4x2xi32>
  return %r : tensor<2x3x4x2xi32>
}
func.func @pooling_nwc_sum(%arg0: tensor<2x6x4xf16>, %arg1: tensor<2xf16>, %arg2: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %r = linalg.pooling_nwc_sum {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x6x4xf16>, tensor<2xf16>) outs(%arg2 : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}
func.func @pooling_ncw_sum(%arg0: tensor<2x3x8xf16>, %arg1: tensor<2xf16>, %arg2: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %r = linalg.pooling_ncw_sum {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x3x8xf16>, tensor<2xf16>) outs(%arg2 : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}
func.func @pooling_nwc_max(%arg0: tensor<2x6x4xf16>, %arg1: tensor<2xf16>, %arg2: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %r = linalg.pooling_nwc_max {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x6x4xf16>, tensor<2xf16>) outs(%arg2 : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}
func.func @pooling_nwc_max_unsigned(%arg0: tensor<2x6x4xi8>, %arg1: tensor<2xi8>, %arg2: tensor<2x3x4xi32>) -> tensor<2x3x4xi32> {
  %r = linalg.pooling_nwc_max_unsigned {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x6x4xi8>, tensor<2xi8>) outs(%arg2 : tensor<2x3x4xi32>) -> tensor<2x3x4xi32>
  return %r : tensor<2x3x4xi32>
}
func.func @pooling_ncw_max(%arg0: tensor<2x3x8xf16>, %arg1: tensor<2xf16>, %arg2: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %r = linalg.pooling_ncw_max {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x3x8xf16>, tensor<2xf16>) outs(%arg2 : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}
func.func @pooling_nwc_min(%arg0: tensor<2x6x4xf16>, %arg1: tensor<2xf16>, %arg2: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %r = linalg.pooling_nwc_min {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x6x4xf16>, tensor<2xf16>) outs(%arg2 : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}
func.func @pooling_nwc_min_unsigned(%arg0: tensor<2x6x4xi8>, %arg1: tensor<2xi8>, %arg2: tensor<2x3x4xi32>) -> tensor<2x3x4xi32> {
  %r = linalg.pooling_nwc_min_unsigned {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x6x4xi8>, tensor<2xi8>) outs(%arg2 : tensor<2x3x4xi32>) -> tensor<2x3x4xi32>
  return %r : tensor<2x3x4xi32>
}
func.func @pooling_ndhwc_sum(%arg0: tensor<2x8x6x8x3xf16>, %arg1: tensor<4x2x3xf16>, %arg2: tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32> {
  %r = linalg.pooling_ndhwc_sum {dilations = dense<[1, 2, 2]> : tensor<3xi64>, strides = dense<[2, 1, 3]> : tensor<3xi64>} ins(%arg0, %arg1 : tensor<2x8x6x8x3xf16>, tensor<4x2x3xf16>) outs(%arg2 : tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32>
  return %r : tensor<2x3x4x2x3xf32>
}
func.func @pooling_ndhwc_max(%arg0: tensor<2x8x6x8x3xf16>, %arg1: tensor<4x2x3xf16>, %arg2: tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32> {
  %r = linalg.pooling_ndhwc_max {dilations = dense<[1, 2, 2]> : tensor<3xi64>, strides = dense<[2, 1, 3]> : tensor<3xi64>} ins(%arg0, %arg1 : tensor<2x8x6x8x3xf16>, tensor<4x2x3xf16>) outs(%arg2 : tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32>
  return %r : tensor<2x3x4x2x3xf32>
}
func.func @pooling_ndhwc_min(%arg0: tensor<2x8x6x8x3xf16>, %arg1: tensor<4x2x3xf16>, %arg2: tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32> {
  %r = linalg.pooling_ndhwc_min {dilations = dense<[1, 2, 2]> : tensor<3xi64>, strides = dense<[2, 1, 3]> : tensor<3xi64>} ins(%arg0, %arg1 : tensor<2x8x6x8x3xf16>, tensor<4x2x3xf16>) outs(%arg2 : tensor<2x3x4x2x3xf32>) -> tensor<2x3x4x2x3xf32>
  return %r : tensor<2x3x4x2x3xf32>
}

// RUN: -smuggle-disallowed-ops-pass
func.func @main(%x: tensor<1x2x2x1xf32>, %size: tensor<2xi32>) -> tensor<1x4x4x1xf32> {
  %0 = "tf.ResizeNearestNeighbor"(%x, %size) {align_corners = true} : (tensor<1x2x2x1xf32>, tensor<2xi32>) -> tensor<1x4x4x1xf32>
  %1 = "tf.ResizeBilinear"(%0, %size) {half_pixel_centers = true} : (tensor<1x4x4x1xf32>, tensor<2xi32>) -> tensor<1x4x4x1xf32>
  %2 = "tf.Neg"(%1) : (tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xf32>
  return %2 : tensor<1x4x4x1xf32>
}

// RUN: -tf-stablehlo=skip-resize=true

func.func @main(%x: tensor<?x4xf32>, %w: tensor<3x4xf32>, %scale: tensor<f32>) -> tensor<?x3xf32> {
  %0 = "tf.MatMul"(%x, %w) {transpose_b = true} : (tensor<?x4xf32>, tensor<3x4xf32>) -> tensor<?x3xf32>
  %1 = "tf.Mul"(%0, %scale) : (tensor<?x3xf32>, tensor<f32>) -> tensor<?x3xf32>
  return %1 : tensor<?x3xf32>
}

func.func @skipped(%x: tensor<1x2x2x1xf32>) -> tensor<1x4x4x1xf32> {
  %size = "tf.Const"() {value = dense<4> : tensor<2xi32>} : () -> tensor<2xi32>
  %0 = "tf.ResizeNearestNeighbor"(%x, %size) : (tensor<1x2x2x1xf32>, tensor<2xi32>) -> tensor<1x4x4x1xf32>
  return %0 : tensor<1x4x4x1xf32>
}

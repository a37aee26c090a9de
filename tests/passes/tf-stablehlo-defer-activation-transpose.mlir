// RUN: -tf-stablehlo-defer-activation-transpose
func.func @through_bias_relu_and_pool(%x: tensor<1x8x6x2xf32>, %floor: tensor<1x2x8x6xf32>) -> tensor<1x2x6x3xf32> {
  %bias = stablehlo.constant dense<1.0> : tensor<1x2x8x6xf32>
  %lowest = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %0 = stablehlo.transpose %x, dims = [0, 3, 1, 2] : (tensor<1x8x6x2xf32>) -> tensor<1x2x8x6xf32>
  %1 = stablehlo.add %0, %bias : tensor<1x2x8x6xf32>
  %2 = stablehlo.maximum %1, %floor : tensor<1x2x8x6xf32>
  %3 = "stablehlo.reduce_window"(%2, %lowest) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %m = stablehlo.maximum %a, %b : tensor<f32>
    stablehlo.return %m : tensor<f32>
  }) {window_dimensions = array<i64: 1, 1, 2, 2>, window_strides = array<i64: 1, 1, 1, 2>, base_dilations = array<i64: 1, 1, 1, 1>, window_dilations = array<i64: 1, 1, 2, 1>} : (tensor<1x2x8x6xf32>, tensor<f32>) -> tensor<1x2x6x3xf32>
  return %3 : tensor<1x2x6x3xf32>
}

func.func @a_sum_pool_stays(%x: tensor<1x4x4x2xf32>, %zero: tensor<f32>) -> tensor<1x2x3x3xf32> {
  %0 = stablehlo.transpose %x, dims = [0, 3, 1, 2] : (tensor<1x4x4x2xf32>) -> tensor<1x2x4x4xf32>
  %1 = "stablehlo.reduce_window"(%0, %zero) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %m = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %m : tensor<f32>
  }) {window_dimensions = array<i64: 1, 1, 2, 2>} : (tensor<1x2x4x4xf32>, tensor<f32>) -> tensor<1x2x3x3xf32>
  return %1 : tensor<1x2x3x3xf32>
}

func.func @shared_transpose(%x: tensor<1x4x4x2xf32>, %y: tensor<2xf32>) -> (tensor<1x2x4x4xf32>, tensor<1x2x4x4xf32>, tensor<1x2x4x4xf32>, tensor<1x2x4x4xf32>) {
  %c = stablehlo.constant dense<1.0> : tensor<1x2x4x4xf32>
  %b = stablehlo.broadcast_in_dim %y, dims = [1] : (tensor<2xf32>) -> tensor<1x2x4x4xf32>
  %0 = stablehlo.transpose %x, dims = [0, 3, 1, 2] : (tensor<1x4x4x2xf32>) -> tensor<1x2x4x4xf32>
  %1 = stablehlo.add %0, %c : tensor<1x2x4x4xf32>
  %2 = stablehlo.add %c, %0 : tensor<1x2x4x4xf32>
  %3 = stablehlo.add %0, %b : tensor<1x2x4x4xf32>
  %4 = stablehlo.maximum %0, %c : tensor<1x2x4x4xf32>
  return %1, %2, %3, %4 : tensor<1x2x4x4xf32>, tensor<1x2x4x4xf32>, tensor<1x2x4x4xf32>, tensor<1x2x4x4xf32>
}

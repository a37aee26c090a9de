// RUN: -stablehlo-fuse-convolution
func.func @channels_first(%x: tensor<1x1x4xf32>) -> tensor<1x2x4xf32> {
  %w = stablehlo.constant dense<[[[1.0]], [[2.0]]]> : tensor<2x1x1xf32>
  %c = stablehlo.constant dense<[3.0, 4.0]> : tensor<2xf32>
  %0 = stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x1x4xf32>, tensor<2x1x1xf32>) -> tensor<1x2x4xf32>
  %1 = stablehlo.broadcast_in_dim %c, dims = [1] : (tensor<2xf32>) -> tensor<1x2x4xf32>
  %2 = stablehlo.multiply %0, %1 : tensor<1x2x4xf32>
  return %2 : tensor<1x2x4xf32>
}

func.func @factors_along_the_width_stay(%x: tensor<1x2x1xf32>) -> tensor<1x2x2xf32> {
  %w = stablehlo.constant dense<[[[1.0, 2.0]]]> : tensor<1x1x2xf32>
  %c = stablehlo.constant dense<[3.0, 4.0]> : tensor<2xf32>
  %0 = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x2x1xf32>, tensor<1x1x2xf32>) -> tensor<1x2x2xf32>
  %1 = stablehlo.broadcast_in_dim %c, dims = [1] : (tensor<2xf32>) -> tensor<1x2x2xf32>
  %2 = stablehlo.multiply %0, %1 : tensor<1x2x2xf32>
  return %2 : tensor<1x2x2xf32>
}

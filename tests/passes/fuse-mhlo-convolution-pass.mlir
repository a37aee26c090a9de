// RUN: -fuse-mhlo-convolution-pass
func.func @main(%x: tensor<1x4x1xf32>) -> tensor<1x4x2xf32> {
  %w = mhlo.constant dense<[[[1.0, 2.0]]]> : tensor<1x1x2xf32>
  %c = mhlo.constant dense<[3.0, 4.0]> : tensor<2xf32>
  %0 = mhlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x1xf32>, tensor<1x1x2xf32>) -> tensor<1x4x2xf32>
  %1 = "mhlo.broadcast_in_dim"(%c) {broadcast_dimensions = dense<2> : tensor<1xi64>} : (tensor<2xf32>) -> tensor<1x4x2xf32>
  %2 = mhlo.multiply %0, %1 : tensor<1x4x2xf32>
  return %2 : tensor<1x4x2xf32>
}

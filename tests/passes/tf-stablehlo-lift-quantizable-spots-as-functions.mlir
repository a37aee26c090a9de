// RUN: -tf-stablehlo-lift-quantizable-spots-as-functions

func.func @main(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %w = stablehlo.constant dense<[[0.5, -1.0], [0.25, 2.0]]> : tensor<2x2xf32>
  %b = stablehlo.constant dense<[0.5, -0.25]> : tensor<2xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<3x2xf32>
  %p = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<3x2xf32>, tensor<2x2xf32>) -> tensor<3x2xf32>
  %spread = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<2xf32>) -> tensor<3x2xf32>
  %s = stablehlo.add %p, %spread : tensor<3x2xf32>
  %y = stablehlo.maximum %s, %zero : tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

func.func @whole_bias(%x: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %w = stablehlo.constant dense<[[[[0.5, -1.0], [0.25, 2.0]]]]> : tensor<1x1x2x2xf32>
  %b = stablehlo.constant dense<1.0> : tensor<1x3x3x2xf32>
  %c = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x3x3x2xf32>, tensor<1x1x2x2xf32>) -> tensor<1x3x3x2xf32>
  %y = stablehlo.add %c, %b : tensor<1x3x3x2xf32>
  return %y : tensor<1x3x3x2xf32>
}

func.func @computed_bias(%x: tensor<3x2xf32>, %b: tensor<2xf32>) -> tensor<3x2xf32> {
  %w = stablehlo.constant dense<[[0.5, -1.0], [0.25, 2.0]]> : tensor<2x2xf32>
  %p = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<3x2xf32>, tensor<2x2xf32>) -> tensor<3x2xf32>
  %spread = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<2xf32>) -> tensor<3x2xf32>
  %s = stablehlo.add %p, %spread : tensor<3x2xf32>
  return %s : tensor<3x2xf32>
}

func.func @doubled(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %y = stablehlo.add %x, %x : tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

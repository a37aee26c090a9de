// RUN: -stablehlo-unfuse-batch-norm
func.func @training(%x: tensor<4x3xf32>, %scale: tensor<3xf32>, %offset: tensor<3xf32>) -> (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>) {
  %0:3 = "stablehlo.batch_norm_training"(%x, %scale, %offset) {epsilon = 0.5 : f32, feature_index = 1 : i64} : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>)
  return %0#0, %0#1, %0#2 : tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>
}

func.func @unknown_batch(%x: tensor<?x3xf16>, %a: tensor<3xf16>, %b: tensor<3xf16>, %c: tensor<3xf16>, %d: tensor<3xf16>) -> tensor<?x3xf16> {
  %0 = "stablehlo.batch_norm_inference"(%x, %a, %b, %c, %d) {epsilon = 0.001 : f32, feature_index = 1 : i64} : (tensor<?x3xf16>, tensor<3xf16>, tensor<3xf16>, tensor<3xf16>, tensor<3xf16>) -> tensor<?x3xf16>
  return %0 : tensor<?x3xf16>
}

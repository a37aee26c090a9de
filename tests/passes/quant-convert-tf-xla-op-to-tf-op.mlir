// RUN: -quant-convert-tf-xla-op-to-tf-op

func.func @batched_dot(%x: tensor<4x3x2xf32>, %w: tensor<2x4x5xf32>) -> tensor<4x3x5xf32> {
  %y = "tf.XlaDotV2"(%x, %w) {dimension_numbers = "\0A\01\02\12\01\00\1A\01\00\22\01\01", precision_config = ""} : (tensor<4x3x2xf32>, tensor<2x4x5xf32>) -> tensor<4x3x5xf32>
  return %y : tensor<4x3x5xf32>
}

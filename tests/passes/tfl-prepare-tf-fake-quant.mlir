// RUN: -tfl-prepare-tf='use-fake-quant-num-bits=true keep-weight-ranges=true'

func.func @weights(%x: tensor<1x3xf32>) -> tensor<1x2xf32> {
  %lo = arith.constant dense<-0.5> : tensor<f32>
  %hi = arith.constant dense<1.0> : tensor<f32>
  %k = arith.constant dense<0.3> : tensor<3x2xf32>
  %w = "tf.FakeQuantWithMinMaxVars"(%k, %lo, %hi) {num_bits = 6, narrow_range = false} : (tensor<3x2xf32>, tensor<f32>, tensor<f32>) -> tensor<3x2xf32>
  %y = "tf.MatMul"(%x, %w) : (tensor<1x3xf32>, tensor<3x2xf32>) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}

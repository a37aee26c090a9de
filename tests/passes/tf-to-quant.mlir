// RUN: -tf-to-quant

func.func @activation(%x: tensor<2xf32>) -> tensor<2xf32> {
  %lo = arith.constant dense<-1.0> : tensor<f32>
  %hi = arith.constant dense<1.0> : tensor<f32>
  %y = "tf.FakeQuantWithMinMaxVars"(%x, %lo, %hi) {num_bits = 8, narrow_range = false} : (tensor<2xf32>, tensor<f32>, tensor<f32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

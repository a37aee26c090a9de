// RUN: -quant-raise-flex-fallback

func.func @mixed(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = "tf.Relu"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %z = "tf.Sin"(%y) : (tensor<2xf32>) -> tensor<2xf32>
  return %z : tensor<2xf32>
}

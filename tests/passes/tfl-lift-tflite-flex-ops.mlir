// RUN: -quant-raise-flex-fallback -tfl-lift-tflite-flex-ops

func.func @round_trip(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = "tf.LeakyRelu"(%x) {alpha = 0.5 : f32} : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// RUN: -quant-convert-fake-quant-to-qdq

func.func @bytes(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %y = "tf.FakeQuantWithMinMaxArgs"(%x) {min = -1.0 : f32, max = 3.0 : f32} : (tensor<3x2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

func.func @nibbles(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %y = "tf.FakeQuantWithMinMaxArgs"(%x) {num_bits = 4} : (tensor<3x2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

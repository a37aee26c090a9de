// RUN: -tfl-raise-custom-ops

func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tf.Sharpen"(%x, %x) {amount = 2 : i64} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %1 = "tf.Abs"(%0) : (tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

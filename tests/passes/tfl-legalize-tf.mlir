// RUN: -tfl-legalize-tf
func.func @table_rows(%x: tensor<2x3xf32>, %axes: tensor<1xi64>) -> tensor<2xf32> {
  %0 = "tf.AddV2"(%x, %x) : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = "tf.Sum"(%0, %axes) : (tensor<2x3xf32>, tensor<1xi64>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @kernel_refuses_the_type(%x: tensor<2xf64>) -> tensor<2xf64> {
  %0 = "tf.Tanh"(%x) : (tensor<2xf64>) -> tensor<2xf64>
  return %0 : tensor<2xf64>
}

func.func @kernel_refuses_the_broadcast(%x: tensor<1x1x1x2x1xf32>, %y: tensor<3xf32>) -> tensor<1x1x1x2x3xf32> {
  %0 = "tf.Pow"(%x, %y) : (tensor<1x1x1x2x1xf32>, tensor<3xf32>) -> tensor<1x1x1x2x3xf32>
  return %0 : tensor<1x1x1x2x3xf32>
}

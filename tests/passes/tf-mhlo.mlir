// RUN: -tf-mhlo

func.func @main(%x: tensor<2x3xi32>, %row: tensor<3xi32>) -> tensor<2x3xi32> {
  %0 = "tf.FloorMod"(%x, %row) : (tensor<2x3xi32>, tensor<3xi32>) -> tensor<2x3xi32>
  return %0 : tensor<2x3xi32>
}

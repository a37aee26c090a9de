// RUN: -tf-einsum
func.func @heads(%a: tensor<2x5x6xf32>, %b: tensor<3x6x4xf32>) -> tensor<2x3x5x4xf32> {
  %0 = "tf.Einsum"(%a, %b) {equation = "btd,hdk->bhtk"} : (tensor<2x5x6xf32>, tensor<3x6x4xf32>) -> tensor<2x3x5x4xf32>
  return %0 : tensor<2x3x5x4xf32>
}
func.func @nothing_to_sum(%a: tensor<2x?x?x?xf32>, %b: tensor<2x?xf32>) -> tensor<2x?x?x?xf32> {
  %0 = "tf.Einsum"(%a, %b) {equation = "bxyc,bx->bxyc"} : (tensor<2x?x?x?xf32>, tensor<2x?xf32>) -> tensor<2x?x?x?xf32>
  return %0 : tensor<2x?x?x?xf32>
}

// RUN: -tf-gpu-op-fusion
func.func @fused(%x: tensor<1x4x4x3xf32>, %v: tensor<3xf32>) -> tensor<1x4x4x3xf32> {
  %n:6 = "tf.FusedBatchNormV3"(%x, %v, %v, %v, %v) {is_training = false} : (tensor<1x4x4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<1x4x4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>)
  %0 = "tf.Relu"(%n#0) : (tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  return %0 : tensor<1x4x4x3xf32>
}
func.func @also_used_plain(%x: tensor<1x4x4x3xf32>, %v: tensor<3xf32>) -> (tensor<1x4x4x3xf32>, tensor<1x4x4x3xf32>) {
  %n:6 = "tf.FusedBatchNormV3"(%x, %v, %v, %v, %v) {is_training = false} : (tensor<1x4x4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<1x4x4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>)
  %sum = "tf.AddV2"(%n#0, %x) : (tensor<1x4x4x3xf32>, tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  %0 = "tf.Relu"(%sum) : (tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  return %0, %n#0 : tensor<1x4x4x3xf32>, tensor<1x4x4x3xf32>
}

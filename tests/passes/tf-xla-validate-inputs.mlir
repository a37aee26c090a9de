// RUN: -tf-xla-validate-inputs -tf-xla-cluster-formation

func.func @main(%arg0: tensor<f32>) -> tensor<f32> attributes {tf.entry_function = {}} {
  %0 = "tf.PartitionedCall"(%arg0) <{f = @outer}> : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func private @outer(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = "tf.PartitionedCall"(%arg0) <{f = @inner}> {_xla_compile_device_type = "CPU"} : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func private @inner(%arg0: tensor<f32>) -> tensor<f32> {
  return %arg0 : tensor<f32>
}

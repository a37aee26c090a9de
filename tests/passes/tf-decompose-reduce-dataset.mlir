// RUN: -tf-decompose-reduce-dataset

func.func @main(%data: tensor<!tf_type.variant>, %zero: tensor<f32>) -> tensor<f32> {
  %sum = "tf.ReduceDataset"(%data, %zero) {Targuments = [], Tstate = [f32], f = @add, output_shapes = [#tf_type.shape<>], output_types = [f32], _xla_compile_device_type = "TPU"} : (tensor<!tf_type.variant>, tensor<f32>) -> tensor<f32>
  return %sum : tensor<f32>
}
func.func private @add(%sum: tensor<f32>, %x: tensor<f32>) -> tensor<f32> {
  %y = "tf.AddV2"(%sum, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

// RUN: -tf-mlrt-ifrt-set-tpu-host-allocator

func.func @main(%x: tensor<f32>, %h: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32> {
  %key, %w = "tf.IfrtLoadVariable"(%h) : (tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<!tf_type.string>, tensor<f32>)
  %input = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
  %y = "tf.IfrtCall"(%input, %key) {program_id = 1, variable_arg_indices = [1 : i32]} : (tensor<f32>, tensor<!tf_type.string>) -> tensor<f32>
  return %y : tensor<f32>
}

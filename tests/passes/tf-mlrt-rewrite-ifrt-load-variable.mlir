// RUN: -tf-mlrt-rewrite-ifrt-load-variable

func.func @main(%x: tensor<f32>, %h: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32> {
  %key, %w = "tf.IfrtLoadVariable"(%h) {used_by_host = true} : (tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<!tf_type.string>, tensor<f32>)
  %y = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
  %z = "tf.Mul"(%y, %w) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %z : tensor<f32>
}

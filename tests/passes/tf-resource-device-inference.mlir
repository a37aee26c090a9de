// RUN: -tf-resource-device-inference

func.func @f(%arg0: tensor<!tf_type.resource<tensor<f32>>> {tf.device = "/TPU:1"}) {
  %0 = "tf.Identity"(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<!tf_type.resource<tensor<f32>>>
  call @g(%0) : (tensor<!tf_type.resource<tensor<f32>>>) -> ()
  return
}
func.func private @g(%arg0: tensor<!tf_type.resource<tensor<f32>>>) {
  %0 = "tf.Identity"(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<!tf_type.resource<tensor<f32>>>
  return
}

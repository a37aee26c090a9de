// RUN: -tf-xla-rewrite

func.func @f(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<f32>) -> tensor<f32> {
  %0 = "tf_device.cluster_func"(%arg0, %arg1) <{func = @g}> {device = "gpu"} : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func private @g(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<f32>) -> tensor<f32> {
  "tf.AssignVariableOp"(%arg0, %arg1) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  return %arg1 : tensor<f32>
}

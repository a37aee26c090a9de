// RUN: -mill-mark-for-compilation='min-cluster-size=2 explain=true'

func.func @f(%arg0: tensor<f32>, %arg1: tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<f32>, tensor<f32>) {
  %0 = "tf.Neg"(%arg0) : (tensor<f32>) -> tensor<f32>
  "tf.AssignVariableOp"(%arg1, %0) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  %1 = "tf.ReadVariableOp"(%arg1) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  %2 = "tf.Abs"(%1) : (tensor<f32>) -> tensor<f32>
  %3 = "tf.CheckNumerics"(%2) <{message = ""}> : (tensor<f32>) -> tensor<f32>
  %4 = "tf.Exp"(%3) : (tensor<f32>) -> tensor<f32>
  %5 = "tf.PartitionedCall"(%arg0) <{f = @endless}> : (tensor<f32>) -> tensor<f32>
  return %4, %5 : tensor<f32>, tensor<f32>
}
func.func private @endless(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = "tf.PartitionedCall"(%arg0) <{f = @endless}> : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func @shape_from_a_variable(%arg0: tensor<!tf_type.resource>, %arg1: tensor<f32>) -> tensor<*xf32> {
  %0 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource>) -> tensor<2xi32>
  %1 = "tf.Fill"(%0, %arg1) : (tensor<2xi32>, tensor<f32>) -> tensor<*xf32>
  %2 = "tf.Neg"(%1) : (tensor<*xf32>) -> tensor<*xf32>
  return %2 : tensor<*xf32>
}

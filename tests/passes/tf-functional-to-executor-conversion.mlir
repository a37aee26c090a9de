// RUN: -tf-functional-to-executor-conversion
func.func @with_results(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = "tf.Tanh"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %0, %x : tensor<2xf32>, tensor<2xf32>
}
func.func @only_effects(%v: tensor<!tf_type.resource<tensor<2xf32>>>, %x: tensor<2xf32>) {
  "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<2xf32>) -> ()
  return
}

// RUN: -tfrt-test-cost-analysis -tfrt-test-tensor-array-effect

func.func @pure(%arg0: tensor<?x8xf32>, %arg1: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.AddV2"(%arg0, %arg1) : (tensor<?x8xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
func.func @writes(%arg0: tensor<f32>, %arg1: tensor<!tf_type.resource<tensor<f32>>>) {
  "tf.AssignVariableOp"(%arg1, %arg0) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  return
}

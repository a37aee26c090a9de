// RUN: -tf-mlrt-parallelization

func.func @main(%arg0: tensor<f32>, %arg1: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32> {
  %0 = "tf.Neg"(%arg0) : (tensor<f32>) -> tensor<f32>
  %1 = "tf.Exp"(%0) : (tensor<f32>) -> tensor<f32>
  "tf.AssignVariableOp"(%arg1, %0) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  %2 = "tf.ReadVariableOp"(%arg1) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  %3 = "tf.Sub"(%1, %2) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %3 : tensor<f32>
}

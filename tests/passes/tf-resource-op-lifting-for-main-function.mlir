// RUN: -tf-resource-op-lifting-for-main-function

func.func @main(%c: tensor<i1>) -> tensor<f32> {
  %v = "tf.VarHandleOp"() {container = "c", shared_name = "v"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  %r = "tf.IfRegion"(%c) ({
    %0 = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    "tf.Yield"(%0) : (tensor<f32>) -> ()
  }, {
    %0 = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
    "tf.AssignVariableOp"(%v, %0) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    "tf.Yield"(%0) : (tensor<f32>) -> ()
  }) {is_stateless = false} : (tensor<i1>) -> tensor<f32>
  return %r : tensor<f32>
}


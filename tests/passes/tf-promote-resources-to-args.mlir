// RUN: -tf-promote-resources-to-args -split-input-file

func.func @main(%a: tensor<!tf_type.resource<tensor<*xf32>>>, %x: tensor<f32>) -> tensor<*xf32> {
  %r0 = "tf.ReadVariableOp"(%a) : (tensor<!tf_type.resource<tensor<*xf32>>>) -> tensor<f32>
  %n = "tf.Neg"(%r0) : (tensor<f32>) -> tensor<f32>
  "tf.AssignVariableOp"(%a, %n) : (tensor<!tf_type.resource<tensor<*xf32>>>, tensor<f32>) -> ()
  %r = "tf.ReadVariableOp"(%a) : (tensor<!tf_type.resource<tensor<*xf32>>>) -> tensor<*xf32>
  return %r : tensor<*xf32>
}
// -----
func.func @main() -> tensor<f32> {
  %v = "tf.MlirLocalVarOp"() : () -> tensor<!tf_type.resource<tensor<f32>>>
  %r = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  return %r : tensor<f32>
}
// -----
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


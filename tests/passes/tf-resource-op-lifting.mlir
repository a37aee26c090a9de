// RUN: -tf-resource-op-lifting -split-input-file

func.func @f(%a: tensor<!tf_type.resource<tensor<f32>>>, %b: tensor<!tf_type.resource<tensor<f32>>>, %c: tensor<i1>, %x: tensor<f32>) -> tensor<f32> {
  %0 = "tf_device.cluster"() ({
    %w = "tf.WhileRegion"(%x) ({
    ^bb0(%y: tensor<f32>):
      %r = "tf.ReadVariableOp"(%b) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
      %k = "tf.Less"(%r, %y) : (tensor<f32>, tensor<f32>) -> tensor<i1>
      "tf.Yield"(%k) : (tensor<i1>) -> ()
    }, {
    ^bb0(%y: tensor<f32>):
      "tf.AssignVariableOp"(%a, %y) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
      "tf.Yield"(%y) : (tensor<f32>) -> ()
    }) {is_stateless = false} : (tensor<f32>) -> tensor<f32>
    tf_device.return %w : tensor<f32>
  }) : () -> tensor<f32>
  return %0 : tensor<f32>
}
// -----
func.func @f(%a: tensor<!tf_type.resource<tensor<f32>>>, %b: tensor<!tf_type.resource<tensor<f32>>>, %c: tensor<i1>, %x: tensor<f32>) {
  "tf_device.cluster"() ({
    "tf.If"(%c, %a, %b) {then_branch = @t, else_branch = @e, is_stateless = false} : (tensor<i1>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>) -> ()
    tf_device.return
  }) : () -> ()
  "tf_device.cluster"() ({
    "tf.AssignVariableOp"(%b, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    "tf.AssignVariableOp"(%a, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    "tf.AssignVariableOp"(%b, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    tf_device.return
  }) : () -> ()
  "tf_device.cluster"() ({
    %w:2 = "tf.While"(%a, %b) {cond = @c, body = @b, is_stateless = false} : (tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>)
    tf_device.return
  }) : () -> ()
  "tf_device.cluster"() ({
    %w:2 = "tf.While"(%a, %b) {cond = @c, body = @b, is_stateless = false} : (tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>)
    tf_device.return
  }) : () -> ()
  "tf_device.cluster"() ({
    "tf.StatefulPartitionedCall"(%a, %b) {f = @u, config = "", config_proto = "", executor_type = ""} : (tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>) -> ()
    tf_device.return
  }) : () -> ()
  return
}
func.func private @c(%a: tensor<!tf_type.resource<tensor<f32>>>, %b: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32> {
  %r = "tf.ReadVariableOp"(%b) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  return %r : tensor<f32>
}
func.func private @b(%a: tensor<!tf_type.resource<tensor<f32>>>, %b: tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>) {
  %r = "tf.ReadVariableOp"(%b) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  %s = "tf.ReadVariableOp"(%a) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  "tf.AssignVariableOp"(%b, %s) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  "tf.AssignVariableOp"(%a, %r) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  return %a, %b : tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>
}
func.func private @t(%a: tensor<!tf_type.resource<tensor<f32>>>, %b: tensor<!tf_type.resource<tensor<f32>>>) {
  %0 = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  "tf.AssignVariableOp"(%b, %0) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  "tf.AssignVariableOp"(%a, %0) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  return
}
func.func private @u(%a: tensor<!tf_type.resource<tensor<f32>>>, %b: tensor<!tf_type.resource<tensor<f32>>>) {
  %0 = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %1 = "tf.Const"() {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  "tf.AssignVariableOp"(%b, %0) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  "tf.AssignVariableOp"(%a, %1) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  return
}
func.func private @e(%a: tensor<!tf_type.resource<tensor<f32>>>, %b: tensor<!tf_type.resource<tensor<f32>>>) {
  return
}

// RUN: -tf-hoist-replicate-invariant-resource-writes

func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>, %v: tensor<!tf_type.resource<tensor<4xf32>>>) {
  tf_device.replicate([%a, %b] as %x: tensor<4xf32>) {n = 2 : i32} {
    %y = "tf.Exp"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    "tf.AssignVariableOp"(%v, %y) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    tf_device.return
  }
  return
}

// RUN: -tf-replicate-invariant-op-hoisting

func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  tf_device.replicate([%a, %b] as %x: tensor<4xf32>) {n = 2 : i32} {
    %s = "tf.Shape"(%x) : (tensor<4xf32>) -> tensor<1xi32>
    %e = "tf.Exp"(%a) : (tensor<4xf32>) -> tensor<4xf32>
    %y = "tf.AddV2"(%x, %e) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    tf_device.return
  }
  return
}

func.func @read_stays_behind_write(%a: tensor<4xf32>, %b: tensor<4xf32>, %v: tensor<!tf_type.resource<tensor<4xf32>>>) {
  tf_device.replicate([%a, %b] as %x: tensor<4xf32>) {n = 2 : i32} {
    "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    %y = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    tf_device.return
  }
  return
}

// RUN: -tf-tpu-parallel-execute-sink-resource-write

func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>>, %x: tensor<4xf32>) {
  %y = "tf_device.parallel_execute"() ({
    %a = "tf.Exp"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %a : tensor<4xf32>
  }) : () -> (tensor<4xf32>)
  "tf.AssignVariableOp"(%v, %y) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return
}

// RUN: -tf-tpu-merge-variables-with-execute

func.func @merged(%v: tensor<!tf_type.resource<tensor<4xf32>>> {tf.device = "/job:localhost/replica:0/task:0/device:TPU:0"}) {
  %x = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %c:2 = "tf_device.launch"() ({
    %q:2 = "tf._TPUCompileMlir"() {metadata = "\0A\02\08\01"} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
    tf_device.return %q#0, %q#1 : tensor<!tf_type.string>, tensor<3x!tf_type.string>
  }) {device = "/job:localhost/replica:0/task:0/device:CPU:0"} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
  %y = "tf_device.launch"() ({
    %e = "tf.TPUExecute"(%x, %c#1) : (tensor<4xf32>, tensor<3x!tf_type.string>) -> tensor<4xf32>
    tf_device.return %e : tensor<4xf32>
  }) {device = "/job:localhost/replica:0/task:0/device:TPU:0"} : () -> (tensor<4xf32>)
  "tf.AssignVariableOp"(%v, %y) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return
}

func.func @written_in_between(%v: tensor<!tf_type.resource<tensor<4xf32>>> {tf.device = "/job:localhost/replica:0/task:0/device:TPU:0"}, %z: tensor<4xf32>) {
  %x = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%v, %z) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  %c:2 = "tf_device.launch"() ({
    %q:2 = "tf._TPUCompileMlir"() {metadata = "\0A\02\08\01"} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
    tf_device.return %q#0, %q#1 : tensor<!tf_type.string>, tensor<3x!tf_type.string>
  }) {device = "/job:localhost/replica:0/task:0/device:CPU:0"} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
  %y = "tf_device.launch"() ({
    %e = "tf.TPUExecute"(%x, %c#1) : (tensor<4xf32>, tensor<3x!tf_type.string>) -> tensor<4xf32>
    tf_device.return %e : tensor<4xf32>
  }) {device = "/job:localhost/replica:0/task:0/device:TPU:0"} : () -> (tensor<4xf32>)
  "tf.AssignVariableOp"(%v, %y) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return
}

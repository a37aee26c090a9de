// RUN: -tf-tpu-dynamic-layout-pass

func.func @main(%i: tensor<!tf_type.resource> {tf.device = "/job:localhost/replica:0/task:0/device:CPU:0"}) -> tensor<4xf32> {
  %c:2 = "tf_device.launch"() ({
    %q:2 = "tf._TPUCompileMlir"() {metadata = "\0A\02\08\01"} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
    tf_device.return %q#0, %q#1 : tensor<!tf_type.string>, tensor<3x!tf_type.string>
  }) {device = "/job:localhost/replica:0/task:0/device:CPU:0"} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
  %x = "tf.IteratorGetNext"(%i) {device = "/job:localhost/replica:0/task:0/device:CPU:0"} : (tensor<!tf_type.resource>) -> tensor<4xf32>
  %y = "tf_device.launch"() ({
    %e = "tf.TPUExecute"(%x, %c#1) : (tensor<4xf32>, tensor<3x!tf_type.string>) -> tensor<4xf32>
    tf_device.return %e : tensor<4xf32>
  }) {device = "/job:localhost/replica:0/task:0/device:TPU:0"} : () -> (tensor<4xf32>)
  return %y : tensor<4xf32>
}

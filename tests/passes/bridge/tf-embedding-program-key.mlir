// RUN: -tf-embedding-program-key

func.func @main(%k: tensor<3x!tf_type.string>) -> tensor<4xf32> {
  %a = "tf.Prepare"(%k) {mini_batch_splits = ""} : (tensor<3x!tf_type.string>) -> tensor<4xf32>
  %y = "tf.Exp"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %c:2 = "tf_device.launch"() ({
    %q:2 = "tf._TPUCompileMlir"() {metadata = "\0A\02\08\01"} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
    tf_device.return %q#0, %q#1 : tensor<!tf_type.string>, tensor<3x!tf_type.string>
  }) {device = "/job:localhost/replica:0/task:0/device:CPU:0"} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
  return %y : tensor<4xf32>
}

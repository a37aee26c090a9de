// RUN: -tf-tpu-variable-runtime-reformatting

func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>>, %w: tensor<!tf_type.resource<tensor<4xf32>>>, %p: tensor<i1>) {
  "tf.WhileRegion"() ({
    "tf.Yield"(%p) : (tensor<i1>) -> ()
  }, {
    %c:2 = "tf_device.launch"() ({
      %q:2 = "tf._TPUCompileMlir"() {metadata = "\0A\02\08\01"} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
      tf_device.return %q#0, %q#1 : tensor<!tf_type.string>, tensor<3x!tf_type.string>
    }) {device = "/job:localhost/replica:0/task:0/device:CPU:0"} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
    tf_device.replicate([%v, %w] as %r: tensor<!tf_type.resource<tensor<4xf32>>>) {n = 2 : i32, devices = {TPU_REPLICATED_CORE_0 = ["/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1"]}, _mirrored_variable_indices = [0]} {
      "tf_device.launch"() ({
        "tf.TPUExecuteAndUpdateVariables"(%r, %c#1) {device_var_reads_indices = [0], device_var_updates_indices = [0]} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<3x!tf_type.string>) -> ()
        tf_device.return
      }) {device = "TPU_REPLICATED_CORE_0"} : () -> ()
      tf_device.return
    }
    "tf.Yield"() : () -> ()
  }) {is_stateless = false} : () -> ()
  return
}

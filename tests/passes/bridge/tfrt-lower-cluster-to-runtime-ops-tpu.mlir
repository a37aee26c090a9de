// RUN: -tfrt-lower-cluster-to-runtime-ops-tpu

module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0"]} {
  func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>> {tf.device = "/job:localhost/replica:0/task:0/device:TPU:0"}) {
    %x = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %y = "tf_device.cluster_func"(%x) {func = @step, _replication_info = "step", _xla_compile_device_type = "TPU", step_marker_location = "", use_spmd_for_xla_partitioning = true, num_cores_per_replica = 1, topology = "", device_assignment = [], input_sharding_configuration = [""], output_sharding_configuration = [""]} : (tensor<4xf32>) -> tensor<4xf32>
    "tf.AssignVariableOp"(%v, %y) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    return
  }

  func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}

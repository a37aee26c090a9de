// RUN: -tf-tpu-rewrite=tpu-compile-metadata-debug -split-input-file -verify-diagnostics

module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0"]} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf_device.cluster_func"(%x) {func = @step, _replication_info = "step", _xla_compile_device_type = "TPU", step_marker_location = "", use_spmd_for_xla_partitioning = true, num_cores_per_replica = 1, topology = "", device_assignment = [], input_sharding_configuration = [""], output_sharding_configuration = [""]} : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }

  func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}

// -----

module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0"]} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf_device.cluster_func"(%x) {func = @step, _replication_info = "step", _xla_compile_device_type = "TPU", step_marker_location = "", use_spmd_for_xla_partitioning = true, num_cores_per_replica = 2, topology = "\0A\04\02\01\01\01\10\01\18\02\22\08\00\00\00\00\01\00\00\00", device_assignment = [1, 0, 0, 0, 0, 0, 0, 0], input_sharding_configuration = ["{devices=[2]1,0}"], output_sharding_configuration = ["{devices=[2]<=[2]}"]} : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }

  func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}

// -----

module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0"]} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    // expected-error @+1 {{Its tiles and its cores do not match}}
    %y = "tf_device.cluster_func"(%x) {func = @step, _replication_info = "step", _xla_compile_device_type = "TPU", step_marker_location = "", use_spmd_for_xla_partitioning = true, num_cores_per_replica = 2, topology = "\0A\04\02\01\01\01\10\01\18\02\22\08\00\00\00\00\01\00\00\00", device_assignment = [1, 0, 0, 0, 0, 0, 0, 0], input_sharding_configuration = ["{devices=[0]0,1}"], output_sharding_configuration = [""]} : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }

  func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}

// -----

module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0"]} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    // expected-error @+1 {{1-th dimension of the input does not exist}}
    %y = "tf_device.cluster_func"(%x) {func = @step, _replication_info = "step", _xla_compile_device_type = "TPU", step_marker_location = "", use_spmd_for_xla_partitioning = true, num_cores_per_replica = 2, topology = "\0A\04\02\01\01\01\10\01\18\02\22\08\00\00\00\00\01\00\00\00", device_assignment = [1, 0, 0, 0, 0, 0, 0, 0], input_sharding_configuration = ["{devices=[1,2]0,1}"], output_sharding_configuration = [""]} : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }

  func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}

// -----

module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0"]} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    // expected-error @+1 {{Currently assigned to 7}}
    %y = "tf_device.cluster_func"(%x) {func = @step, _replication_info = "step", _xla_compile_device_type = "TPU", step_marker_location = "", use_spmd_for_xla_partitioning = true, num_cores_per_replica = 2, topology = "\0A\04\02\01\01\01\10\01\18\02\22\08\00\00\00\00\01\00\00\00", device_assignment = [1, 0, 0, 0, 0, 0, 0, 0], input_sharding_configuration = ["{maximal device=7}"], output_sharding_configuration = [""]} : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }

  func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}

// -----

module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0"]} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    // expected-error @+1 {{is outside of mesh shape (2, 1, 1, 1)}}
    %y = "tf_device.cluster_func"(%x) {func = @step, _replication_info = "step", _xla_compile_device_type = "TPU", step_marker_location = "", use_spmd_for_xla_partitioning = true, num_cores_per_replica = 2, topology = "\0A\04\02\01\01\01\10\01\18\02\22\08\00\00\00\00\01\00\00\00", device_assignment = [5, 0, 0, 0, 0, 0, 0, 0], input_sharding_configuration = [""], output_sharding_configuration = [""]} : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }

  func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}

// -----

module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0"]} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    // expected-error @+1 {{duplicate device coordinate (0, 0, 0, 0)}}
    %y = "tf_device.cluster_func"(%x) {func = @step, _replication_info = "step", _xla_compile_device_type = "TPU", step_marker_location = "", use_spmd_for_xla_partitioning = true, num_cores_per_replica = 2, topology = "\0A\04\02\01\01\01\10\01\18\02\22\08\00\00\00\00\01\00\00\00", device_assignment = [0, 0, 0, 0, 0, 0, 0, 0], input_sharding_configuration = [""], output_sharding_configuration = [""]} : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }

  func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}

// -----

module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0"]} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    // expected-error @+1 {{failed to parse 'topology'}}
    %y = "tf_device.cluster_func"(%x) {func = @step, _replication_info = "step", _xla_compile_device_type = "TPU", step_marker_location = "", use_spmd_for_xla_partitioning = true, num_cores_per_replica = 1, topology = "junk", device_assignment = [], input_sharding_configuration = [""], output_sharding_configuration = [""]} : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }

  func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}

// -----

module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0"]} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    // expected-error @+1 {{cannot have -1 cores}}
    %y = "tf_device.cluster_func"(%x) {func = @step, _replication_info = "step", _xla_compile_device_type = "TPU", step_marker_location = "", use_spmd_for_xla_partitioning = true, num_cores_per_replica = -1, topology = "", device_assignment = [], input_sharding_configuration = [""], output_sharding_configuration = [""]} : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }

  func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}

// -----

// expected-error @+1 {{'TPU:0', not a valid device}}
module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU:0", "TPU:0", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0"]} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf_device.cluster_func"(%x) {func = @step, _replication_info = "step", _xla_compile_device_type = "TPU", step_marker_location = "", use_spmd_for_xla_partitioning = true, num_cores_per_replica = 1, topology = "", device_assignment = [], input_sharding_configuration = [""], output_sharding_configuration = [""]} : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }

  func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}

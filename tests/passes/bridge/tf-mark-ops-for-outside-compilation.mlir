// RUN: -tf-mark-ops-for-outside-compilation -split-input-file -verify-diagnostics

func.func @soft(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf_device.cluster"() ({
    %a = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %b = "tf.OnlyOnHost"(%a) : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %b : tensor<4xf32>
  }) {allow_soft_placement = true} : () -> (tensor<4xf32>)
  return %y : tensor<4xf32>
}

// -----

func.func @strict(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf_device.cluster"() ({
    // expected-error @+1 {{isn't compilable}}
    %b = "tf.OnlyOnHost"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %b : tensor<4xf32>
  }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> (tensor<4xf32>)
  return %y : tensor<4xf32>
}

// RUN: -verify-no-outside-compilation-markers -verify-diagnostics

func.func @main(%x: tensor<4xf32>) {
  "tf_device.cluster"() ({
    // expected-error @+1 {{is still marked}}
    %y = "tf.Exp"(%x) {_xla_outside_compilation = "host"} : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return
  }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> ()
  return
}

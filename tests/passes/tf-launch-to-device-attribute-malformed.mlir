// RUN: -tf-launch-to-device-attribute -verify-diagnostics

func.func @results_that_nothing_returns() {
  // expected-error @+1 {{has 1 results, but its block returns 0}}
  %y = "tf_device.launch"() ({
    tf_device.return
  }) {device = "CPU:0"} : () -> tensor<f32>
  return
}

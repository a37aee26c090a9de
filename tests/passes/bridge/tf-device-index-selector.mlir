// RUN: -tf-device-index-selector

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %i = "tf.DeviceIndex"() {device_names = ["GPU"]} : () -> tensor<i32>
  %y = "tf.Case"(%i, %x) {branches = [@step, @step], is_stateless = true} : (tensor<i32>, tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// RUN: -optimize-tf-for-tfrt

func.func @unlisted_device() -> tensor<i32> {
  %i = "tf.DeviceIndex"() {device = "/device:TPU:0", device_names = ["CPU", "GPU"]} : () -> tensor<i32>
  return %i : tensor<i32>
}
func.func @only_seeded_samplers_merge(%p: tensor<*xf32>, %n: tensor<i32>) -> (tensor<*xi64>, tensor<*xi64>, tensor<*xi64>, tensor<*xi64>) {
  %a = "tf.Multinomial"(%p, %n) {seed = 7} : (tensor<*xf32>, tensor<i32>) -> tensor<*xi64>
  %b = "tf.Multinomial"(%p, %n) {seed = 7} : (tensor<*xf32>, tensor<i32>) -> tensor<*xi64>
  %c = "tf.Multinomial"(%p, %n) : (tensor<*xf32>, tensor<i32>) -> tensor<*xi64>
  %d = "tf.Multinomial"(%p, %n) : (tensor<*xf32>, tensor<i32>) -> tensor<*xi64>
  return %a, %b, %c, %d : tensor<*xi64>, tensor<*xi64>, tensor<*xi64>, tensor<*xi64>
}

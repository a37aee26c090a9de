// RUN: -tf-decompose-optionals
!optional = tensor<!tf_type.variant<tensor<2xf32>>>
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tf.OptionalFromValue"(%x) : (tensor<2xf32>) -> !optional
  %1 = "tf.PartitionedCall"(%0) {config = "", config_proto = "", executor_type = "", f = @open} : (!optional) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}
func.func private @open(%o: !optional) -> tensor<2xf32> {
  %0 = "tf.OptionalGetValue"(%o) : (!optional) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

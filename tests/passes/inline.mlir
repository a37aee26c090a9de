// RUN: -inline
func.func @main(%x: tensor<2xf32>, %p: i1) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %0 = call @twice(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %1 = call @forever(%0) : (tensor<2xf32>) -> tensor<2xf32>
  %2 = call @choose(%p, %0) : (i1, tensor<2xf32>) -> tensor<2xf32>
  return %0, %1, %2 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}
func.func private @twice(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tf.PartitionedCall"(%x) {config = "", config_proto = "", executor_type = "", f = @loose} : (tensor<2xf32>) -> tensor<2xf32>
  %1 = "tf.PartitionedCall"(%0) {config = "", config_proto = "", executor_type = "", f = @loose} : (tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}
func.func private @loose(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.Tanh"(%x) : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
func.func private @forever(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = call @forever(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
func.func private @choose(%p: i1, %x: tensor<2xf32>) -> tensor<2xf32> {
  cf.cond_br %p, ^same, ^other
^same:
  return %x : tensor<2xf32>
^other:
  %0 = "tf.Exp"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

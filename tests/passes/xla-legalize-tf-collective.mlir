// RUN: -xla-legalize-tf-collective

func.func @main(%x: tensor<4xf32>, %device: tensor<i32>, %key: tensor<i32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<i32>) {
  %groups = "tf.Const"() {value = dense<[[0, 2], [1, 3]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
  %0 = "tf.XlaAllReduce"(%x, %groups) {mode = "CrossReplica", reduce_op = "Mean"} : (tensor<4xf32>, tensor<2x2xi32>) -> tensor<4xf32>
  %size, %group = "tf.CollectiveAssignGroupV2"(%groups, %device, %key) : (tensor<2x2xi32>, tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>)
  %1 = "tf.CollectiveReduceV2"(%x, %size, %group, %key) {final_op = "Id", merge_op = "Max"} : (tensor<4xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<4xf32>
  return %0, %1, %size : tensor<4xf32>, tensor<4xf32>, tensor<i32>
}

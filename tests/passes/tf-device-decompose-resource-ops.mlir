// RUN: -tf-device-decompose-resource-ops

func.func @batched_gather(%v: tensor<!tf_type.resource<tensor<3x7x2xf32>>>, %ids: tensor<3x4xi32>) -> tensor<3x4x2xf32> {
  %0 = "tf.ResourceGather"(%v, %ids) {batch_dims = 1} : (tensor<!tf_type.resource<tensor<3x7x2xf32>>>, tensor<3x4xi32>) -> tensor<3x4x2xf32>
  return %0 : tensor<3x4x2xf32>
}

func.func @count_down(%v: tensor<!tf_type.resource<tensor<?xi32>>>, %step: tensor<?xi32>) -> tensor<1xi32> {
  "tf.AssignSubVariableOp"(%v, %step) : (tensor<!tf_type.resource<tensor<?xi32>>>, tensor<?xi32>) -> ()
  %0 = "tf.VariableShape"(%v) : (tensor<!tf_type.resource<tensor<?xi32>>>) -> tensor<1xi32>
  return %0 : tensor<1xi32>
}

// RUN: -tf-device-decompose-resource-ops-in-cluster

func.func @f(%r: tensor<!tf_type.resource<tensor<f32>>>, %x: tensor<f32>) {
  %d = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
  %k = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  "tf_device.cluster"() ({
  %e = "tf.Neg"(%k) : (tensor<f32>) -> tensor<f32>
  "tf.AssignSubVariableOp"(%r, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  "tf.AssignAddVariableOp"(%r, %k) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  "tf.AssignSubVariableOp"(%r, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  func.call @g(%r, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  tf_device.return
  }) : () -> ()
  return
}
func.func @g(%r: tensor<!tf_type.resource<tensor<f32>>>, %x: tensor<f32>) {
  %d = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
  "tf.AssignSubVariableOp"(%r, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  return
}

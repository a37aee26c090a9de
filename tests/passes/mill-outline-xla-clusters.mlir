// RUN: -mill-outline-xla-clusters

func.func @graph(%arg0: tensor<f32>, %arg1: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32> {
  %0 = tf_executor.graph {
    %outputs, %control = tf_executor.island wraps "tf.Neg"(%arg0) {_XlaCluster = "one", device = "/device:GPU:0"} : (tensor<f32>) -> tensor<f32>
    %outputs_0, %control_1 = tf_executor.island wraps "tf.Opaque"(%outputs) : (tensor<f32>) -> tensor<f32>
    %outputs_2, %control_3 = tf_executor.island wraps "tf.Opaque"(%arg0) : (tensor<f32>) -> tensor<f32>
    %control_4 = tf_executor.island(%control, %control_3) wraps "tf.AssignVariableOp"(%arg1, %outputs) {_XlaCluster = "one"} : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    tf_executor.fetch %outputs_0, %control_4 : tensor<f32>, !tf_executor.control
  }
  return %0 : tensor<f32>
}
func.func @block(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Neg"(%arg0) {_XlaCluster = "two"} : (tensor<f32>) -> tensor<f32>
  %1 = "tf.Exp"(%0) : (tensor<f32>) -> tensor<f32>
  %2 = "tf.Abs"(%0) {_XlaCluster = "two"} : (tensor<f32>) -> tensor<f32>
  %3 = "tf.Sub"(%1, %2) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %3 : tensor<f32>
}

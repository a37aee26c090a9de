// RUN: -tf-executor-check-control-dependencies

func.func @main(%a: tensor<!tf_type.resource<tensor<f32>>>, %b: tensor<!tf_type.resource<tensor<f32>>>, %x: tensor<f32>) {
  tf_executor.graph {
    %0 = tf_executor.island wraps "tf.AssignVariableOp"(%a, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    %1 = tf_executor.island(%0) wraps "tf.NoOp"() : () -> ()
    %2 = tf_executor.island(%1) wraps "tf.AssignVariableOp"(%b, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    %3 = tf_executor.island(%1) wraps "tf.AssignVariableOp"(%a, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    tf_executor.fetch
  }
  return
}

// RUN: -tf-standard-pipeline
func.func @f(%x: tensor<2xf32>, %p: tensor<i1>) -> tensor<2xf32> {
  %r = tf_executor.graph {
    %a, %ca = tf_executor.island wraps "tf.Tanh"(%x) : (tensor<2xf32>) -> tensor<2xf32>
    %unused, %cu = tf_executor.island wraps "tf.Exp"(%a) : (tensor<2xf32>) -> tensor<2xf32>
    %effect = tf_executor.island wraps "tf.NoOp"() : () -> ()
    %b, %cb = tf_executor.island(%effect) wraps "tf.Relu"(%a) : (tensor<2xf32>) -> tensor<2xf32>
    tf_executor.fetch %b : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}

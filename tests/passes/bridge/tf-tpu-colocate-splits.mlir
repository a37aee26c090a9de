// RUN: -tf-tpu-colocate-splits

func.func @main(%n: tensor<i32>) {
  tf_executor.graph {
    %a:2 = tf_executor.island wraps "tf.Source"() {_class = ["loc:@source"]} : () -> tensor<4xf32>
    %b:3 = tf_executor.island wraps "tf.Split"(%n, %a#0) : (tensor<i32>, tensor<4xf32>) -> (tensor<2xf32>, tensor<2xf32>)
    tf_executor.fetch
  }
  return
}

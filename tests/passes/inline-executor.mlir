// RUN: -inline=default-pipeline=
// A function that holds a graph is not inlined.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = call @graph(%x) : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

func.func private @graph(%x: tensor<f32>) -> tensor<f32> {
  %0 = tf_executor.graph {
    %y, %done = tf_executor.island wraps "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch %y : tensor<f32>
  }
  return %0 : tensor<f32>
}

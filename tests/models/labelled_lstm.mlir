// An LSTM as Keras 2 labels it. Only the label and the signature matter for fusing.
func.func @main(%x: tensor<1x2x1xf32>) -> tensor<1x2x1xf32> {
  %zeros = "tf.Const"() {value = dense<0.0> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
  %kernel = "tf.Const"() {value = dense<[[0.1, 0.2, 0.3, 0.4]]> : tensor<1x4xf32>} : () -> tensor<1x4xf32>
  %bias = "tf.Const"() {value = dense<0.5> : tensor<4xf32>} : () -> tensor<4xf32>
  %0:5 = func.call @layer(%x, %zeros, %zeros, %kernel, %kernel, %bias)
    : (tensor<1x2x1xf32>, tensor<1x1xf32>, tensor<1x1xf32>, tensor<1x4xf32>, tensor<1x4xf32>, tensor<4xf32>)
    -> (tensor<1x1xf32>, tensor<1x2x1xf32>, tensor<1x1xf32>, tensor<1x1xf32>, tensor<4xf32>)
  return %0#1 : tensor<1x2x1xf32>
}

func.func private @layer(%x: tensor<1x2x1xf32>, %h: tensor<1x1xf32>, %c: tensor<1x1xf32>,
                         %w: tensor<1x4xf32>, %r: tensor<1x4xf32>, %b: tensor<4xf32>)
    -> (tensor<1x1xf32>, tensor<1x2x1xf32>, tensor<1x1xf32>, tensor<1x1xf32>, tensor<4xf32>)
    attributes {tf.api_implements = "lstm_0", tf.time_major = false} {
  return %h, %x, %h, %c, %b : tensor<1x1xf32>, tensor<1x2x1xf32>, tensor<1x1xf32>, tensor<1x1xf32>, tensor<4xf32>
}

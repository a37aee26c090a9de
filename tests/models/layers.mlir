// Tests plant faults in this by replacing text.
func.func @main(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %w = "tf.Const"() {value = dense<[[0.5, -1.0, 0.25], [1.5, 0.75, -0.5], [-0.25, 1.0, 2.0]]> : tensor<3x3xf32>} : () -> tensor<3x3xf32>
  %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %wave = "tf.Sin"(%x) : (tensor<3x3xf32>) -> tensor<3x3xf32> loc("wave")
  %dense = "tf.MatMul"(%wave, %w) : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32> loc("dense")
  %totals = "tf.Cumsum"(%dense, %axis) : (tensor<3x3xf32>, tensor<i32>) -> tensor<3x3xf32> loc("totals")
  %squashed = "tf.Tanh"(%totals) : (tensor<3x3xf32>) -> tensor<3x3xf32> loc("squashed")
  %last = "tf.Exp"(%squashed) : (tensor<3x3xf32>) -> tensor<3x3xf32> loc("last")
  return %last : tensor<3x3xf32>
}

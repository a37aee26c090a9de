// RUN: -mill-tf-to-stablehlo

// A dynamic size stays dynamic, and is read from the operand that has it.
func.func @biased(%x: tensor<?x4xf32>, %b: tensor<4xf32>) -> tensor<?x4xf32> {
  %0 = "tf.AddV2"(%x, %b) : (tensor<?x4xf32>, tensor<4xf32>) -> tensor<?x4xf32>
  %1 = "tf.Tanh"(%0) : (tensor<?x4xf32>) -> tensor<?x4xf32>
  return %1 : tensor<?x4xf32>
}

// XLA cannot fold a gather while it refines shapes.
func.func @column(%crops: tensor<3x2xi32>) -> tensor<3xi32> {
  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.GatherV2"(%crops, %one, %one) : (tensor<3x2xi32>, tensor<i32>, tensor<i32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

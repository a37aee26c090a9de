// RUN: -split-input-file -tfl-analyze-variables-pass

func.func @reads(%v: tensor<!tf_type.resource>) -> tensor<f32> {
  %0 = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @trains(%v: tensor<!tf_type.resource>, %x: tensor<f32>) {
  "tf.ResourceApplyGradientDescent"(%v, %x, %x) : (tensor<!tf_type.resource>, tensor<f32>, tensor<f32>) -> ()
  return
}

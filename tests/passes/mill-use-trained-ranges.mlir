// RUN: -mill-keep-trained-ranges -tfl-prepare-tf='infer-shapes=true keep-weight-ranges=true' -tfl-legalize-tf -tfl-optimize -mill-use-trained-ranges

// As in the kernel, zero is step 127 of the range from -1 to 1.
func.func @dense(%x: tensor<1x3xf32>) -> tensor<2xf32> {
  %lo = arith.constant dense<-1.0> : tensor<f32>
  %hi = arith.constant dense<1.0> : tensor<f32>
  %k = arith.constant dense<0.3> : tensor<3x2xf32>
  %b = arith.constant dense<[0.5, -0.25]> : tensor<2xf32>
  %s = arith.constant dense<[2]> : tensor<1xi32>
  %a = "tf.FakeQuantWithMinMaxVars"(%x, %lo, %hi) {num_bits = 8, narrow_range = false} : (tensor<1x3xf32>, tensor<f32>, tensor<f32>) -> tensor<1x3xf32>
  %w = "tf.FakeQuantWithMinMaxVars"(%k, %lo, %hi) {num_bits = 8, narrow_range = true} : (tensor<3x2xf32>, tensor<f32>, tensor<f32>) -> tensor<3x2xf32>
  %y = "tf.MatMul"(%a, %w) : (tensor<1x3xf32>, tensor<3x2xf32>) -> tensor<1x2xf32>
  %z = "tf.BiasAdd"(%y, %b) : (tensor<1x2xf32>, tensor<2xf32>) -> tensor<1x2xf32>
  %f = "tf.Reshape"(%z, %s) : (tensor<1x2xf32>, tensor<1xi32>) -> tensor<2xf32>
  %o = "tf.FakeQuantWithMinMaxVars"(%f, %lo, %hi) {num_bits = 8, narrow_range = false} : (tensor<2xf32>, tensor<f32>, tensor<f32>) -> tensor<2xf32>
  return %o : tensor<2xf32>
}

// The integer kernel needs symmetric weights, so the layer stays in float.
func.func @lopsided_weights(%x: tensor<1x3xf32>) -> tensor<1x2xf32> {
  %lo = arith.constant dense<-1.0> : tensor<f32>
  %hi = arith.constant dense<1.0> : tensor<f32>
  %k = arith.constant dense<0.3> : tensor<3x2xf32>
  %a = "tf.FakeQuantWithMinMaxVars"(%x, %lo, %hi) {num_bits = 8, narrow_range = false} : (tensor<1x3xf32>, tensor<f32>, tensor<f32>) -> tensor<1x3xf32>
  %w = "tf.FakeQuantWithMinMaxVars"(%k, %lo, %hi) {num_bits = 8, narrow_range = false} : (tensor<3x2xf32>, tensor<f32>, tensor<f32>) -> tensor<3x2xf32>
  %y = "tf.MatMul"(%a, %w) : (tensor<1x3xf32>, tensor<3x2xf32>) -> tensor<1x2xf32>
  %o = "tf.FakeQuantWithMinMaxVars"(%y, %lo, %hi) {num_bits = 8, narrow_range = false} : (tensor<1x2xf32>, tensor<f32>, tensor<f32>) -> tensor<1x2xf32>
  return %o : tensor<1x2xf32>
}

// Its kernel has a range of its own.
func.func @softmax(%x: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %lo = arith.constant dense<-1.0> : tensor<f32>
  %hi = arith.constant dense<1.0> : tensor<f32>
  %a = "tf.FakeQuantWithMinMaxVars"(%x, %lo, %hi) {num_bits = 8, narrow_range = false} : (tensor<1x3xf32>, tensor<f32>, tensor<f32>) -> tensor<1x3xf32>
  %y = "tf.Softmax"(%a) : (tensor<1x3xf32>) -> tensor<1x3xf32>
  %o = "tf.FakeQuantWithMinMaxVars"(%y, %lo, %hi) {num_bits = 8, narrow_range = false} : (tensor<1x3xf32>, tensor<f32>, tensor<f32>) -> tensor<1x3xf32>
  return %o : tensor<1x3xf32>
}

// RUN: -xla-legalize-tf=legalize-chlo=false

// A negative step must not give a negative count.
func.func @falling_range(%start: tensor<i32>, %limit: tensor<i32>, %step: tensor<i32>) -> tensor<?xi32> {
  %0 = "tf.Range"(%start, %limit, %step) : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// The keys are drawn from a range that is not empty.
func.func @shuffle(%x: tensor<5xf32>) -> tensor<5xf32> {
  %0 = "tf.RandomShuffle"(%x) : (tensor<5xf32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// Places 3 and 259 are the same in 8 bits.
func.func @deep_one_hot(%i: tensor<2xui8>, %on: tensor<f32>, %off: tensor<f32>) -> tensor<2x300xf32> {
  %depth = "tf.Const"() {value = dense<300> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.OneHot"(%i, %depth, %on, %off) : (tensor<2xui8>, tensor<i32>, tensor<f32>, tensor<f32>) -> tensor<2x300xf32>
  return %0 : tensor<2x300xf32>
}

// RUN: -mill-xla-call-modules-to-calls

// The function gets the index of the CPU among the platforms.
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tf.XlaCallModule"(%x) {Sout = [#tf_type.shape<2>], _entry_function = @inner, module = "", platforms = ["TPU", "CPU"], version = 9 : i64} : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

func.func private @inner(%platform: tensor<i32>, %x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.negate %x : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// RUN: -strip-debuginfo -mlir-print-debuginfo -mlir-print-local-scope

func.func @main(%x: tensor<f32> loc("x")) -> tensor<f32> {
  %y = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32> loc("y")
  return %y : tensor<f32>
}

// RUN: -verify-clustering-pass -verify-diagnostics

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{has outside compilation attribute}}
  %y = "tf.Exp"(%x) {_xla_outside_compilation = "host"} : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

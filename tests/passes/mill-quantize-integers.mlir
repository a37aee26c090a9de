// RUN: -mill-prepare-quantize -mill-quantize-integers

// The sum computes in integers. The op without such a kernel says so.
func.func @main(%x: tensor<4xf32> {mill.range = [0.0, 2.55]}) -> tensor<4xf32> {
  %0 = tfl.add %x, %x {fused_activation_function = "NONE", mill.range = [[0.0, 5.1]]} : tensor<4xf32>
  %1 = "tfl.atan2"(%0, %0) {mill.range = [[0.0, 1.0]]} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// Identifiers that come as floats are moved as floats.
func.func @identifiers(%x: tensor<1x2xf32> {mill.range = [0.0, 999.0]}) -> (tensor<2xi32>, tensor<2xf32>) {
  %shape = arith.constant dense<2> : tensor<1xi32>
  %0 = "tfl.reshape"(%x, %shape) {mill.range = [[0.0, 999.0]]} : (tensor<1x2xf32>, tensor<1xi32>) -> tensor<2xf32>
  %1 = "tfl.cast"(%0) : (tensor<2xf32>) -> tensor<2xi32>
  %2 = "tfl.tanh"(%0) {mill.range = [[0.0, 1.0]]} : (tensor<2xf32>) -> tensor<2xf32>
  return %1, %2 : tensor<2xi32>, tensor<2xf32>
}

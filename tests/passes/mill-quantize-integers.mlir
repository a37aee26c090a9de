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

// What is computed from a shape stays in float.
func.func @sizes(%x: tensor<?xf32> {mill.range = [0.0, 1.0]}) -> tensor<1xf32> {
  %0 = "tfl.shape"(%x) : (tensor<?xf32>) -> tensor<1xi32>
  %1 = "tfl.cast"(%0) {mill.range = [[4.0, 4.0]]} : (tensor<1xi32>) -> tensor<1xf32>
  %2 = tfl.add %1, %1 {fused_activation_function = "NONE", mill.range = [[8.0, 8.0]]} : tensor<1xf32>
  return %2 : tensor<1xf32>
}

// So does a running product, with the ones in front of it.
func.func @running_product(%x: tensor<2xf32> {mill.range = [0.0, 1.0]}) -> tensor<3xf32> {
  %one = arith.constant dense<1.0> : tensor<1xf32>
  %earlier = arith.constant dense<[0, 0, 1]> : tensor<3xi32>
  %0 = "tfl.tanh"(%x) {mill.range = [[0.0, 0.8]]} : (tensor<2xf32>) -> tensor<2xf32>
  %1 = "tfl.concatenation"(%one, %0) {axis = 0 : i32, fused_activation_function = "NONE", mill.range = [[0.0, 1.0]]} : (tensor<1xf32>, tensor<2xf32>) -> tensor<3xf32>
  %2 = "tfl.gather"(%1, %earlier) {axis = 0 : i32, mill.range = [[0.0, 1.0]]} : (tensor<3xf32>, tensor<3xi32>) -> tensor<3xf32>
  %3 = tfl.mul %1, %2 {fused_activation_function = "NONE", mill.range = [[0.0, 1.0]]} : tensor<3xf32>
  return %3 : tensor<3xf32>
}

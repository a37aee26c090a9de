// RUN: -mill-prepare-quantize -mill-quantize-integers='inputs=int8'

// The sum computes in integers. The op without such a kernel says so.
func.func @main(%x: tensor<4xf32> {mill.range = [0.0, 2.55]}) -> tensor<4xf32> {
  %0 = tfl.add %x, %x {fused_activation_function = "NONE", mill.range = [[0.0, 5.1]]} : tensor<4xf32>
  %1 = "tfl.atan2"(%0, %0) {mill.range = [[0.0, 1.0]]} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

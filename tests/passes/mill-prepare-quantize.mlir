// RUN: -mill-prepare-quantize

// The constant no longer decides the rank, and the square is a product.
func.func @main(%x: tensor<3xf32>) -> tensor<1x3xf32> {
  %two = arith.constant dense<2.0> : tensor<1x1xf32>
  %0 = tfl.sub(%two, %x) <{fused_activation_function = "NONE"}> : (tensor<1x1xf32>, tensor<3xf32>) -> tensor<1x3xf32>
  %1 = "tfl.square"(%0) : (tensor<1x3xf32>) -> tensor<1x3xf32>
  return %1 : tensor<1x3xf32>
}

// A division becomes a product, whose one constant then adds no axes.
func.func @divided(%x: tensor<4xf32>) -> tensor<1x4xf32> {
  %divisor = arith.constant dense<4.0> : tensor<1x1xf32>
  %0 = "tfl.div"(%x, %divisor) {fused_activation_function = "NONE"} : (tensor<4xf32>, tensor<1x1xf32>) -> tensor<1x4xf32>
  return %0 : tensor<1x4xf32>
}

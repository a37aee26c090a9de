// A convolution, a depthwise one and a matrix product, with ranges that hold for inputs in [-1, 3].
func.func @main(%x: tensor<1x3x3x2xf32>) -> tensor<9x2xf32> {
  %filter = "tf.Const"() {value = dense<[[[[0.5, -0.1], [0.25, 0.2]]], [[[-0.4, 0.15], [0.3, 0.05]]]]> : tensor<2x1x2x2xf32>} : () -> tensor<2x1x2x2xf32>
  %bias = "tf.Const"() {value = dense<[0.5, -0.25]> : tensor<2xf32>} : () -> tensor<2xf32>
  %depth = "tf.Const"() {value = dense<[[[[0.5, -1.0], [0.25, 0.75]]]]> : tensor<1x1x2x2xf32>} : () -> tensor<1x1x2x2xf32>
  %shape = "tf.Const"() {value = dense<[9, 4]> : tensor<2xi32>} : () -> tensor<2xi32>
  %matrix = "tf.Const"() {value = dense<[[0.5, -0.3], [0.2, 0.4], [-0.6, 0.1], [0.3, 0.7]]> : tensor<4x2xf32>} : () -> tensor<4x2xf32>
  %0 = "quantization.stats"(%x) {layerStats = dense<[-1.0, 3.0]> : tensor<2xf32>} : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  %1 = "tf.Conv2D"(%0, %filter) {padding = "SAME", strides = [1, 1, 1, 1]} : (tensor<1x3x3x2xf32>, tensor<2x1x2x2xf32>) -> tensor<1x3x3x2xf32>
  %2 = "tf.BiasAdd"(%1, %bias) : (tensor<1x3x3x2xf32>, tensor<2xf32>) -> tensor<1x3x3x2xf32>
  %3 = "tf.Relu6"(%2) : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  %4 = "quantization.stats"(%3) {layerStats = dense<[-1.0, 4.1]> : tensor<2xf32>} : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  %5 = "tf.DepthwiseConv2dNative"(%4, %depth) {padding = "VALID", strides = [1, 1, 1, 1]} : (tensor<1x3x3x2xf32>, tensor<1x1x2x2xf32>) -> tensor<1x3x3x4xf32>
  %6 = "quantization.stats"(%5) {layerStats = dense<[-4.1, 2.1]> : tensor<2xf32>} : (tensor<1x3x3x4xf32>) -> tensor<1x3x3x4xf32>
  %7 = "tf.Reshape"(%6, %shape) : (tensor<1x3x3x4xf32>, tensor<2xi32>) -> tensor<9x4xf32>
  %8 = "quantization.stats"(%7) {layerStats = dense<[-4.1, 2.1]> : tensor<2xf32>} : (tensor<9x4xf32>) -> tensor<9x4xf32>
  %9 = "tf.MatMul"(%8, %matrix) : (tensor<9x4xf32>, tensor<4x2xf32>) -> tensor<9x2xf32>
  %10 = "quantization.stats"(%9) {layerStats = dense<[-2.5, 1.5]> : tensor<2xf32>} : (tensor<9x2xf32>) -> tensor<9x2xf32>
  return %10 : tensor<9x2xf32>
}

// RUN: -quant-insert-quantized-functions='target-opset=UNIFORM_QUANTIZED' -quant-quantize-composite-functions='target-opset=UNIFORM_QUANTIZED enable-per-channel-quantization=true' -symbol-dce

func.func @main(%x: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %w = "tf.Const"() {value = dense<[[[[0.5, -1.0], [0.25, 2.0]]]]> : tensor<1x1x2x2xf32>} : () -> tensor<1x1x2x2xf32>
  %b = "tf.Const"() {value = dense<[0.5, -0.25]> : tensor<2xf32>} : () -> tensor<2xf32>
  %s = "quantization.stats"(%x) {layerStats = dense<[-1.0, 3.0]> : tensor<2xf32>} : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  %c = "tf.PartitionedCall"(%s, %w, %b) {_tfl_quant_trait = "fully_quantizable", f = @composite_conv2d_with_bias_and_relu6_fn_1} : (tensor<1x3x3x2xf32>, tensor<1x1x2x2xf32>, tensor<2xf32>) -> tensor<1x3x3x2xf32>
  %m = "quantization.stats"(%c) {layerStats = dense<[0.0, 5.0]> : tensor<2xf32>} : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  %p = "tf.MaxPool"(%m) {ksize = [1, 2, 2, 1], padding = "SAME", strides = [1, 1, 1, 1]} : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  %y = "quantization.stats"(%p) {layerStats = dense<[0.0, 4.0]> : tensor<2xf32>} : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  return %y : tensor<1x3x3x2xf32>
}

func.func private @composite_conv2d_with_bias_and_relu6_fn_1(%x: tensor<1x3x3x2xf32>, %w: tensor<1x1x2x2xf32>, %b: tensor<2xf32>) -> tensor<1x3x3x2xf32> attributes {tf_quant.composite_function} {
  %c = "tf.Conv2D"(%x, %w) {data_format = "NHWC", padding = "SAME", strides = [1, 1, 1, 1]} : (tensor<1x3x3x2xf32>, tensor<1x1x2x2xf32>) -> tensor<1x3x3x2xf32>
  %s = "tf.BiasAdd"(%c, %b) {data_format = "NHWC"} : (tensor<1x3x3x2xf32>, tensor<2xf32>) -> tensor<1x3x3x2xf32>
  %y = "tf.Relu6"(%s) : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  return %y : tensor<1x3x3x2xf32>
}

// RUN: -quant-insert-quantized-functions='quantization-method=weight_only target-opset=XLA' -quant-quantize-composite-functions='quantization-method=weight_only target-opset=XLA enable-per-channel-quantization=true' -symbol-dce

func.func @main(%x: tensor<1x3x3x2xf32>) -> tensor<1x3x3x4xf32> {
  %w = "tf.Const"() {value = dense<[[[[0.5, -1.0], [0.25, 2.0]]]]> : tensor<1x1x2x2xf32>} : () -> tensor<1x1x2x2xf32>
  %y = "tf.PartitionedCall"(%x, %w) {_tfl_quant_trait = "fully_quantizable", f = @composite_depthwise_conv2d_fn_1} : (tensor<1x3x3x2xf32>, tensor<1x1x2x2xf32>) -> tensor<1x3x3x4xf32>
  return %y : tensor<1x3x3x4xf32>
}

func.func private @composite_depthwise_conv2d_fn_1(%x: tensor<1x3x3x2xf32>, %w: tensor<1x1x2x2xf32>) -> tensor<1x3x3x4xf32> attributes {tf_quant.composite_function} {
  %y = "tf.DepthwiseConv2dNative"(%x, %w) {data_format = "NHWC", padding = "SAME", strides = [1, 1, 1, 1]} : (tensor<1x3x3x2xf32>, tensor<1x1x2x2xf32>) -> tensor<1x3x3x4xf32>
  return %y : tensor<1x3x3x4xf32>
}

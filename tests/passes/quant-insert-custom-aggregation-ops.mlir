// RUN: -quant-insert-custom-aggregation-ops=test-case=HISTOGRAM_PERCENTILE

func.func @main(%x: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %w = "tf.Const"() {value = dense<[[[[0.5, -1.0], [0.25, 2.0]]]]> : tensor<1x1x2x2xf32>} : () -> tensor<1x1x2x2xf32>
  %b = "tf.Const"() {value = dense<[0.5, -0.25]> : tensor<2xf32>} : () -> tensor<2xf32>
  %c = "tf.PartitionedCall"(%x, %w, %b) {_tfl_quant_trait = "fully_quantizable", f = @composite_conv2d_with_bias_and_relu6_fn_1} : (tensor<1x3x3x2xf32>, tensor<1x1x2x2xf32>, tensor<2xf32>) -> tensor<1x3x3x2xf32>
  return %c : tensor<1x3x3x2xf32>
}

func.func private @composite_conv2d_with_bias_and_relu6_fn_1(%x: tensor<1x3x3x2xf32>, %w: tensor<1x1x2x2xf32>, %b: tensor<2xf32>) -> tensor<1x3x3x2xf32> attributes {tf_quant.composite_function} {
  %c = "tf.Conv2D"(%x, %w) {data_format = "NHWC", padding = "SAME", strides = [1, 1, 1, 1]} : (tensor<1x3x3x2xf32>, tensor<1x1x2x2xf32>) -> tensor<1x3x3x2xf32>
  %s = "tf.BiasAdd"(%c, %b) {data_format = "NHWC"} : (tensor<1x3x3x2xf32>, tensor<2xf32>) -> tensor<1x3x3x2xf32>
  %y = "tf.Relu6"(%s) : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  return %y : tensor<1x3x3x2xf32>
}

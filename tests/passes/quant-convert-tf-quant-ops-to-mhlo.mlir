// RUN: -quant-convert-tf-quant-ops-to-mhlo

func.func @main(%x: tensor<1x2xf32>, %w: tensor<2x2xf32>) -> tensor<1x2xf32> {
  %scale = "tf.Const"() {value = dense<0.25> : tensor<f32>} : () -> tensor<f32>
  %zero = "tf.Const"() {value = dense<-5> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.UniformQuantize"(%w, %scale, %zero) {quantization_axis = -1, quantization_min_val = -127, quantization_max_val = 127} : (tensor<2x2xf32>, tensor<f32>, tensor<i32>) -> tensor<2x2x!tf_type.qint8>
  %1 = "tf.UniformQuantizedDotHybrid"(%x, %0, %scale, %zero) {rhs_quantization_axis = -1, rhs_quantization_min_val = -127, rhs_quantization_max_val = 127} : (tensor<1x2xf32>, tensor<2x2x!tf_type.qint8>, tensor<f32>, tensor<i32>) -> tensor<1x2xf32>
  return %1 : tensor<1x2xf32>
}

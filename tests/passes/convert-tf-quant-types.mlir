// RUN: -convert-tf-quant-types

func.func @main(%x: tensor<2x!tf_type.qint8>, %scale: tensor<f32>, %zero: tensor<i32>) -> (tensor<2xf32>, tensor<2x!tf_type.qint8>) {
  %0 = "tf.Identity"(%x) : (tensor<2x!tf_type.qint8>) -> tensor<2x!tf_type.qint8>
  %1 = "tf.UniformDequantize"(%0, %scale, %zero) {quantization_axis = -1, quantization_min_val = -127, quantization_max_val = 127} : (tensor<2x!tf_type.qint8>, tensor<f32>, tensor<i32>) -> tensor<2xf32>
  %2 = "tf.UniformQuantize"(%1, %scale, %zero) {quantization_axis = -1, quantization_min_val = -127, quantization_max_val = 127} : (tensor<2xf32>, tensor<f32>, tensor<i32>) -> tensor<2x!tf_type.qint8>
  return %1, %2 : tensor<2xf32>, tensor<2x!tf_type.qint8>
}

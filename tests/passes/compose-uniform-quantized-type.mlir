// RUN: -compose-uniform-quantized-type

func.func @dense(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %inverse = stablehlo.constant dense<4.0> : tensor<f32>
  %zero_point = stablehlo.constant dense<1> : tensor<i8>
  %weights = stablehlo.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %correction = stablehlo.constant dense<[[4.0, 6.0]]> : tensor<1x2xf32>
  %scales = stablehlo.constant dense<[[0.125, 0.5]]> : tensor<1x2xf32>
  %q = call @uniform_quantize(%x, %inverse, %zero_point) : (tensor<1x2xf32>, tensor<f32>, tensor<i8>) -> tensor<1x2xi8>
  %floats = stablehlo.convert %q : (tensor<1x2xi8>) -> tensor<1x2xf32>
  %product = stablehlo.dot_general %floats, %weights, contracting_dims = [1] x [0] : (tensor<1x2xf32>, tensor<2x2xf32>) -> tensor<1x2xf32>
  %sums = stablehlo.subtract %product, %correction : tensor<1x2xf32>
  %y = stablehlo.multiply %sums, %scales : tensor<1x2xf32>
  %bytes = call @uniform_quantize(%y, %inverse, %zero_point) : (tensor<1x2xf32>, tensor<f32>, tensor<i8>) -> tensor<1x2xi8>
  %result = call @uniform_dequantize(%bytes, %inverse, %zero_point) : (tensor<1x2xi8>, tensor<f32>, tensor<i8>) -> tensor<1x2xf32>
  return %result : tensor<1x2xf32>
}

func.func private @uniform_quantize(tensor<1x2xf32>, tensor<f32>, tensor<i8>) -> tensor<1x2xi8>
func.func private @uniform_dequantize(tensor<1x2xi8>, tensor<f32>, tensor<i8>) -> tensor<1x2xf32>

// RUN: -tfl-optimize

func.func @constant_input(%x: tensor<4x3xf32>) -> tensor<2x4xf32> {
  %c = arith.constant dense<1.5> : tensor<2x3xf32>
  %n = "tfl.no_value"() {value} : () -> none
  %y = "tfl.fully_connected"(%c, %x, %n) {fused_activation_function = "NONE", weights_format = "DEFAULT", keep_num_dims = true} : (tensor<2x3xf32>, tensor<4x3xf32>, none) -> tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

func.func @one_channel(%x: tensor<4x1xf32>) -> tensor<4x2xf32> {
  %w = arith.constant dense<[[2.0], [3.0]]> : tensor<2x1xf32>
  %n = "tfl.no_value"() {value} : () -> none
  %y = "tfl.fully_connected"(%x, %w, %n) {fused_activation_function = "NONE", weights_format = "DEFAULT", keep_num_dims = true} : (tensor<4x1xf32>, tensor<2x1xf32>, none) -> tensor<4x2xf32>
  return %y : tensor<4x2xf32>
}

func.func @rows_masked_twice(%x: tensor<4x3xf32>, %m: tensor<4x1xi1>) -> tensor<4x2xf32> {
  %w = arith.constant dense<[[1.0, -2.0, 0.5], [0.25, 0.0, 4.0]]> : tensor<2x3xf32>
  %b = arith.constant dense<[0.5, -1.0]> : tensor<2xf32>
  %z = arith.constant dense<0.0> : tensor<f32>
  %a = "tfl.select_v2"(%m, %x, %z) : (tensor<4x1xi1>, tensor<4x3xf32>, tensor<f32>) -> tensor<4x3xf32>
  %y = "tfl.fully_connected"(%a, %w, %b) {fused_activation_function = "NONE", weights_format = "DEFAULT", keep_num_dims = true} : (tensor<4x3xf32>, tensor<2x3xf32>, tensor<2xf32>) -> tensor<4x2xf32>
  %o = "tfl.select_v2"(%m, %y, %z) : (tensor<4x1xi1>, tensor<4x2xf32>, tensor<f32>) -> tensor<4x2xf32>
  return %o : tensor<4x2xf32>
}

// The layer mixes the columns, so both masks stay.
func.func @columns_masked(%x: tensor<4x2xf32>, %m: tensor<4x2xi1>) -> tensor<4x2xf32> {
  %w = arith.constant dense<2.0> : tensor<2x2xf32>
  %n = "tfl.no_value"() {value} : () -> none
  %z = arith.constant dense<0.0> : tensor<f32>
  %a = "tfl.select_v2"(%m, %x, %z) : (tensor<4x2xi1>, tensor<4x2xf32>, tensor<f32>) -> tensor<4x2xf32>
  %y = "tfl.fully_connected"(%a, %w, %n) {fused_activation_function = "NONE", weights_format = "DEFAULT", keep_num_dims = true} : (tensor<4x2xf32>, tensor<2x2xf32>, none) -> tensor<4x2xf32>
  %o = "tfl.select_v2"(%m, %y, %z) : (tensor<4x2xi1>, tensor<4x2xf32>, tensor<f32>) -> tensor<4x2xf32>
  return %o : tensor<4x2xf32>
}

func.func @scaled_trained_weights(%x: tensor<1x4x4x3xf32>) -> tensor<1x4x4x2xf32> {
  %w = arith.constant dense<1.0> : tensor<2x1x1x3xf32>
  %b = arith.constant dense<0.5> : tensor<2xf32>
  %q = "tfl.quantize"(%w) {qtype = tensor<2x1x1x3x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25}>>} : (tensor<2x1x1x3xf32>) -> tensor<2x1x1x3x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25}>>
  %d = "tfl.dequantize"(%q) : (tensor<2x1x1x3x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25}>>) -> tensor<2x1x1x3xf32>
  %y = "tfl.conv_2d"(%x, %d, %b) {fused_activation_function = "NONE", padding = "SAME", stride_h = 1 : i32, stride_w = 1 : i32, dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32} : (tensor<1x4x4x3xf32>, tensor<2x1x1x3xf32>, tensor<2xf32>) -> tensor<1x4x4x2xf32>
  %f = arith.constant dense<[2.0, 4.0]> : tensor<2xf32>
  %z = "tfl.mul"(%y, %f) {fused_activation_function = "NONE"} : (tensor<1x4x4x2xf32>, tensor<2xf32>) -> tensor<1x4x4x2xf32>
  return %z : tensor<1x4x4x2xf32>
}

// The sign goes to the weights, not to their scale.
func.func @negated_trained_weights(%x: tensor<1x4x4x3xf32>) -> tensor<1x4x4x2xf32> {
  %w = arith.constant dense<1.0> : tensor<2x1x1x3xf32>
  %b = arith.constant dense<0.5> : tensor<2xf32>
  %q = "tfl.quantize"(%w) {qtype = tensor<2x1x1x3x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25}>>} : (tensor<2x1x1x3xf32>) -> tensor<2x1x1x3x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25}>>
  %d = "tfl.dequantize"(%q) : (tensor<2x1x1x3x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25}>>) -> tensor<2x1x1x3xf32>
  %y = "tfl.conv_2d"(%x, %d, %b) {fused_activation_function = "NONE", padding = "SAME", stride_h = 1 : i32, stride_w = 1 : i32, dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32} : (tensor<1x4x4x3xf32>, tensor<2x1x1x3xf32>, tensor<2xf32>) -> tensor<1x4x4x2xf32>
  %f = arith.constant dense<[2.0, -4.0]> : tensor<2xf32>
  %z = "tfl.mul"(%y, %f) {fused_activation_function = "NONE"} : (tensor<1x4x4x2xf32>, tensor<2xf32>) -> tensor<1x4x4x2xf32>
  return %z : tensor<1x4x4x2xf32>
}

func.func @rotated_operand(%x: tensor<2x12xf32>, %y: tensor<5x3x4xf32>) -> tensor<2x5xf32> {
  %p = arith.constant dense<[1, 2, 0]> : tensor<3xi32>
  %s = arith.constant dense<[12, 5]> : tensor<2xi32>
  %t = "tfl.transpose"(%y, %p) : (tensor<5x3x4xf32>, tensor<3xi32>) -> tensor<3x4x5xf32>
  %r = "tfl.reshape"(%t, %s) : (tensor<3x4x5xf32>, tensor<2xi32>) -> tensor<12x5xf32>
  %z = "tfl.batch_matmul"(%x, %r) {adj_x = false, adj_y = false} : (tensor<2x12xf32>, tensor<12x5xf32>) -> tensor<2x5xf32>
  return %z : tensor<2x5xf32>
}

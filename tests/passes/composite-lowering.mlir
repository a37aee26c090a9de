// RUN: -composite-lowering
func.func private @body(tensor<1x2x5x5xf32>) -> tensor<1x2x3x3xf32>
func.func private @same(tensor<1x2x5x5xf32>) -> tensor<1x2x5x5xf32>
func.func @pools(%x: tensor<1x2x5x5xf32>) -> (tensor<1x2x3x3xf32>, tensor<1x2x3x3xf32>, tensor<1x2x3x3xf32>, tensor<1x2x3x3xf32>, tensor<1x2x3x3xf32>) {
  %0 = mhlo.composite "aten.avg_pool2d.default" %x {composite_attributes = {ceil_mode = false, count_include_pad = true, divisor_override = "py_None", kernel_size = dense<3> : tensor<2xi64>, padding = dense<1> : tensor<2xi64>, stride = dense<2> : tensor<2xi64>}, decomposition = @body} : (tensor<1x2x5x5xf32>) -> tensor<1x2x3x3xf32>
  %1 = mhlo.composite "aten.avg_pool2d.default" %x {composite_attributes = {ceil_mode = true, count_include_pad = false, divisor_override = "py_None", kernel_size = dense<2> : tensor<2xi64>, padding = dense<0> : tensor<2xi64>, stride = dense<2> : tensor<2xi64>}, decomposition = @body} : (tensor<1x2x5x5xf32>) -> tensor<1x2x3x3xf32>
  %2 = mhlo.composite "aten.avg_pool2d.default" %x {composite_attributes = {ceil_mode = false, count_include_pad = false, divisor_override = "py_None", kernel_size = dense<2> : tensor<2xi64>, padding = dense<1> : tensor<2xi64>, stride = dense<2> : tensor<2xi64>}, decomposition = @body} : (tensor<1x2x5x5xf32>) -> tensor<1x2x3x3xf32>
  %3 = mhlo.composite "aten.avg_pool2d.default" %x {composite_attributes = {ceil_mode = false, count_include_pad = true, divisor_override = 4 : i64, kernel_size = dense<3> : tensor<2xi64>, padding = dense<0> : tensor<2xi64>, stride = dense<1> : tensor<2xi64>}, decomposition = @body} : (tensor<1x2x5x5xf32>) -> tensor<1x2x3x3xf32>
  %4 = mhlo.composite "odml.upsample_bilinear2d" %x {composite_attributes = {is_nchw_op = true, align_corners = true, size = dense<3> : tensor<2xi64>}, decomposition = @body} : (tensor<1x2x5x5xf32>) -> tensor<1x2x3x3xf32>
  return %0, %1, %2, %3, %4 : tensor<1x2x3x3xf32>, tensor<1x2x3x3xf32>, tensor<1x2x3x3xf32>, tensor<1x2x3x3xf32>, tensor<1x2x3x3xf32>
}

func.func @activations(%x: tensor<1x2x5x5xf32>) -> tensor<1x2x5x5xf32> {
  %0 = mhlo.composite "aten.gelu.default" %x {composite_attributes = {approximate = "tanh"}, decomposition = @same} : (tensor<1x2x5x5xf32>) -> tensor<1x2x5x5xf32>
  %1 = mhlo.composite "tfl.tanh" %0 {decomposition = @same} : (tensor<1x2x5x5xf32>) -> tensor<1x2x5x5xf32>
  %2 = mhlo.composite "tfl.softmax" %1 {composite_attributes = {beta = 1.0 : f32}, decomposition = @same} : (tensor<1x2x5x5xf32>) -> tensor<1x2x5x5xf32>
  %3 = mhlo.composite "my.op" %2 {decomposition = @same} : (tensor<1x2x5x5xf32>) -> tensor<1x2x5x5xf32>
  return %3 : tensor<1x2x5x5xf32>
}

// RUN: -stablehlo-composite-legalize-tfl-custom
func.func private @body(tensor<2xf32>) -> tensor<2xf32>
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.composite "odml.scaled_dot_product_attention" %x {composite_attributes = {scale = 0.5 : f32}, decomposition = @body} : (tensor<2xf32>) -> tensor<2xf32>
  %1 = stablehlo.composite "odml.detector" %0 {composite_attributes = {b = true, name = "out", sizes = dense<[1, 2]> : tensor<2xi64>}, decomposition = @body} : (tensor<2xf32>) -> tensor<2xf32>
  %2 = stablehlo.composite "odml.update_external_kv_cache" %1 {decomposition = @body} : (tensor<2xf32>) -> tensor<2xf32>
  %3 = stablehlo.composite "odml.rms_norm" %2 {decomposition = @body} : (tensor<2xf32>) -> tensor<2xf32>
  return %3 : tensor<2xf32>
}

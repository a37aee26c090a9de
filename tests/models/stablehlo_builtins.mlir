// A window reduction, which has a region, and a composite with attributes.
func.func @main(%x: tensor<4xf32>) -> tensor<3xf32> {
  %lowest = stablehlo.constant dense<-100.0> : tensor<f32>
  %0 = stablehlo.composite "my.double" %x {composite_attributes = {axis = 1 : i64, scales = dense<[0.5, 2.0]> : tensor<2xf32>}, decomposition = @double} : (tensor<4xf32>) -> tensor<4xf32> loc("doubled"("model.py":7:3))
  %1 = "stablehlo.reduce_window"(%0, %lowest) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %m = stablehlo.maximum %a, %b : tensor<f32>
    stablehlo.return %m : tensor<f32>
  }) {window_dimensions = array<i64: 2>} : (tensor<4xf32>, tensor<f32>) -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

func.func private @double(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tfl.add %x, %x {fused_activation_function = "NONE"} : tensor<4xf32>
  return %0 : tensor<4xf32>
}

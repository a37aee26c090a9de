// RUN: -tfl-tac-filter=skip-functions=^slow -tfl-target-annotation=device-specs=GPU -tfl-get-op-cost

func.func @slow_path(%arg0: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tfl.exp"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
func.func @main(%arg0: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tfl.exp"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
  %1 = "tfl.floor"(%0) : (tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

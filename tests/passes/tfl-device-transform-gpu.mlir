// RUN: -tfl-device-transform-gpu

func.func @last_axis(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) -> tensor<2x2xf32> {
  %0 = "tfl.pack"(%arg0, %arg1) <{axis = -1 : i32, values_count = 2 : i32}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}
func.func @split(%arg0: tensor<?x4xf32>) -> (tensor<?x2xf32>, tensor<?x2xf32>) {
  %cst = arith.constant dense<1> : tensor<i32>
  %0:2 = "tfl.split"(%cst, %arg0) <{num_splits = 2 : i32}> : (tensor<i32>, tensor<?x4xf32>) -> (tensor<?x2xf32>, tensor<?x2xf32>)
  return %0#0, %0#1 : tensor<?x2xf32>, tensor<?x2xf32>
}

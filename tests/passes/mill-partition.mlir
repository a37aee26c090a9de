// RUN: -mill-partition=device-specs=GPU

func.func @not_worth_the_transfers(%arg0: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tfl.floor"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
  %1 = "tfl.exp"(%0) : (tensor<2xf32>) -> tensor<2xf32>
  %2 = "tfl.floor"(%1) : (tensor<2xf32>) -> tensor<2xf32>
  return %2 : tensor<2xf32>
}
func.func @pack_joins_its_neighbour(%arg0: tensor<2xf32>) -> tensor<2x2xf32> {
  %0 = "tfl.exp"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
  %1 = "tfl.pack"(%0, %arg0) <{axis = 0 : i32, values_count = 2 : i32}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

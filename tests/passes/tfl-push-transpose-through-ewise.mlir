// RUN: -tfl-push-transpose-through-ewise

func.func @constant_goes_the_other_way(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %order = arith.constant dense<[1, 0]> : tensor<2xi32>
  %c = arith.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : tensor<3x2xf32>
  %0 = "tfl.transpose"(%x, %order) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<3x2xf32>
  %1 = tfl.sub %c, %0 {fused_activation_function = "NONE"} : tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}

func.func @one_side_only(%x: tensor<2x3xf32>, %y: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %order = arith.constant dense<[1, 0]> : tensor<2xi32>
  %0 = "tfl.transpose"(%x, %order) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<3x2xf32>
  %1 = tfl.add %0, %y {fused_activation_function = "NONE"} : tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}

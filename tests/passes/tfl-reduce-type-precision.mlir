// RUN: -tfl-reduce-type-precision

func.func @tables(%i: tensor<1xi32>) -> (tensor<1xi32>, tensor<1xi32>) {
  %s = arith.constant dense<[-8, 7]> : tensor<2xi8>
  %l = arith.constant dense<[-9, 7]> : tensor<2xi8>
  %a = "tfl.shape"(%s) : (tensor<2xi8>) -> tensor<1xi32>
  %b = "tfl.shape"(%l) : (tensor<2xi8>) -> tensor<1xi32>
  return %a, %b : tensor<1xi32>, tensor<1xi32>
}

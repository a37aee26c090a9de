// RUN: -tfl-if-outline

func.func @choose(%c: tensor<i1>, %x: tensor<2xf32>, %k: tensor<2xf32>) -> tensor<2xf32> {
  %1 = "tfl.if"(%c) ({
    %e = "tfl.exp"(%k) : (tensor<2xf32>) -> tensor<2xf32>
    "tfl.yield"(%e) : (tensor<2xf32>) -> ()
  }, {
    "tfl.yield"(%x) : (tensor<2xf32>) -> ()
  }) : (tensor<i1>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

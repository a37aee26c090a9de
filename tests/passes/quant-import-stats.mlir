// RUN: -quant-import-stats -quant-test-stats='entries { name: "sum" params { min_max { min: -1 max: 2 } } } entries { name_regex: "^act" params { min_max { max: 6 } } }'

func.func @layers(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = "tfl.add"(%x, %x) {fused_activation_function = "NONE"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32> loc("sum")
  %z = "tfl.relu"(%y) : (tensor<2xf32>) -> tensor<2xf32> loc("activation")
  %w = "tfl.neg"(%z) : (tensor<2xf32>) -> tensor<2xf32> loc("other")
  return %w : tensor<2xf32>
}

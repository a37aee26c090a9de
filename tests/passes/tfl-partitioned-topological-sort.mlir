// RUN: -tfl-partitioned-topological-sort

func.func @flex_ops_meet(%x: tensor<2xf32>) -> tensor<2xf32> {
  %a = "tf.Sin"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %b = "tfl.neg"(%a) : (tensor<2xf32>) -> tensor<2xf32>
  %c = "tf.Cos"(%a) : (tensor<2xf32>) -> tensor<2xf32>
  %d = "tfl.add"(%b, %c) {fused_activation_function = "NONE"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %d : tensor<2xf32>
}

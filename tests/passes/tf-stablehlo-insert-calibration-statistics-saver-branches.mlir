// RUN: -tf-stablehlo-insert-calibration-statistics-saver
func.func @main(%c: tensor<i1>, %x: tensor<2xf32>) -> tensor<2xf32> {
  %y = "tf.If"(%c, %x) {then_branch = @a, else_branch = @a, is_stateless = true} : (tensor<i1>, tensor<2xf32>) -> tensor<2xf32>
  %z = "tf.IfRegion"(%c) ({
    %m:4 = "tf.CustomAggregator"(%y) {calibration_method = 1 : i32, id = "q", max_percentile = 0.0 : f32, min_percentile = 0.0 : f32, num_bins = 0 : i32} : (tensor<2xf32>) -> (tensor<2xf32>, tensor<f32>, tensor<f32>, tensor<0xi64>)
    "tf.Yield"(%m#0) : (tensor<2xf32>) -> ()
  }, { "tf.Yield"(%y) : (tensor<2xf32>) -> () }) {is_stateless = true} : (tensor<i1>) -> tensor<2xf32>
  return %z : tensor<2xf32>
}
func.func private @a(%x: tensor<2xf32>) -> tensor<2xf32> {
  %m:4 = "tf.CustomAggregator"(%x) {calibration_method = 1 : i32, id = "p", max_percentile = 0.0 : f32, min_percentile = 0.0 : f32, num_bins = 0 : i32} : (tensor<2xf32>) -> (tensor<2xf32>, tensor<f32>, tensor<f32>, tensor<0xi64>)
  return %m#0 : tensor<2xf32>
}

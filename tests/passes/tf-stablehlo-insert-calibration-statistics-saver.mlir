// RUN: -tf-stablehlo-insert-calibration-statistics-saver='aggregator-ops-to-ignore=second calibration-data-dir=data'

func.func @main(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %first:4 = "tf.CustomAggregator"(%x) {calibration_method = 1 : i32, id = "first", max_percentile = 0.0 : f32, min_percentile = 0.0 : f32, num_bins = 0 : i32, min = -1.0 : f32, max = 2.0 : f32} : (tensor<3x2xf32>) -> (tensor<3x2xf32>, tensor<f32>, tensor<f32>, tensor<0xi64>)
  %second:4 = "tf.CustomAggregator"(%first#0) {calibration_method = 1 : i32, id = "second", max_percentile = 0.0 : f32, min_percentile = 0.0 : f32, num_bins = 0 : i32} : (tensor<3x2xf32>) -> (tensor<3x2xf32>, tensor<f32>, tensor<f32>, tensor<0xi64>)
  return %second#0 : tensor<3x2xf32>
}

// RUN: -tf-mlrt-assign-op-key -tf-to-mlrt

func.func @main(%arg0: tensor<i1>, %arg1: tensor<f32>) -> tensor<f32> {
  %cst = "tf.Const"() <{value = dense<2.000000e+00> : tensor<f32>}> : () -> tensor<f32>
  %0 = "tf.XlaLaunch"(%arg1) <{function = @same, operandSegmentSizes = array<i32: 0, 1, 0>}> : (tensor<f32>) -> tensor<f32>
  %1 = "tf.If"(%arg0, %cst) <{else_branch = @same, is_stateless = true, then_branch = @same}> : (tensor<i1>, tensor<f32>) -> tensor<f32>
  %2 = "tf.Sub"(%0, %1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %3 = "tf.While"(%2) <{body = @same, cond = @test, is_stateless = true}> : (tensor<f32>) -> tensor<f32>
  return %3 : tensor<f32>
}
func.func private @same(%arg0: tensor<f32>) -> tensor<f32> {
  return %arg0 : tensor<f32>
}
func.func private @test(%arg0: tensor<f32>) -> tensor<i1> {
  %0 = "tf.IsNan"(%arg0) : (tensor<f32>) -> tensor<i1>
  return %0 : tensor<i1>
}

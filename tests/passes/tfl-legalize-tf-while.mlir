// RUN: -tfl-legalize-tf-while

func.func @main(%n: tensor<i32>) -> tensor<i32> {
  %0 = "tf.While"(%n) {cond = @test, body = @step, is_stateless = true} : (tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}
func.func @test(%n: tensor<i32>) -> tensor<i32> {
  return %n : tensor<i32>
}
func.func @step(%n: tensor<i32>) -> tensor<i32> {
  %0 = "tf.Sub"(%n, %n) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}

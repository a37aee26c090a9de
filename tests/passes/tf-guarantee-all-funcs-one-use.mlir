// RUN: -tf-guarantee-all-funcs-one-use
func.func @f(%p: tensor<i1>, %x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tf.If"(%p, %x) {then_branch = @step, else_branch = @step, is_stateless = true} : (tensor<i1>, tensor<2xf32>) -> tensor<2xf32>
  %1 = "tf.While"(%0) {cond = @test, body = @step, is_stateless = true, shape_invariant} : (tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}
func.func private @test(tensor<2xf32>) -> tensor<i32>
func.func private @step(tensor<2xf32>) -> tensor<2xf32>

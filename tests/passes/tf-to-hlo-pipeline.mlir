// RUN: -tf-to-hlo-pipeline

module attributes {tf.versions = {producer = 2000 : i32}} {
  func.func @main(%flag: tensor<i1>, %x: tensor<3xf32>) -> tensor<3xf32> {
    %0 = "tf.If"(%flag, %x) {then_branch = @rising, else_branch = @falling, is_stateless = true} : (tensor<i1>, tensor<3xf32>) -> tensor<3xf32>
    return %0 : tensor<3xf32>
  }
  func.func private @rising(%x: tensor<3xf32>) -> tensor<3xf32> {
    %0 = "tf.Square"(%x) : (tensor<3xf32>) -> tensor<3xf32>
    return %0 : tensor<3xf32>
  }
  func.func private @falling(%x: tensor<3xf32>) -> tensor<3xf32> {
    %0 = "tf.Neg"(%x) : (tensor<3xf32>) -> tensor<3xf32>
    return %0 : tensor<3xf32>
  }
}

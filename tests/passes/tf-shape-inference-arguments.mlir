// RUN: -tf-shape-inference=input-arg-shapes=5,?:3

module attributes {tf.versions = {producer = 1 : i32}} {
  func.func @main(%x: tensor<?x?xf32>, %y: tensor<?xf32>) -> tensor<*xf32> {
    %0 = "tf.AddV2"(%x, %y) : (tensor<?x?xf32>, tensor<?xf32>) -> tensor<*xf32>
    return %0 : tensor<*xf32>
  }
}

// RUN: -tf-shape-inference -split-input-file

// Shape functions, with sizes that are computed from partly known shapes.
module attributes {tf.versions = {producer = 1 : i32}} {
  func.func @flatten(%image: tensor<?x9x9x3xf32>, %filter: tensor<3x3x3x5xf32>) -> tensor<*xf32> {
    %conv = "tf.Conv2D"(%image, %filter) {padding = "VALID", strides = [1, 2, 2, 1]} : (tensor<?x9x9x3xf32>, tensor<3x3x3x5xf32>) -> tensor<*xf32>
    %shape = "tf.Shape"(%conv) : (tensor<*xf32>) -> tensor<*xi32>
    %zero = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %outer = "tf.Const"() {value = dense<[0, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
    %kept = "tf.GatherV2"(%shape, %outer, %zero) {batch_dims = 0} : (tensor<*xi32>, tensor<2xi32>, tensor<i32>) -> tensor<*xi32>
    %four = "tf.Const"() {value = dense<4> : tensor<1xi32>} : () -> tensor<1xi32>
    %area = "tf.Mul"(%four, %four) : (tensor<1xi32>, tensor<1xi32>) -> tensor<*xi32>
    %sizes = "tf.ConcatV2"(%kept, %area, %zero) : (tensor<*xi32>, tensor<*xi32>, tensor<i32>) -> tensor<*xi32>
    %flat = "tf.Reshape"(%conv, %sizes) : (tensor<*xf32>, tensor<*xi32>) -> tensor<*xf32>
    return %flat : tensor<*xf32>
  }

  // The result has the shape of the right-hand side, not that of the matrix.
  func.func @solve(%matrix: tensor<3x3xf32>, %sides: tensor<3x1xf32>) -> tensor<*xf32> {
    %0 = "tf.MatrixTriangularSolve"(%matrix, %sides) : (tensor<3x3xf32>, tensor<3x1xf32>) -> tensor<*xf32>
    return %0 : tensor<*xf32>
  }

  func.func @from_the_table(%logits: tensor<?x7xf32>, %labels: tensor<4xi32>) -> tensor<*xf32> {
    %0:2 = "tf.SparseSoftmaxCrossEntropyWithLogits"(%logits, %labels) : (tensor<?x7xf32>, tensor<4xi32>) -> (tensor<*xf32>, tensor<*xf32>)
    return %0#1 : tensor<*xf32>
  }
}

// -----

// Types and constants cross calls. A callee whose callers disagree, and a `func.call`, keep theirs.
module attributes {tf.versions = {producer = 1 : i32}} {
  func.func @main(%x: tensor<8xf32>) -> tensor<*xf32> {
    %sizes = "tf.Const"() {value = dense<[-1, 4]> : tensor<2xi32>} : () -> tensor<2xi32>
    %0 = "tf.PartitionedCall"(%x, %sizes) {f = @reshape} : (tensor<8xf32>, tensor<2xi32>) -> tensor<*xf32>
    %1 = "tf.PartitionedCall"(%x) {f = @shared} : (tensor<8xf32>) -> tensor<*xf32>
    %2 = "tf.PartitionedCall"(%0) {f = @shared} : (tensor<*xf32>) -> tensor<*xf32>
    %3 = func.call @shared(%0) : (tensor<*xf32>) -> tensor<*xf32>
    return %0 : tensor<*xf32>
  }
  func.func private @reshape(%x: tensor<*xf32>, %sizes: tensor<*xi32>) -> tensor<*xf32> {
    %0 = "tf.Reshape"(%x, %sizes) : (tensor<*xf32>, tensor<*xi32>) -> tensor<*xf32>
    return %0 : tensor<*xf32>
  }
  func.func private @shared(%x: tensor<*xf32>) -> tensor<*xf32> {
    return %x : tensor<*xf32>
  }
}

// -----

// A list learns its element shape from a write inside a loop.
module attributes {tf.versions = {producer = 1 : i32}} {
  func.func @collect(%go: tensor<i1>, %item: tensor<5xf32>, %any: tensor<i32>) -> tensor<*xf32> {
    %empty = "tf.EmptyTensorList"(%any, %any) : (tensor<i32>, tensor<i32>) -> tensor<!tf_type.variant<tensor<*xf32>>>
    %full = "tf.WhileRegion"(%empty) ({
    ^bb0(%list: tensor<!tf_type.variant>):
      "tf.Yield"(%go) : (tensor<i1>) -> ()
    }, {
    ^bb0(%list: tensor<!tf_type.variant>):
      %longer = "tf.TensorListPushBack"(%list, %item) : (tensor<!tf_type.variant>, tensor<5xf32>) -> tensor<!tf_type.variant>
      "tf.Yield"(%longer) : (tensor<!tf_type.variant>) -> ()
    }) {is_stateless = true} : (tensor<!tf_type.variant<tensor<*xf32>>>) -> tensor<!tf_type.variant>
    %0 = "tf.TensorListStack"(%full, %any) {num_elements = -1} : (tensor<!tf_type.variant>, tensor<i32>) -> tensor<*xf32>
    return %0 : tensor<*xf32>
  }

  func.func @in_a_graph(%variable: tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<*xf32> {
    %graph = tf_executor.graph {
      %read, %done = tf_executor.island wraps "tf.ReadVariableOp"(%variable) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<*xf32>
      tf_executor.fetch %read : tensor<*xf32>
    }
    return %graph : tensor<*xf32>
  }
}

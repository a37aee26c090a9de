// RUN: -tf-shape-inference

// TensorFlow gets each of these wrong. See docs/compatibility.md.
module attributes {tf.versions = {producer = 1 : i32}} {
  // The body may never run, so the result may be 2x3 or 2x4.
  func.func @loop(%go: tensor<i1>, %first: tensor<2x3xf32>, %later: tensor<2x4xf32>) -> tensor<*xf32> {
    %0 = "tf.WhileRegion"(%first) ({
    ^bb0(%x: tensor<*xf32>):
      "tf.Yield"(%go) : (tensor<i1>) -> ()
    }, {
    ^bb0(%x: tensor<*xf32>):
      "tf.Yield"(%later) : (tensor<2x4xf32>) -> ()
    }) {is_stateless = true, shape_invariant} : (tensor<2x3xf32>) -> tensor<*xf32>
    return %0 : tensor<*xf32>
  }

  // The variable changes shape, so the read is not of the last shape assigned.
  func.func @variable(%short: tensor<2xf32>, %long: tensor<3xf32>) -> tensor<*xf32> {
    %v = "tf.VarHandleOp"() {container = "", shared_name = "v"} : () -> tensor<!tf_type.resource<tensor<*xf32>>>
    "tf.AssignVariableOp"(%v, %short) : (tensor<!tf_type.resource<tensor<*xf32>>>, tensor<2xf32>) -> ()
    %0 = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<*xf32>>>) -> tensor<*xf32>
    "tf.AssignVariableOp"(%v, %long) : (tensor<!tf_type.resource<tensor<*xf32>>>, tensor<3xf32>) -> ()
    return %0 : tensor<*xf32>
  }

  func.func @recursive(%x: tensor<2xf32>) -> tensor<*xf32> {
    %0 = "tf.PartitionedCall"(%x) {f = @recursive} : (tensor<2xf32>) -> tensor<*xf32>
    return %0 : tensor<*xf32>
  }
}

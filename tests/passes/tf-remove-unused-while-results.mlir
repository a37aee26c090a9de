// RUN: -tf-remove-unused-while-results
func.func @f(%x: tensor<2xf32>, %k: tensor<2xf32>, %p: tensor<i1>) -> tensor<2xf32> {
  %v = "tf.VarHandleOp"() {shared_name = "v"} : () -> tensor<!tf_type.resource<tensor<2xf32>>>
  %r:2 = "tf.WhileRegion"(%x, %x) ({
  ^bb0(%a: tensor<2xf32>, %idle: tensor<2xf32>):
    "tf.Yield"(%p) : (tensor<i1>) -> ()
  }, {
  ^bb0(%a: tensor<2xf32>, %idle: tensor<2xf32>):
    %square = "tf.Mul"(%k, %k) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    %read = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<2xf32>
    %sum = "tf.AddN"(%a, %square, %read) : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    %next = "tf.Neg"(%idle) : (tensor<2xf32>) -> tensor<2xf32>
    "tf.Yield"(%sum, %next) : (tensor<2xf32>, tensor<2xf32>) -> ()
  }) {is_stateless = false} : (tensor<2xf32>, tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  return %r#0 : tensor<2xf32>
}

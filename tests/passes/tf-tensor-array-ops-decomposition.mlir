// RUN: -tf-tensor-array-ops-decomposition

func.func @main(%x: tensor<6xf32>, %ix: tensor<1xi32>) -> (tensor<6xf32>, tensor<2xi64>, tensor<?x3xf32>) {
  %len = "tf.Const"() {value = dense<3> : tensor<2xi64>} : () -> tensor<2xi64>
  %n = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
  %t:2 = "tf.TensorArrayV3"(%n) {dtype = f32, element_shape = #tf_type.shape<3>} : (tensor<i32>) -> (tensor<!tf_type.resource>, tensor<f32>)
  %c:2 = "tf.TensorArrayConcatV3"(%t#0, %t#1) : (tensor<!tf_type.resource>, tensor<f32>) -> (tensor<6xf32>, tensor<2xi64>)
  %s = "tf.TensorArraySplitV3"(%t#0, %x, %len, %t#1) : (tensor<!tf_type.resource>, tensor<6xf32>, tensor<2xi64>, tensor<f32>) -> tensor<f32>
  %g = "tf.TensorArrayGatherV3"(%t#0, %ix, %t#1) : (tensor<!tf_type.resource>, tensor<1xi32>, tensor<f32>) -> tensor<?x3xf32>
  return %c#0, %c#1, %g : tensor<6xf32>, tensor<2xi64>, tensor<?x3xf32>
}

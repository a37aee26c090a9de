// RUN: -tfrt-xla-rewrite

func.func @main(%arg0: tensor<f32>, %arg1: tensor<!tf_type.resource<tensor<f32>>>) {
  %cst = "tf.Const"() <{value = dense<2.000000e+00> : tensor<f32>}> : () -> tensor<f32>
  "tf.StatefulPartitionedCall"(%arg1, %arg0, %cst) <{config = "", config_proto = "", executor_type = "", f = @g}> {_XlaMustCompile = true, device = "/device:CPU:0"} : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>, tensor<f32>) -> ()
  return
}
func.func private @g(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<f32>, %arg2: tensor<f32>) {
  return
}

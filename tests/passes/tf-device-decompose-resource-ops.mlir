// RUN: -tf-device-decompose-resource-ops

func.func @step_Adam(%var: tensor<!tf_type.resource<tensor<4xf32>>>, %m: tensor<!tf_type.resource<tensor<4xf32>>>, %v: tensor<!tf_type.resource<tensor<4xf32>>>, %beta1_power: tensor<f32>, %beta2_power: tensor<f32>, %lr: tensor<f32>, %beta1: tensor<f32>, %beta2: tensor<f32>, %epsilon: tensor<f32>, %grad: tensor<4xf32>) {
  "tf.ResourceApplyAdam"(%var, %m, %v, %beta1_power, %beta2_power, %lr, %beta1, %beta2, %epsilon, %grad) {use_nesterov = true, device = "d"} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<4xf32>) -> ()
  return
}
func.func @step_FtrlV2(%var: tensor<!tf_type.resource<tensor<4xf32>>>, %accum: tensor<!tf_type.resource<tensor<4xf32>>>, %linear: tensor<!tf_type.resource<tensor<4xf32>>>, %grad: tensor<4xf32>, %lr: tensor<f32>, %l1: tensor<f32>, %l2: tensor<f32>, %l2_shrinkage: tensor<f32>, %lr_power: tensor<f32>) {
  "tf.ResourceApplyFtrlV2"(%var, %accum, %linear, %grad, %lr, %l1, %l2, %l2_shrinkage, %lr_power) {multiply_linear_by_lr = true, device = "d"} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> ()
  return
}
func.func @step_Momentum(%var: tensor<!tf_type.resource<tensor<4xf32>>>, %accum: tensor<!tf_type.resource<tensor<4xf32>>>, %lr: tensor<f32>, %grad: tensor<4xf32>, %momentum: tensor<f32>) {
  "tf.ResourceApplyMomentum"(%var, %accum, %lr, %grad, %momentum) {use_nesterov = false, device = "d"} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<f32>, tensor<4xf32>, tensor<f32>) -> ()
  return
}
func.func @scatter(%resource: tensor<!tf_type.resource<tensor<4xf32>>>, %indices: tensor<2xi32>, %updates: tensor<2xf32>) {
  "tf.ResourceScatterAdd"(%resource, %indices, %updates) {device = "d"} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<2xi32>, tensor<2xf32>) -> ()
  return
}
func.func @philox(%r: tensor<!tf_type.resource<tensor<3xi64>>>, %d: tensor<ui64>) -> tensor<3xi64> {
  %a = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.RngReadAndSkip"(%r, %a, %d) : (tensor<!tf_type.resource<tensor<3xi64>>>, tensor<i32>, tensor<ui64>) -> tensor<3xi64>
  return %0 : tensor<3xi64>
}

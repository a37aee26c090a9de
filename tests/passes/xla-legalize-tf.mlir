// RUN: -xla-legalize-tf=legalize-chlo=false

func.func @layer(%x: tensor<?x9x9x4xf32>, %filter: tensor<3x3x2x6xf32>, %bias: tensor<6xf32>) -> tensor<?x2x2x6xf32> {
  %0 = "tf.Conv2D"(%x, %filter) {padding = "SAME", strides = [1, 2, 2, 1]} : (tensor<?x9x9x4xf32>, tensor<3x3x2x6xf32>) -> tensor<?x5x5x6xf32>
  %1 = "tf.BiasAdd"(%0, %bias) : (tensor<?x5x5x6xf32>, tensor<6xf32>) -> tensor<?x5x5x6xf32>
  %2 = "tf.Relu"(%1) : (tensor<?x5x5x6xf32>) -> tensor<?x5x5x6xf32>
  %3 = "tf.MaxPool"(%2) {ksize = [1, 3, 3, 1], padding = "VALID", strides = [1, 2, 2, 1]} : (tensor<?x5x5x6xf32>) -> tensor<?x2x2x6xf32>
  return %3 : tensor<?x2x2x6xf32>
}

func.func @backwards(%x: tensor<6x4xi32>) -> tensor<2xi32> {
  %begin = "tf.Const"() {value = dense<[-1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %end = "tf.Const"() {value = dense<[0, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %steps = "tf.Const"() {value = dense<[-3, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %0 = "tf.StridedSlice"(%x, %begin, %end, %steps) {shrink_axis_mask = 2} : (tensor<6x4xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

func.func @loop(%start: tensor<f32>, %limit: tensor<f32>) -> tensor<f32> {
  %0 = "tf.WhileRegion"(%start) ({
  ^bb0(%x: tensor<f32>):
    %1 = "tf.Less"(%x, %limit) : (tensor<f32>, tensor<f32>) -> tensor<i1>
    "tf.Yield"(%1) : (tensor<i1>) -> ()
  }, {
  ^bb0(%x: tensor<f32>):
    %1 = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
    "tf.Yield"(%1) : (tensor<f32>) -> ()
  }) {is_stateless = true} : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// The gradient of frozen statistics, with scratch results that are read.
func.func @frozen_norm(%g: tensor<2x1x1x3xf32>, %v: tensor<3xf32>) -> (tensor<3xf32>, tensor<*xf32>) {
  %0:5 = "tf.FusedBatchNormGrad"(%g, %g, %v, %v, %v) {is_training = false} : (tensor<2x1x1x3xf32>, tensor<2x1x1x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<2x1x1x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<*xf32>, tensor<*xf32>)
  return %0#1, %0#3 : tensor<3xf32>, tensor<*xf32>
}

func.func @stay(%any: tensor<*xf32>, %text: tensor<2x!tf_type.string>) -> (tensor<*xf32>, tensor<2xi1>) {
  %0 = "tf.Exp"(%any) : (tensor<*xf32>) -> tensor<*xf32>
  %1 = "tf.Equal"(%text, %text) : (tensor<2x!tf_type.string>, tensor<2x!tf_type.string>) -> tensor<2xi1>
  return %0, %1 : tensor<*xf32>, tensor<2xi1>
}

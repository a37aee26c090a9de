// RUN: -tf-tpu-annotate-dynamic-shape-inputs

func.func @f(%arg0: tensor<8xf32>, %arg1: tensor<i32>, %arg2: tensor<f32>) {
  %0 = "tf_device.launch"() <{device = "host"}> ({
    %1 = "tf.TPUCopyWithDynamicShape"(%arg0, %arg1) <{operandSegmentSizes = array<i32: 1, 1>}> : (tensor<8xf32>, tensor<i32>) -> tensor<8xf32>
    %2 = "tf.TPUAnnotateTensorsWithDynamicShape"(%1) : (tensor<8xf32>) -> tensor<8xf32>
    tf_device.return %2 : tensor<8xf32>
  }) : () -> tensor<8xf32>
  "tf_device.cluster_func"(%arg2, %0) <{func = @g}> {_replication_info = "c"} : (tensor<f32>, tensor<8xf32>) -> ()
  return
}
func.func @g(%arg0: tensor<f32>, %arg1: tensor<8xf32>) {
  return
}

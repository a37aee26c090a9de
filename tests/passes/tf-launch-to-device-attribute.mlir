// RUN: -tf-launch-to-device-attribute=legacy-graph-export=false

func.func @f(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = tf_executor.graph {
    %outputs, %control = tf_executor.island {
      %1 = "tf_device.launch"() <{device = "gpu"}> ({
        %2 = "tf.Neg"(%arg0) : (tensor<f32>) -> tensor<f32>
        %3 = "tf.Abs"(%2) {device = ""} : (tensor<f32>) -> tensor<f32>
        tf_device.return %3 : tensor<f32>
      }) : () -> tensor<f32>
      tf_executor.yield %1 : tensor<f32>
    }
    tf_executor.fetch %outputs : tensor<f32>
  }
  return %0 : tensor<f32>
}

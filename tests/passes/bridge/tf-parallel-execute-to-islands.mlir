// RUN: -tf-parallel-execute-to-islands

func.func @main(%x: tensor<4xf32>) {
  tf_executor.graph {
    %done = tf_executor.island {
      "tf_device.parallel_execute"() ({
        %a = "tf.Exp"(%x) : (tensor<4xf32>) -> tensor<4xf32>
        tf_device.return
      }, {
        %a = "tf.Sin"(%x) : (tensor<4xf32>) -> tensor<4xf32>
        tf_device.return
      }) : () -> ()
      tf_executor.yield
    }
    tf_executor.fetch %done : !tf_executor.control
  }
  return
}

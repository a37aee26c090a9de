// RUN: -mill-drop-idle-controls

func.func @pure(%x: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %0:2 = tf_executor.graph {
    %a, %ca = tf_executor.island wraps "tf.Sin"(%x) : (tensor<f32>) -> tensor<f32>
    %b, %cb = tf_executor.island wraps "tf.Cos"(%x) : (tensor<f32>) -> tensor<f32>
    %done = tf_executor.island(%ca, %cb) wraps "tf.NoOp"() : () -> ()
    tf_executor.fetch %a, %b, %done : tensor<f32>, tensor<f32>, !tf_executor.control
  }
  return %0#0, %0#1 : tensor<f32>, tensor<f32>
}

func.func @checked(%ok: tensor<i1>) -> tensor<i1> {
  %0 = tf_executor.graph {
    %done = tf_executor.island wraps "tf.Assert"(%ok, %ok) : (tensor<i1>, tensor<i1>) -> ()
    tf_executor.fetch %ok, %done : tensor<i1>, !tf_executor.control
  }
  return %0 : tensor<i1>
}

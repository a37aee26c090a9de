// RUN: -verify-each
func.func @loop(%x: tensor<2xf32>, %go: tensor<i1>, %which: tensor<i32>) -> tensor<2xf32> {
  %r = tf_executor.graph {
    %enter:2 = tf_executor.Enter %x frame "loop" parallel_iterations 4 constant : tensor<2xf32>
    %next:3 = tf_executor.NextIteration.Source : tensor<2xf32>
    %merge:3 = tf_executor.Merge %enter#0, %next#0 : tensor<2xf32>
    %cond:2 = tf_executor.LoopCond %go : tensor<i1>
    %switch:3 = tf_executor.Switch %merge#0, %cond#0 : tensor<2xf32>
    %many:4 = tf_executor._SwitchN %x, %which of 3 (%switch#2) : tensor<2xf32>
    %step:2 = tf_executor.island(%many#3) wraps "tf.Neg"(%switch#1) : (tensor<2xf32>) -> tensor<2xf32>
    tf_executor.NextIteration.Sink[%next#1] %step#0 : tensor<2xf32>
    %exit:2 = tf_executor.Exit %switch#0 : tensor<2xf32>
    %done = tf_executor.ControlTrigger %exit#1
    tf_executor.fetch %exit#0, %done : tensor<2xf32>, !tf_executor.control
  }
  return %r : tensor<2xf32>
}
func.func @replicas(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xf32> {
  %r:2 = tf_device.replicate(%b as %shared: tensor<2xf32>, [%a, %b] as %own: tensor<2xf32>) {n = 2 : i32} {
    %0 = "tf_device.launch"() ({
      %1 = "tf.Mul"(%own, %shared) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
      tf_device.return %1 : tensor<2xf32>
    }) {device = "/device:CPU:0"} : () -> tensor<2xf32>
    tf_device.return %0 : tensor<2xf32>
  }
  return %r#1 : tensor<2xf32>
}

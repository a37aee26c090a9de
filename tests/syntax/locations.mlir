// RUN: -mlir-print-debuginfo
#layer = loc("dense/MatMul")
module {
  func.func @f(%x: tensor<f32> loc("input")) {
    %0 = "tf.Tanh"(%x) : (tensor<f32>) -> tensor<f32> loc(fused["Tanh:", #layer])
    tf_executor.graph {
      %c = tf_executor.island wraps "tf.NoOp"() : () -> () loc(#late)
      tf_executor.fetch loc(unknown)
    } loc(callsite("inner" at "model.py":3:1))
    return loc("named"("model.py":4:1))
  } loc("model.py":1:1)
} loc(unknown)
#late = loc("defined at the end")

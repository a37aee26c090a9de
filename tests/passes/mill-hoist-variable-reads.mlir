// RUN: -mill-hoist-variable-reads -symbol-dce

!handle = tensor<!tf_type.resource<tensor<f32>>>

// The read is in a branch inside a loop.
func.func @nested(%v: !handle, %x: tensor<f32>) -> tensor<f32> {
  %0:2 = "tf.While"(%v, %x) {cond = @is_small, body = @step, is_stateless = false} : (!handle, tensor<f32>) -> (!handle, tensor<f32>)
  %1 = "tf.ReadVariableOp"(%0#0) : (!handle) -> tensor<f32>
  %2 = "tf.Mul"(%0#1, %1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %2 : tensor<f32>
}

func.func private @is_small(%v: !handle, %x: tensor<f32>) -> tensor<i1> {
  %0 = "tf.IsFinite"(%x) : (tensor<f32>) -> tensor<i1>
  return %0 : tensor<i1>
}

func.func private @step(%v: !handle, %x: tensor<f32>) -> (!handle, tensor<f32>) {
  %0 = "tf.If"(%x, %v) {then_branch = @read, else_branch = @read, is_stateless = false} : (tensor<f32>, !handle) -> tensor<f32>
  return %v, %0 : !handle, tensor<f32>
}

func.func private @read(%v: !handle) -> tensor<f32> {
  %0 = "tf.ReadVariableOp"(%v) : (!handle) -> tensor<f32>
  return %0 : tensor<f32>
}

// One branch writes, so nothing moves.
func.func @written(%v: !handle, %flag: tensor<i1>) -> tensor<f32> {
  %0 = "tf.If"(%flag, %v) {then_branch = @read, else_branch = @reset, is_stateless = false} : (tensor<i1>, !handle) -> tensor<f32>
  return %0 : tensor<f32>
}

func.func private @reset(%v: !handle) -> tensor<f32> {
  %0 = "tf.Const"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  "tf.AssignVariableOp"(%v, %0) : (!handle, tensor<f32>) -> ()
  return %0 : tensor<f32>
}

// RUN: -tf-executor-convert-control-to-data-outputs=composite-tpuexecute-side-effects -split-input-file

func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>>, %w: tensor<!tf_type.resource<tensor<4xf32>>>, %x: tensor<4xf32>, %k: tensor<3x!tf_type.string>) {
  tf_executor.graph {
    %l:5 = tf_executor.island wraps "tf.While"(%v, %w, %x, %k) {cond = @more, body = @body, is_stateless = false} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>, tensor<3x!tf_type.string>) -> (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>, tensor<3x!tf_type.string>)
    tf_executor.fetch
  }
  return
}

func.func private @more(%v: tensor<!tf_type.resource<tensor<4xf32>>>, %w: tensor<!tf_type.resource<tensor<4xf32>>>, %x: tensor<4xf32>, %k: tensor<3x!tf_type.string>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}

func.func private @body(%v: tensor<!tf_type.resource<tensor<4xf32>>>, %w: tensor<!tf_type.resource<tensor<4xf32>>>, %x: tensor<4xf32>, %k: tensor<3x!tf_type.string>) -> (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>, tensor<3x!tf_type.string>) {
  %r:4 = tf_executor.graph {
    %a = tf_executor.island wraps "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    %b = tf_executor.island wraps "tf.AssignVariableOp"(%w, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    tf_executor.fetch %v, %w, %x, %k, %a, %b : tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>, tensor<3x!tf_type.string>, !tf_executor.control, !tf_executor.control
  }
  return %r#0, %r#1, %r#2, %r#3 : tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>, tensor<3x!tf_type.string>
}

// -----

// The write has no device, so it also joins the chain of the program.
func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>> {tf._composite_device = "packed"}, %w: tensor<!tf_type.resource<tensor<4xf32>>>, %x: tensor<4xf32>, %k: tensor<3x!tf_type.string>) {
  tf_executor.graph {
    %l:5 = tf_executor.island wraps "tf.While"(%v, %w, %x, %k) {cond = @more, body = @body, is_stateless = false} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>, tensor<3x!tf_type.string>) -> (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>, tensor<3x!tf_type.string>)
    tf_executor.fetch
  }
  return
}

func.func private @more(%v: tensor<!tf_type.resource<tensor<4xf32>>>, %w: tensor<!tf_type.resource<tensor<4xf32>>>, %x: tensor<4xf32>, %k: tensor<3x!tf_type.string>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}

func.func private @body(%v: tensor<!tf_type.resource<tensor<4xf32>>>, %w: tensor<!tf_type.resource<tensor<4xf32>>>, %x: tensor<4xf32>, %k: tensor<3x!tf_type.string>) -> (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>, tensor<3x!tf_type.string>) {
  %r:4 = tf_executor.graph {
    %a = tf_executor.island wraps "tf.TPUExecuteAndUpdateVariables"(%v, %k) {device_var_reads_indices = [0], device_var_updates_indices = [0], device = "/job:localhost/replica:0/task:0/device:TPU:0"} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<3x!tf_type.string>) -> ()
    %b = tf_executor.island(%a) wraps "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    tf_executor.fetch %v, %w, %x, %k, %a, %b : tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>, tensor<3x!tf_type.string>, !tf_executor.control, !tf_executor.control
  }
  return %r#0, %r#1, %r#2, %r#3 : tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>, tensor<3x!tf_type.string>
}

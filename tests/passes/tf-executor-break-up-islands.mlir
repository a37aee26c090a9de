// RUN: -tf-executor-break-up-islands

// A write waits for the reads before it, and a read for the write.
func.func @effects(%v: tensor<!tf_type.resource<tensor<f32>>>, %x: tensor<f32>) -> tensor<f32> {
  %0 = tf_executor.graph {
    %sum, %done = tf_executor.island {
      %old = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
      "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
      %new = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
      %both = "tf.AddV2"(%old, %new) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      tf_executor.yield %both : tensor<f32>
    }
    tf_executor.fetch %sum : tensor<f32>
  }
  return %0 : tensor<f32>
}

// Whatever used the island waits for all of it.
func.func @loose_ends(%x: tensor<f32>) -> tensor<f32> {
  %0 = tf_executor.graph {
    %start = tf_executor.island {
      tf_executor.yield
    }
    %sine, %done = tf_executor.island(%start) {
      %a = "tf.Sin"(%x) : (tensor<f32>) -> tensor<f32>
      %b = "tf.Cos"(%x) : (tensor<f32>) -> tensor<f32>
      tf_executor.yield %a : tensor<f32>
    }
    %y, %c = tf_executor.island wraps "tf.Exp"(%sine) : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch %y : tensor<f32>
  }
  return %0 : tensor<f32>
}

// RUN: -mill-functionalize-control-flow -split-input-file -verify-diagnostics

func.func @two_conditionals_share_a_pivot(%x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>, tensor<i32>) {
  %r:2 = tf_executor.graph {
    %pivot:3 = tf_executor.Switch %p, %p : tensor<i1>
    %taken:2 = tf_executor.island wraps "tf.Identity"(%pivot#1) : (tensor<i1>) -> tensor<i1>
    %two:2 = tf_executor.island(%taken#1) wraps "tf.Const"() {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
    %s:3 = tf_executor.Switch %x, %p : tensor<f32>
    %a:2 = tf_executor.island wraps "tf.Mul"(%s#1, %two#0) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    %m:3 = tf_executor.Merge %s#0, %a#0 : tensor<f32>
    %t:3 = tf_executor.Switch %m#0, %p : tensor<f32>
    %b:2 = tf_executor.island wraps "tf.Neg"(%t#0) : (tensor<f32>) -> tensor<f32>
    %n:3 = tf_executor.Merge %two#0, %b#0 : tensor<f32>
    tf_executor.fetch %n#0, %n#1 : tensor<f32>, tensor<i32>
  }
  return %r#0, %r#1 : tensor<f32>, tensor<i32>
}

func.func @three_ways(%x: tensor<f32>, %i: tensor<i32>) -> tensor<f32> {
  %r = tf_executor.graph {
    %s:3, %c = tf_executor._SwitchN %x, %i of 3 : tensor<f32>
    %a:2 = tf_executor.island wraps "tf.Sin"(%s#0) : (tensor<f32>) -> tensor<f32>
    %b:2 = tf_executor.island wraps "tf.Cos"(%s#2) : (tensor<f32>) -> tensor<f32>
    %m:3 = tf_executor.Merge %b#0, %a#0, %s#1 : (tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<i32>, !tf_executor.control)
    tf_executor.fetch %m#0 : tensor<f32>
  }
  return %r : tensor<f32>
}

func.func @the_body_uses_part_of_the_condition(%x: tensor<f32>, %limit: tensor<f32>) -> tensor<f32> {
  %r = tf_executor.graph {
    %next:3 = tf_executor.NextIteration.Source : tensor<f32>
    %first:2 = tf_executor.Enter %x frame "loop" : tensor<f32>
    %bound:2 = tf_executor.Enter %limit frame "loop" constant : tensor<f32>
    %m:3 = tf_executor.Merge %first#0, %next#0 : tensor<f32>
    %square:2 = tf_executor.island wraps "tf.Square"(%m#0) : (tensor<f32>) -> tensor<f32>
    %less:2 = tf_executor.island wraps "tf.Less"(%square#0, %bound#0) : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %goes:2 = tf_executor.LoopCond %less#0 : tensor<i1>
    %s:3 = tf_executor.Switch %m#0, %goes#0 : tensor<f32>
    %sum:2 = tf_executor.island wraps "tf.AddV2"(%s#1, %square#0) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    tf_executor.NextIteration.Sink [%next#1] %sum#0 : tensor<f32>
    %out:2 = tf_executor.Exit %s#0 : tensor<f32>
    tf_executor.fetch %out#0 : tensor<f32>
  }
  return %r : tensor<f32>
}

// -----

func.func @a_result_may_be_dead(%x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
  %r = tf_executor.graph {
    // expected-error@+1 {{a result comes from inside a branch or loop}}
    %s:3 = tf_executor.Switch %x, %p : tensor<f32>
    tf_executor.fetch %s#0 : tensor<f32>
  }
  return %r : tensor<f32>
}

// -----

func.func @a_race(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %r = tf_executor.graph {
    // expected-error@+1 {{a Merge does not have one input from each branch}}
    %m:3 = tf_executor.Merge %x, %y : tensor<f32>
    tf_executor.fetch %m#0 : tensor<f32>
  }
  return %r : tensor<f32>
}

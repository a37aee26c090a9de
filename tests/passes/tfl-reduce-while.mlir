// RUN: -tfl-reduce-while

func.func @only_the_count_is_used(%n: tensor<i32>, %x: tensor<2xf32>, %k: tensor<2xf32>) -> tensor<i32> {
  %one = arith.constant dense<1> : tensor<i32>
  %0:2 = "tfl.while"(%n, %x) ({
  ^bb0(%i: tensor<i32>, %v: tensor<2xf32>):
    %g = "tfl.greater"(%i, %one) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "tfl.yield"(%g) : (tensor<i1>) -> ()
  }, {
  ^bb0(%i: tensor<i32>, %v: tensor<2xf32>):
    %j = tfl.sub %i, %one {fused_activation_function = "NONE"} : tensor<i32>
    %e = "tfl.exp"(%k) : (tensor<2xf32>) -> tensor<2xf32>
    %w = tfl.add %v, %e {fused_activation_function = "NONE"} : tensor<2xf32>
    "tfl.yield"(%j, %w) : (tensor<i32>, tensor<2xf32>) -> ()
  }) : (tensor<i32>, tensor<2xf32>) -> (tensor<i32>, tensor<2xf32>) loc("Loop")
  return %0#0 : tensor<i32>
}

func.func @the_condition_needs_the_count(%n: tensor<i32>, %x: tensor<2xf32>, %k: tensor<2xf32>) -> tensor<2xf32> {
  %one = arith.constant dense<1> : tensor<i32>
  %0:2 = "tfl.while"(%n, %x) ({
  ^bb0(%i: tensor<i32>, %v: tensor<2xf32>):
    %g = "tfl.greater"(%i, %one) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "tfl.yield"(%g) : (tensor<i1>) -> ()
  }, {
  ^bb0(%i: tensor<i32>, %v: tensor<2xf32>):
    %j = tfl.sub %i, %one {fused_activation_function = "NONE"} : tensor<i32>
    %e = "tfl.exp"(%k) : (tensor<2xf32>) -> tensor<2xf32>
    %w = tfl.add %v, %e {fused_activation_function = "NONE"} : tensor<2xf32>
    "tfl.yield"(%j, %w) : (tensor<i32>, tensor<2xf32>) -> ()
  }) : (tensor<i32>, tensor<2xf32>) -> (tensor<i32>, tensor<2xf32>) loc("Loop")
  return %0#1 : tensor<2xf32>
}

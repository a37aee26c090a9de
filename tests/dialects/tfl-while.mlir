// RUN: -canonicalize

func.func @limit_is_only_passed_on(%start: tensor<i32>, %limit: tensor<i32>) -> (tensor<i32>, tensor<i32>) {
  %last:2 = "tfl.while"(%start, %limit) ({
  ^bb0(%i: tensor<i32>, %n: tensor<i32>):
    %more = "tfl.less"(%i, %n) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "tfl.yield"(%more) : (tensor<i1>) -> ()
  }, {
  ^bb0(%i: tensor<i32>, %n: tensor<i32>):
    %next = tfl.add %i, %i {fused_activation_function = "NONE"} : tensor<i32>
    "tfl.yield"(%next, %n) : (tensor<i32>, tensor<i32>) -> ()
  }) : (tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>)
  return %last#0, %last#1 : tensor<i32>, tensor<i32>
}

// RUN: -tf-merge-control-flow

func.func @merged(%x: tensor<4xf32>, %p: tensor<i1>) -> tensor<4xf32> {
  %y = "tf_device.cluster"() ({
    %a = "tf.IfRegion"(%p) ({
      %t = "tf.Exp"(%x) : (tensor<4xf32>) -> tensor<4xf32>
      "tf.Yield"(%t) : (tensor<4xf32>) -> ()
    }, {
      "tf.Yield"(%x) : (tensor<4xf32>) -> ()
    }) {is_stateless = true} : (tensor<i1>) -> tensor<4xf32>
    %b = "tf.Cos"(%a) : (tensor<4xf32>) -> tensor<4xf32>
    %c = "tf.IfRegion"(%p) ({
      %t = "tf.Sin"(%a) : (tensor<4xf32>) -> tensor<4xf32>
      "tf.Yield"(%t) : (tensor<4xf32>) -> ()
    }, {
      "tf.Yield"(%a) : (tensor<4xf32>) -> ()
    }) {is_stateless = true} : (tensor<i1>) -> tensor<4xf32>
    %d = "tf.AddV2"(%b, %c) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %d : tensor<4xf32>
  }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> (tensor<4xf32>)
  return %y : tensor<4xf32>
}

func.func @kept_apart(%x: tensor<4xf32>, %p: tensor<i1>) -> tensor<4xf32> {
  %y = "tf_device.cluster"() ({
    %a = "tf.IfRegion"(%p) ({
      %t = "tf.Exp"(%x) : (tensor<4xf32>) -> tensor<4xf32>
      "tf.Yield"(%t) : (tensor<4xf32>) -> ()
    }, {
      "tf.Yield"(%x) : (tensor<4xf32>) -> ()
    }) {is_stateless = true} : (tensor<i1>) -> tensor<4xf32>
    %b = "tf.Cos"(%a) : (tensor<4xf32>) -> tensor<4xf32>
    %c = "tf.IfRegion"(%p) ({
      %t = "tf.Sin"(%b) : (tensor<4xf32>) -> tensor<4xf32>
      "tf.Yield"(%t) : (tensor<4xf32>) -> ()
    }, {
      "tf.Yield"(%x) : (tensor<4xf32>) -> ()
    }) {is_stateless = true} : (tensor<i1>) -> tensor<4xf32>
    tf_device.return %c : tensor<4xf32>
  }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> (tensor<4xf32>)
  return %y : tensor<4xf32>
}

// RUN: -tf-test-resource-alias-analysis

func.func @w(%a: tensor<!tf_type.resource>, %b: tensor<!tf_type.resource>, %c: tensor<i1>) {
  %w:2 = "tf.WhileRegion"(%a, %b) ({
  ^bb0(%x: tensor<!tf_type.resource>, %y: tensor<!tf_type.resource>):
    "tf.Yield"(%c) : (tensor<i1>) -> ()
  }, {
  ^bb0(%x: tensor<!tf_type.resource>, %y: tensor<!tf_type.resource>):
    %i = "tf.Identity"(%x) : (tensor<!tf_type.resource>) -> tensor<!tf_type.resource>
    "tf.Yield"(%i, %a) : (tensor<!tf_type.resource>, tensor<!tf_type.resource>) -> ()
  }) {is_stateless = false} : (tensor<!tf_type.resource>, tensor<!tf_type.resource>) -> (tensor<!tf_type.resource>, tensor<!tf_type.resource>)
  tf_device.replicate([%a, %b] as %r: tensor<!tf_type.resource>, %a as %q: tensor<!tf_type.resource>) {n = 2 : i32} {
    %i = "tf.Identity"(%r) : (tensor<!tf_type.resource>) -> tensor<!tf_type.resource>
    tf_device.return
  }
  return
}

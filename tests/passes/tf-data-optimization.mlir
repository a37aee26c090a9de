// RUN: -tf-data-optimization

func.func @main(%data: tensor<!tf_type.variant>, %size: tensor<i64>, %drops: tensor<i1>) -> tensor<!tf_type.variant> {
  %mapped = "tf.MapDataset"(%data) {f = @grow, output_shapes = [#tf_type.shape<>], output_types = [f32]} : (tensor<!tf_type.variant>) -> tensor<!tf_type.variant>
  %batched = "tf.BatchDatasetV2"(%mapped, %size, %drops) {output_shapes = [#tf_type.shape<?>], output_types = [f32]} : (tensor<!tf_type.variant>, tensor<i64>, tensor<i1>) -> tensor<!tf_type.variant>
  return %batched : tensor<!tf_type.variant>
}
func.func private @grow(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

// RUN: -pre-parallel-tf-to-mlrt=use-tpu-host-allocator-for-inputs=true -tf-to-mlrt

func.func @main(%arg0: tensor<f32>, %arg1: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32> {
  %0 = "tf.Neg"(%arg0) : (tensor<f32>) -> tensor<f32>
  %1 = "tf.ReadVariableOp"(%arg1) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  %rendezvous_key_base, %results = "tf.TPUCompileMlirAndExecute"(%0, %1) <{metadata = "m", mlir_module = "", operandSegmentSizes = array<i32: 2, 0>, producer_name = "p"}> : (tensor<f32>, tensor<f32>) -> (tensor<3x!tf_type.string>, tensor<f32>)
  return %results : tensor<f32>
}

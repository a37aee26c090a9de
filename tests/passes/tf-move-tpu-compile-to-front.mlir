// RUN: -tf-move-tpu-compile-to-front

func.func @f(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Neg"(%arg0) : (tensor<f32>) -> tensor<f32>
  %1 = "tf.Shape"(%0) : (tensor<f32>) -> tensor<0xi64>
  %2 = "tf.Abs"(%0) : (tensor<f32>) -> tensor<f32>
  %compilation_status, %program = "tf._TPUCompileMlir"(%1) <{metadata = "needs a shape", mlir_module = ""}> : (tensor<0xi64>) -> (tensor<!tf_type.string>, tensor<!tf_type.string>)
  %compilation_status_0, %program_1 = "tf._TPUCompileMlir"() <{metadata = "needs nothing", mlir_module = ""}> : () -> (tensor<!tf_type.string>, tensor<!tf_type.string>)
  return %2 : tensor<f32>
}

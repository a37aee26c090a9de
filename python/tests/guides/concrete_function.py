import numpy as np
import tensorflow as tf
from tensorflow import lite


class Scaled(tf.Module):
    def __init__(self):
        self.scale = tf.Variable(tf.range(50.0))

    @tf.function(input_signature=[tf.TensorSpec([None, 50], tf.float32)])
    def __call__(self, x):
        return tf.square(x) * self.scale


model = Scaled()
converter = lite.TFLiteConverter.from_concrete_functions(
    [model.__call__.get_concrete_function()], model
)
tflite_model = converter.convert()

inputs = [np.full([2, 50], 3, np.float32)]
wanted = model(*inputs)

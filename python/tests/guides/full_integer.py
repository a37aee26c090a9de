import keras
import numpy as np
import tensorflow as tf
from tensorflow import lite

model = keras.Sequential(
    [
        keras.Input([12, 12, 1]),
        keras.layers.Conv2D(8, 3, activation="relu"),
        keras.layers.MaxPooling2D(),
        keras.layers.Flatten(),
        keras.layers.Dense(10),
    ]
)
images = np.random.default_rng(0).random([20, 12, 12, 1], np.float32)


def representative_dataset():
    for batch in tf.data.Dataset.from_tensor_slices(images).batch(1):
        yield [batch]


converter = lite.TFLiteConverter.from_keras_model(model)
converter.optimizations = [lite.Optimize.DEFAULT]
converter.representative_dataset = representative_dataset
converter.target_spec.supported_ops = [lite.OpsSet.TFLITE_BUILTINS_INT8]
converter.inference_input_type = tf.uint8
converter.inference_output_type = tf.uint8
tflite_model = converter.convert()

inputs = [images[:2]]
wanted = model(*inputs)

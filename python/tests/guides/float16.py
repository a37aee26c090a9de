import keras
import numpy as np
import tensorflow as tf
from tensorflow import lite

model = keras.Sequential([keras.Input([64]), keras.layers.Dense(32, "relu"), keras.layers.Dense(4)])

converter = lite.TFLiteConverter.from_keras_model(model)
converter.optimizations = [lite.Optimize.DEFAULT]
converter.target_spec.supported_types = [tf.float16]
tflite_model = converter.convert()

inputs = [np.ones([1, 64], np.float32)]
wanted = model(*inputs)

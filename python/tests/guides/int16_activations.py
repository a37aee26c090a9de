import keras
import numpy as np
from tensorflow import lite

# The inputs are not in the order of their names.
wide, narrow = keras.Input([64], name="wide"), keras.Input([8], name="narrow")
model = keras.Model([wide, narrow], keras.layers.Dense(8, "tanh")(wide) + narrow)
random = np.random.default_rng(0)
samples = [[random.random([1, size], np.float32) for size in (64, 8)] for _ in range(20)]

converter = lite.TFLiteConverter.from_keras_model(model)
converter.optimizations = [lite.Optimize.DEFAULT]
converter.representative_dataset = lambda: samples
converter.target_spec.supported_ops = [
    lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8
]
tflite_model = converter.convert()

inputs = samples[0][::-1]
wanted = model(samples[0])

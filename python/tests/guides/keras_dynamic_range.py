import keras
import numpy as np
from tensorflow import lite

model = keras.Sequential([keras.Input([None, 16]), keras.layers.GRU(32), keras.layers.Dense(4)])

converter = lite.TFLiteConverter.from_keras_model(model)
converter.optimizations = [lite.Optimize.DEFAULT]
converter.target_spec.supported_ops = [lite.OpsSet.TFLITE_BUILTINS, lite.OpsSet.SELECT_TF_OPS]
tflite_model = converter.convert()

inputs = [np.random.default_rng(0).random([2, 7, 16], np.float32)]
wanted = model(*inputs)

import keras
import numpy as np
from tensorflow import lite

model = keras.Sequential([keras.Input([64]), keras.layers.Dense(32, "relu"), keras.layers.Dense(4)])
model.export("saved_model")

converter = lite.TFLiteConverter.from_saved_model("saved_model")
tflite_model = converter.convert()

inputs = [np.ones([3, 64], np.float32)]
wanted = model(*inputs)

"""Writes the example SavedModel beside this script. It needs TensorFlow 2.21.

The model is a tiny image classifier with seeded, untrained weights:
convolution, batch norm, ReLU, pooling, a dense layer and softmax.
"""

from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

CHANNELS, CLASSES = 4, 3


def main() -> None:
    random = np.random.default_rng(0)

    def variable(name: str, *shape: int, low: float = -0.5, high: float = 0.5) -> Any:
        return tf.Variable(random.uniform(low, high, shape).astype(np.float32), name=name)

    kernel = variable("conv/kernel", 3, 3, 3, CHANNELS)
    norm = [
        variable("norm/scale", CHANNELS, low=0.5, high=1.5),
        variable("norm/offset", CHANNELS),
        variable("norm/mean", CHANNELS),
        variable("norm/variance", CHANNELS, low=0.5, high=1.5),
    ]
    weights, bias = variable("dense/kernel", CHANNELS, CLASSES), variable("dense/bias", CLASSES)

    def classify(image: Any) -> dict[str, Any]:
        x = tf.nn.conv2d(image, kernel, strides=1, padding="SAME", name="conv")
        x = tf.compat.v1.nn.fused_batch_norm(x, *norm, is_training=False, name="norm")[0]
        x = tf.nn.max_pool2d(tf.nn.relu(x), ksize=2, strides=2, padding="VALID")
        x = tf.nn.bias_add(tf.matmul(tf.reduce_mean(x, [1, 2]), weights, name="dense"), bias)
        return {"probabilities": tf.nn.softmax(x)}

    model = tf.Module()
    model.weights = [kernel, *norm, weights, bias]
    image = tf.TensorSpec([None, 8, 8, 3], tf.float32, "image")
    signature = tf.function(classify, autograph=False).get_concrete_function(image)
    folder = Path(__file__).parent
    tf.saved_model.save(model, folder, signatures=signature)
    (folder / "fingerprint.pb").unlink()
    (folder / "assets").rmdir()


if __name__ == "__main__":
    main()

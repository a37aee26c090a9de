"""TensorFlow's side of one workload. It prints the seconds that it took after its import."""

import sys
import time
from pathlib import Path

import keras
import tensorflow as tf


def export(name: str, folder: str) -> None:
    keras.utils.set_random_seed(0)
    model = getattr(keras.applications, name)(weights=None)
    # Untrained batch norms are all alike, and would be stored once.
    for weight in model.weights:
        if weight.dtype == "float32":
            weight.assign_add(keras.random.uniform(weight.shape, 0, 0.01))
    model.export(folder, verbose=False)


def opt(source: str, result: str, passes: str) -> None:
    Path(result).write_text(
        tf.mlir.experimental.run_pass_pipeline(Path(source).read_text(), passes)
    )


def convert(source: str, result: str) -> None:
    converter = tf.lite.TFLiteConverter.from_saved_model(source, ["serving_default"])
    Path(result).write_bytes(converter.convert())


if __name__ == "__main__":
    start = time.perf_counter()
    globals()[sys.argv[1]](*sys.argv[2:])
    print(time.perf_counter() - start)

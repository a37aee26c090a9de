"""Models quantized to a SavedModel and to StableHLO, run in TensorFlow beside a `.tflite`."""

import keras
import numpy as np
import pytest
import tensorflow as tf
import tfmill
from conftest import litert, rms_error
from keras import layers
from tensorflow.compiler.tf2xla.python import xla


def mlp():
    hidden = [layers.Dense(size, "relu") for size in (256, 128)]
    return keras.Sequential([keras.Input([64]), *hidden, layers.Dense(10)])


def tiny_cnn():
    blocks = [
        [layers.Conv2D(size, 3, 2, "same"), layers.BatchNormalization(), layers.ReLU()]
        for size in (48, 64)
    ]
    head = [layers.GlobalAveragePooling2D(), layers.Dense(20)]
    return keras.Sequential([keras.Input([16, 16, 3]), *sum(blocks, []), *head])


def mobilenet_v2():
    return keras.applications.MobileNetV2((64, 64, 3), weights=None, classifier_activation=None)


@pytest.fixture(scope="module", params=[mlp, tiny_cnn, mobilenet_v2])
def source(request, tmp_path_factory):
    keras.utils.set_random_seed(0)
    model, folder = request.param(), tmp_path_factory.mktemp("source")
    samples = np.random.default_rng(0).normal(size=[8, *model.input_shape[1:]]).astype(np.float32)
    # Batch norms take the statistics of the samples, so that numbers keep their scale. Without the
    # offset, a deep untrained network is chaotic, and any rounding ruins it.
    for layer in model.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
            layer.beta.assign(np.full(layer.beta.shape, 2.5))
    model(samples, training=True)
    model.export(folder, verbose=False)
    return folder, samples, model(samples).numpy(), 4 * model.count_params()


def run_saved_model(path, x):
    signature = tf.saved_model.load(path).signatures["serving_default"]
    return next(iter(signature(tf.constant(x)).values())).numpy()


def run_artifact(path, x):
    options = {"Tout": [tf.float32], "Sout": [[None, None]], "platforms": ["CPU"], "version": 9}
    return xla.call_module([x], module=path.read_bytes(), **options)[0].numpy()


@pytest.mark.parametrize("scheme", ["dynamic", "int8"])
def test_as_small_and_as_exact_as_tflite(source, scheme, tmp_path):
    folder, samples, wanted, float_bytes = source
    (port,) = tfmill.inspect(folder, signature="serving_default")["signatures"][0]["inputs"]
    options = {"quantize": scheme, "signature": "serving_default"}
    if scheme == "int8":
        options["calibration"] = {port["name"]: samples[np.newaxis]}
    lite_error = rms_error(litert(tfmill.convert(folder, **options), samples), wanted)

    saved, artifact = tmp_path / "saved", tmp_path / "model.mlirbc"
    tfmill.convert(folder, saved, to="saved-model", **options)
    tfmill.convert(folder, artifact, **options)
    results = [
        (saved / "saved_model.pb", run_saved_model(saved, samples)),
        (artifact, run_artifact(artifact, samples)),
    ]
    for file, found in results:
        share, ratio = file.stat().st_size / float_bytes, rms_error(found, wanted) / lite_error
        print(
            f"{file.name}: {share:.2f} of the size, {ratio:.2f} times the error of {lite_error:.3f}"
        )
        assert share < 0.33 and ratio <= 1.5 and lite_error < 0.3

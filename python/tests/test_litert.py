"""Quantized files, run in LiteRT."""

import numpy as np
import pytest
import tensorflow as tf
import tfmill
from ai_edge_litert.interpreter import Interpreter
from conftest import EXAMPLE, litert, rms_error


def types_in(model):
    return {x["dtype"].__name__ for x in Interpreter(model_content=model).get_tensor_details()}


def error_of(model, images):
    wanted = tf.saved_model.load(EXAMPLE).signatures["serving_default"](image=images[0])
    return rms_error(litert(model, images[0]), wanted["probabilities"].numpy())


@pytest.mark.parametrize(
    "scheme, ends, limit",
    [("int8", "int8", 0.03), ("int8", "uint8", 0.03), ("int16", "int16", 0.01)],
)
def test_integers_only(images, scheme, ends, limit):
    options = {"calibration": {"image": images}, "io_type": ends, "integer_only": True}
    model = tfmill.convert(EXAMPLE, quantize=scheme, **options)
    assert {scheme, ends} <= types_in(model) and "float32" not in types_in(model)
    assert error_of(model, images) < limit


def test_a_kept_layer(images):
    model = tfmill.convert(
        EXAMPLE, quantize="int8", calibration={"image": images}, keep_float="conv"
    )
    weights = {tuple(x["shape"]): x["dtype"] for x in tfmill.inspect(model)["weights"]}
    assert (weights[4, 3, 3, 3], weights[3, 4]) == ("float32", "int8")
    assert error_of(model, images) < 0.03


def test_trained_ranges_are_kept(tmp_path):
    random = np.random.default_rng(0)
    weights, x = (random.uniform(-1, 1, shape).astype(np.float32) for shape in [(8, 4), (5, 8)])
    rounded = tf.quantization.fake_quant_with_min_max_args

    @tf.function(input_signature=[tf.TensorSpec([5, 8])])
    def dense(x):
        return rounded(rounded(x, -1, 1) @ rounded(weights, -1, 1, narrow_range=True), -3, 3)

    model = tfmill.lite.TFLiteConverter.from_concrete_functions(
        [dense.get_concrete_function()]
    ).convert()
    assert "int8" in types_in(model)
    assert np.abs(litert(model, x) - dense(x)).max() < 1.01 * 6 / 255

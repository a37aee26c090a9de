"""`tfmill.lite` and Keras files, with TensorFlow installed."""

import runpy
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
import tfmill
from conftest import EXAMPLE, command, litert, rms_error

GUIDES = Path(__file__).with_name("guides")


@pytest.mark.parametrize(
    "name, limit, stored",
    [
        ("saved_model", 1e-5, "float32"),
        ("keras_dynamic_range", 0.03, "int8"),
        ("concrete_function", 1e-5, "float32"),
        ("float16", 0.003, "float16"),
        ("full_integer", 0.06, "int8"),
        ("int16_activations", 0.03, "int8"),
    ],
)
def test_a_script_for_tensorflow_needs_only_another_import(
    name, limit, stored, tmp_path, monkeypatch
):
    text = (GUIDES / f"{name}.py").read_text()
    assert text.count("from tensorflow import lite") == 1
    (tmp_path / "script.py").write_text(
        text.replace("from tensorflow import lite", "from tfmill import lite")
    )
    monkeypatch.chdir(tmp_path)
    keras.utils.set_random_seed(0)
    left = runpy.run_path("script.py")
    assert (
        rms_error(litert(left["tflite_model"], *left["inputs"]), np.asarray(left["wanted"])) < limit
    )
    assert tfmill.inspect(left["tflite_model"])["weights"][0]["dtype"] == stored


def test_tensorflows_own_settings_are_taken(images):
    converter = tfmill.lite.TFLiteConverter.from_saved_model(EXAMPLE)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.target_spec = tf.lite.TargetSpec([tf.lite.OpsSet.TFLITE_BUILTINS_INT8])
    converter.representative_dataset = tf.lite.RepresentativeDataset(
        lambda: (("serving_default", {"image": tf.constant(x)}) for x in images)
    )
    converter.inference_input_type = np.int8
    assert tfmill.inspect(converter.convert())["signatures"][0]["inputs"][0]["dtype"] == "int8"


def test_no_setting_is_ignored_in_silence():
    converter = tfmill.lite.TFLiteConverter.from_saved_model(EXAMPLE)
    converter._experimental_lower_tensor_list_ops = False
    with pytest.warns(UserWarning, match="_experimental_lower_tensor_list_ops"):
        converter.convert()
    del converter._experimental_lower_tensor_list_ops
    converter.optimizations = [tf.lite.Optimize.EXPERIMENTAL_SPARSITY]
    with pytest.raises(ValueError, match="EXPERIMENTAL_SPARSITY"):
        converter.convert()


@pytest.mark.parametrize("name", ["model.keras", "model.h5"])
def test_keras_files(name, tmp_path):
    model = keras.Sequential([keras.Input([5, 3]), keras.layers.LSTM(4)])
    model.save(tmp_path / name)
    x = np.random.default_rng(0).normal(size=(2, 5, 3)).astype(np.float32)
    assert rms_error(litert(tfmill.convert(tmp_path / name), x), model(x).numpy()) < 1e-5


def test_the_command_takes_keras_files(tmp_path):
    keras.Sequential([keras.Input([3]), keras.layers.Dense(2)]).save(tmp_path / "model.keras")
    done = command("convert", "model.keras", "-o", "model.tflite", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert len(tfmill.inspect(tmp_path / "model.tflite")["signatures"]) == 1
    assert litert((tmp_path / "model.tflite").read_bytes(), np.ones((1, 3))).shape == (1, 2)


@pytest.mark.parametrize("name", ["model.keras", "model.h5"])
def test_code_in_a_keras_file_is_not_run(name, tmp_path):
    keras.Sequential([keras.Input([3]), keras.layers.Lambda(lambda x: x + 1)]).save(tmp_path / name)
    with pytest.raises(tfmill.Error, match="Keras cannot export it"):
        tfmill.convert(tmp_path / name)

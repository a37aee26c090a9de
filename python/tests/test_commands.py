"""The functions that mirror the commands. They need only NumPy."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import tfmill
from conftest import EXAMPLE, REPOSITORY, command

LAYERS = REPOSITORY / "tests/models/layers.mlir"
CONTROL_FLOW = REPOSITORY / "tests/models/control_flow"


def test_convert_gives_the_bytes_of_the_command(tmp_path):
    assert tfmill.convert(EXAMPLE, tmp_path / "model.tflite") is None
    model = tfmill.convert(str(EXAMPLE))
    assert model == (tmp_path / "model.tflite").read_bytes()
    assert model == command("convert", EXAMPLE, "--to", "tflite", "-o", "-").stdout
    assert tfmill.convert(model) == model


def test_inspect_gives_the_json_of_the_command():
    assert tfmill.inspect(EXAMPLE) == json.loads(command("inspect", EXAMPLE, "--json").stdout)
    fixed = tfmill.convert(EXAMPLE, to="graphdef", input={"image": [2, 8, 8, 3]})
    assert tfmill.inspect(fixed)["signatures"][0]["inputs"][0]["shape"] == [2, 8, 8, 3]


def test_run_takes_and_gives_arrays():
    outputs = tfmill.run(CONTROL_FLOW, {"x": np.array([1.0, 2.0]), "steps": 3})
    assert outputs["y"].tolist() == [-8, -16]
    words = tfmill.run(REPOSITORY / "tests/models/sharded", {"ids": [1, 0]}, signature="spell")
    assert words["text"].tolist() == [b"one", b"zero"]
    price = tfmill.run(REPOSITORY / "tests/models/v1_state", {"key": "tea"}, signature="price")
    assert price["price"] == 12


def test_verify_raises_on_a_mismatch():
    assert tfmill.verify(LAYERS, tfmill.convert(LAYERS))["ok"]
    wrong = tfmill.convert(LAYERS.read_bytes().replace(b"0.75", b"0.85"))
    with pytest.raises(tfmill.Mismatch, match="first layer that differs: `dense`") as caught:
        tfmill.verify(LAYERS, wrong)
    assert caught.value.report["first_difference"]["name"] == "dense"


def test_opt_prints_what_the_command_does():
    passes = ["-tf-executor-to-functional-conversion", "-inline", "-cse"]
    assert (
        tfmill.opt(EXAMPLE, passes).strip()
        == command("opt", EXAMPLE, *passes).stdout.decode().strip()
    )
    with pytest.raises(tfmill.Error, match="canonicalize"):
        tfmill.opt(LAYERS, "canonicalise")


def test_errors_have_the_messages_of_the_command():
    with pytest.raises(tfmill.Error) as caught:
        tfmill.convert(EXAMPLE, signature="serving")
    printed = command("convert", EXAMPLE, "--signature", "serving", "-o", "x.tflite").stderr
    assert printed.decode() == f"tfmill: error: {caught.value}\n"
    with pytest.raises(TypeError, match="quantise"):
        tfmill.convert(EXAMPLE, quantise="int8")


def test_other_threads_go_on_and_ctrl_c_is_obeyed():
    # A process that was started in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        tfmill.run(CONTROL_FLOW, {"x": [0.0, 0.0], "steps": 2**31 - 1}, max_iterations=2**22)
    time.sleep(0.3)
    before = time.process_time()
    time.sleep(0.3)
    assert time.process_time() - before < 0.1, "the work goes on"


def test_nothing_heavy_is_imported():
    code = "import sys, tfmill.lite; print({'tensorflow', 'keras', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_code_of_the_manual(page, tmp_path, monkeypatch):
    blocks = re.findall(r"```python\n(.*?)```", (REPOSITORY / page).read_text(), re.DOTALL)
    (tmp_path / "saved_model").symlink_to(EXAMPLE)
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks), {})
    assert tfmill.inspect("model.tflite")["format"] == "tflite"

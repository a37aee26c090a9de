"""Turns what users have into what the native code reads. Keras is imported only for Keras."""

import io
import os
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from tfmill._native import Error

Source = str | os.PathLike[str] | bytes | bytearray | memoryview


@contextmanager
def opened(source: Source) -> Iterator[str | bytes]:
    if isinstance(source, bytes | bytearray | memoryview):
        yield bytes(source)
    elif not isinstance(source, str | os.PathLike):
        raise TypeError(
            f"a model is a path or bytes, not a {type(source).__name__}; for one in memory, "
            "see tfmill.lite.TFLiteConverter.from_keras_model"
        )
    elif is_keras_file(path := os.fspath(source)):
        with export_keras_file(path) as folder:
            yield folder
    else:
        yield path


def is_keras_file(path: str) -> bool:
    """Goes by the name too, since Keras does."""
    if not path.endswith((".keras", ".h5", ".hdf5")) or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(4) == b"\x89HDF" or zipfile.is_zipfile(file)


@contextmanager
def export_keras_file(path: str) -> Iterator[str]:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    try:
        import keras
    except ImportError as error:
        advice = "install Keras and TensorFlow beside tfmill, or export it as a SavedModel"
        raise Error(f"{path}: this is a Keras file; {advice}") from error
    with tempfile.TemporaryDirectory(prefix="tfmill-") as scratch:
        folder = str(Path(scratch, Path(path).stem))
        try:
            # Safe mode refuses to run code that is stored in the file.
            export_keras(keras.models.load_model(path, compile=False, safe_mode=True), folder)
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise Error(f"{path}: Keras cannot export it: {cause}") from error
        yield folder


def export_keras(model: Any, folder: str) -> None:
    if not hasattr(model, "stateless_call"):  # Keras 2
        sys.modules["tensorflow"].saved_model.save(model, folder)
        return
    with redirect_stdout(io.StringIO()):
        model.export(folder)
    _keep_default_signature(Path(folder, "saved_model.pb"))


def _keep_default_signature(file: Path) -> None:
    """Keras also exports it as `serve`, which would put every op in the result twice."""
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    model = SavedModel.FromString(file.read_bytes())
    model.meta_graphs[0].signature_def.pop("serve", None)
    file.write_bytes(model.SerializeToString())

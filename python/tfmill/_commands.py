"""The commands as functions."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from tfmill import _native
from tfmill._arrays import Data, pack, pack_all, unpack
from tfmill._sources import Source, opened

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Unpack

Names = str | Iterable[str]

_LOG = logging.getLogger("tfmill")


class Part(TypedDict, total=False):
    """Which part of a model to use. Every function takes these keywords."""

    signature: Names
    tags: Names
    input: Names | Mapping[str, Sequence[int | None] | None]
    output_names: Names


class Mismatch(_native.Error):
    """Two models differ. `report` is what `verify` would have returned."""

    def __init__(self, message: str, report: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.report = report


def convert(
    source: Source,
    output: str | os.PathLike[str] | None = None,
    *,
    to: str | None = None,
    quantize: str | None = None,
    calibration: Data | Iterable[Data] | None = None,
    keep_float: Names = (),
    io_type: str | tuple[str, str] = "float32",
    integer_only: bool = False,
    allow_flex: bool = False,
    allow_custom: bool = False,
    fused_lstm: bool = False,
    runtime: str | None = None,
    devices: Names = (),
    verify: bool = False,
    inputs: Data | Iterable[Data] | None = None,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    **part: Unpack[Part],
) -> bytes | None:
    """Converts a model, and saves it to `output` or else returns it.

    The format is `to`, or that of the output's extension, or else `tflite`. The arrays of
    `calibration` have a first axis for the samples. What the command would say about the result
    goes to the logger `tfmill`.
    """
    keep_float = _names(keep_float)
    if not quantize and (
        calibration is not None or keep_float or integer_only or io_type != "float32"
    ):
        raise _native.Error("calibration, keep_float, io_type and integer_only need quantize")
    if not verify and (inputs is not None or tolerance is not None):
        raise _native.Error("inputs and tolerance need verify=True")
    how = {
        "to": to,
        "quantize": quantize,
        "calibration": pack_all(calibration),
        "keep_float": keep_float,
        "io_type": (io_type, io_type) if isinstance(io_type, str) else io_type,
        "integer_only": integer_only,
        "allow_flex": allow_flex,
        "allow_custom": allow_custom,
        "fused_lstm": fused_lstm,
        "runtime": runtime,
        "devices": _split(devices),
        "max_iterations": max_iterations,
    }
    check = _check(inputs, tolerance, False, max_iterations) if verify else None
    path = None if output is None else os.fspath(output)
    with opened(source) as file:
        model, remarks = _native.convert(file, path, _selection(part), how, check)
    for line in "\n".join(remarks).splitlines():
        _LOG.log(logging.WARNING if line.startswith("warning") else logging.INFO, "%s", line)
    return model


def inspect(model: Source, **part: Unpack[Part]) -> dict[str, Any]:
    """A model's signatures, ops and weights, as `tfmill inspect --json` gives them."""
    with opened(model) as file:
        return json.loads(_native.inspect(file, _selection(part)))


def run(
    model: Source,
    inputs: Data | None = None,
    *,
    max_iterations: int | None = None,
    **part: Unpack[Part],
) -> dict[str, NDArray[Any]]:
    """Calls one signature, from the state that the model was saved in."""
    with opened(model) as file:
        arrays = pack({} if inputs is None else inputs)
        return unpack(_native.run(file, _selection(part), arrays, max_iterations))


def verify(
    source: Source,
    converted: Source,
    inputs: Data | Iterable[Data] | None = None,
    *,
    tolerance: float | None = None,
    layers: bool = False,
    max_iterations: int | None = None,
    **part: Unpack[Part],
) -> dict[str, Any]:
    """Runs both models, and gives what `--json` does. Raises `Mismatch` if they differ."""
    check = _check(inputs, tolerance, layers, max_iterations)
    with opened(source) as first, opened(converted) as second:
        text, verdict = _native.verify(first, second, _selection(part), check)
    report = json.loads(text)
    if not report["ok"]:
        raise Mismatch(verdict, report)
    return report


def opt(model: Source, passes: Names = (), **part: Unpack[Part]) -> str:
    """Runs passes, as in `["inline", "canonicalize{top-down=false}"]`, and gives MLIR text.

    To start from text, give it as bytes.
    """
    pipeline = ",".join(name.lstrip("-") for name in _names(passes))
    with opened(model) as file:
        return _native.opt(file, _selection(part), pipeline)


def _names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _split(names: Names) -> list[str]:
    return [item for name in _names(names) for item in name.split(",")]


def _selection(part: Part) -> dict[str, object]:
    for name in part.keys() - Part.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")
    inputs = part.get("input", ())
    shapes = inputs if isinstance(inputs, Mapping) else dict.fromkeys(_names(inputs))
    return {
        "signatures": _names(part.get("signature", ())),
        "tags": _split(part.get("tags", ())),
        "inputs": [(name, _sizes(shape)) for name, shape in shapes.items()],
        "outputs": _names(part.get("output_names", ())),
    }


def _sizes(shape: Sequence[int | None] | None) -> list[int] | None:
    return None if shape is None else [-1 if size is None else size for size in shape]


def _check(
    inputs: Data | Iterable[Data] | None,
    tolerance: float | None,
    layers: bool,
    max_iterations: int | None,
) -> dict[str, object]:
    return {
        "inputs": pack_all(inputs),
        "tolerance": tolerance,
        "layers": layers,
        "max_iterations": max_iterations,
    }

"""`TFLiteConverter`, on top of `tfmill.convert`."""

from __future__ import annotations

import os
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tfmill import _commands, _sources
from tfmill.lite._settings import (
    OpsSet,
    Optimize,
    TargetSpec,
    dtype_name,
    members,
    warn_of_others,
)

_INT16 = OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8

_SETTINGS = [
    "_model",
    "allow_custom_ops",
    "inference_input_type",
    "inference_output_type",
    "optimizations",
    "representative_dataset",
    "target_spec",
]


@dataclass
class _Model:
    # Gives the path of a SavedModel. It may use the empty folder that it is given.
    save: Callable[[str], str]
    part: _commands.Part = field(default_factory=_commands.Part)
    # The inputs' names in the order of a sample that is a list, if that is not the sorted one.
    order: Callable[[], list[str]] = list


class TFLiteConverter:
    """Converts a model to TensorFlow Lite, with the settings of `tf.lite.TFLiteConverter`."""

    def __init__(self, model: _Model) -> None:
        self._model = model
        self.optimizations: Iterable[Any] = set()
        self.representative_dataset: Any = None
        self.target_spec: Any = TargetSpec()
        self.inference_input_type: Any = "float32"
        self.inference_output_type: Any = "float32"
        self.allow_custom_ops = False

    @classmethod
    def from_saved_model(
        cls,
        saved_model_dir: str | os.PathLike[str],
        signature_keys: Iterable[str] | None = None,
        tags: Iterable[str] | None = None,
    ) -> TFLiteConverter:
        """Needs no TensorFlow."""
        part = _commands.Part(signature=list(signature_keys or ()), tags=list(tags or ()))
        return cls(_Model(lambda _: os.fspath(saved_model_dir), part))

    @classmethod
    def from_keras_model(cls, model: Any) -> TFLiteConverter:
        def save(folder: str) -> str:
            _sources.export_keras(model, folder)
            return folder

        def order() -> list[str]:
            return [x.name.partition(":")[0] for x in getattr(model, "inputs", None) or ()]

        return cls(_Model(save, _commands.Part(signature="serving_default"), order))

    @classmethod
    def from_concrete_functions(
        cls, funcs: Sequence[Any], trackable_obj: Any = None
    ) -> TFLiteConverter:
        """One function becomes `serving_default`. Several keep their own names."""
        import tensorflow as tf

        for function in funcs:
            if not isinstance(function, tf.types.experimental.ConcreteFunction):
                raise ValueError("each function must be concrete; call get_concrete_function")
        names = ["serving_default"] if len(funcs) == 1 else [x.graph.name for x in funcs]

        def save(folder: str) -> str:
            holder = tf.Module()
            holder.owner = trackable_obj
            holder.captured = [variable for function in funcs for variable in function.variables]
            tf.saved_model.save(holder, folder, signatures=dict(zip(names, funcs, strict=True)))
            return folder

        return cls(_Model(save, order=lambda: [x.op.name for x in funcs[0].inputs]))

    def convert(self) -> bytes:
        warn_of_others(self, _SETTINGS)
        warn_of_others(self.target_spec, ["supported_ops", "supported_types"], "target_spec.")
        ops = members(self.target_spec.supported_ops, OpsSet)
        scheme = self._scheme(ops)
        is_calibrated = scheme in ("int8", "int16")
        io_type = (dtype_name(self.inference_input_type), dtype_name(self.inference_output_type))
        if not is_calibrated and set(io_type) != {"float32"}:
            raise ValueError(
                "inference_input_type and inference_output_type need a representative_dataset"
            )
        if not is_calibrated and self.representative_dataset is not None:
            warnings.warn(
                "representative_dataset is used only for integer quantization", stacklevel=2
            )

        with tempfile.TemporaryDirectory(prefix="tfmill-") as scratch:
            source = self._model.save(scratch)
            has_samples = is_calibrated and self.representative_dataset is not None
            result = _commands.convert(
                source,
                quantize=scheme,
                calibration=self._samples(source) if has_samples else None,
                io_type=io_type if is_calibrated else "float32",
                integer_only=is_calibrated
                and bool(ops)
                and OpsSet.TFLITE_BUILTINS not in ops
                and OpsSet.SELECT_TF_OPS not in ops,
                allow_flex=OpsSet.SELECT_TF_OPS in ops,
                allow_custom=self.allow_custom_ops,
                **self._model.part,
            )
        assert result is not None
        return result

    def _scheme(self, ops: set[Any]) -> str | None:
        types = {dtype_name(dtype) for dtype in self.target_spec.supported_types or ()}
        for name in types - {"float32", "float16", "int8"}:
            raise ValueError(f"tfmill does not support {name} in target_spec.supported_types")
        if not members(self.optimizations, Optimize):
            if types - {"float32"} or ops & {_INT16, OpsSet.TFLITE_BUILTINS_INT8}:
                warnings.warn("nothing is quantized without optimizations", stacklevel=3)
            return None
        if _INT16 in ops:
            return "int16"
        if "float16" in types:
            return "float16"
        # A model that was trained with quantization needs no samples for these.
        wants_integers = (
            OpsSet.TFLITE_BUILTINS_INT8 in ops or dtype_name(self.inference_input_type) != "float32"
        )
        return "int8" if wants_integers or self.representative_dataset is not None else "dynamic"

    def _samples(self, source: str) -> Iterator[dict[str, Any]]:
        """Each as a stack of one, since their shapes may differ."""
        import numpy as np

        signatures = _commands.inspect(source, **self._model.part)["signatures"]
        inputs = {x["name"]: [tensor["name"] for tensor in x["inputs"]] for x in signatures}
        default = inputs.get("serving_default") or next(iter(inputs.values()), [])
        in_order = [name for name in self._model.order() if name in default]
        dataset = self.representative_dataset
        for sample in getattr(dataset, "input_gen", dataset)():
            if isinstance(sample, tuple) and len(sample) == 2 and isinstance(sample[1], Mapping):
                sample = sample[1]  # The inputs' names tell the signature.
            if not isinstance(sample, Mapping):
                names = in_order if len(in_order) == len(default) else default
                if len(sample) != len(names):
                    raise ValueError(
                        f"a sample has {len(sample)} arrays, but the model takes {names}"
                    )
                sample = dict(zip(names, sample, strict=True))
            yield {name: np.asarray(value)[np.newaxis] for name, value in sample.items()}

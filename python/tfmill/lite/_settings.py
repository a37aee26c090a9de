"""The converter's settings. TensorFlow's own enums and dtypes are told by their names."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any


class Optimize(Enum):
    DEFAULT = "DEFAULT"
    OPTIMIZE_FOR_SIZE = "OPTIMIZE_FOR_SIZE"
    OPTIMIZE_FOR_LATENCY = "OPTIMIZE_FOR_LATENCY"


class OpsSet(Enum):
    TFLITE_BUILTINS = "TFLITE_BUILTINS"
    SELECT_TF_OPS = "SELECT_TF_OPS"
    TFLITE_BUILTINS_INT8 = "TFLITE_BUILTINS_INT8"
    EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8 = "INT16_ACTIVATIONS"


@dataclass
class RepresentativeDataset:
    input_gen: Callable[[], Iterable[Any]]


@dataclass
class TargetSpec:
    supported_ops: Iterable[Any] = field(default_factory=lambda: {OpsSet.TFLITE_BUILTINS})
    supported_types: Iterable[Any] = field(default_factory=set)


def members(given: Iterable[Any] | None, kind: type[Enum]) -> set[Enum]:
    names = [getattr(item, "name", item) for item in given or ()]
    for name in names:
        if name not in kind.__members__:
            raise ValueError(f"tfmill does not support {kind.__name__}.{name}")
    return {kind[name] for name in names}


def dtype_name(dtype: Any) -> str:
    import numpy as np

    return getattr(dtype, "name", None) or np.dtype(dtype).name


def warn_of_others(owner: object, known: Iterable[str], prefix: str = "") -> None:
    """A setting that was made, and that nothing reads, must not pass in silence."""
    for name in sorted(vars(owner).keys() - set(known)):
        value = getattr(owner, name)
        # TensorFlow's own TargetSpec starts with more fields, all empty.
        if not prefix or value:
            message = f"tfmill has no setting {prefix}{name}; it converts as if it were not set"
            warnings.warn(message, stacklevel=3)

"""TensorFlow's graph compiler, without TensorFlow.

Each function mirrors a command, takes its flags as keywords, and raises `Error` with its message.
`tfmill.lite` stands in for `tf.lite`'s converter.
"""

from tfmill import lite
from tfmill._commands import Mismatch, convert, inspect, opt, run, verify
from tfmill._native import VERSION, Error

__version__ = VERSION

__all__ = ["Error", "Mismatch", "convert", "inspect", "lite", "opt", "run", "verify"]

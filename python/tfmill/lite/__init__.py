"""Stands in for the converter of `tf.lite`, so that a script changes one import."""

from tfmill.lite._converter import TFLiteConverter
from tfmill.lite._settings import OpsSet, Optimize, RepresentativeDataset, TargetSpec

__all__ = ["OpsSet", "Optimize", "RepresentativeDataset", "TFLiteConverter", "TargetSpec"]

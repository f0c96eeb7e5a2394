"""Fast inference on ONNX Runtime, without importing torch or transformers."""

from .classifier import Classifier, WeightedWord

__all__ = ["Classifier", "WeightedWord"]

"""Training: photos -> copies -> eigenimages -> manifolds -> calibration -> a model file."""

from .pipeline import extend, train

__all__ = ["extend", "train"]

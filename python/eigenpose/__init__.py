"""Learn objects from photos at known angles; then say which one a frame shows, and its angle."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._core import Result, Tracker, simd

if TYPE_CHECKING:
    from .batch import Batch
    from .data.dataset import Dataset, read_dataset
    from .data.images import read_image
    from .evaluation import Evaluation, evaluate
    from .explanation import Explanation
    from .learning import train
    from .model import Model, load
    from .summary import TrainingWarning
    from .training.degradations import Augment, Degradation

# These load on first use, so that a program which only predicts imports NumPy alone.
_LAZY = {
    "Augment": ".training.degradations",
    "Batch": ".batch",
    "Dataset": ".data.dataset",
    "Degradation": ".training.degradations",
    "Evaluation": ".evaluation",
    "Explanation": ".explanation",
    "Model": ".model",
    "TrainingWarning": ".summary",
    "evaluate": ".evaluation",
    "load": ".model",
    "read_dataset": ".data.dataset",
    "read_image": ".data.images",
    "train": ".learning",
}

__all__ = [
    "Augment",
    "Batch",
    "Dataset",
    "Degradation",
    "Evaluation",
    "Explanation",
    "Model",
    "Result",
    "Tracker",
    "TrainingWarning",
    "evaluate",
    "load",
    "read_dataset",
    "read_image",
    "simd",
    "train",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'eigenpose' has no attribute {name!r}")
        return globals().setdefault(name, getattr(import_module(_LAZY[name], __name__), name))

    def __dir__() -> list[str]:
        return __all__

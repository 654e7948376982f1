"""Learn objects from photos at known angles; then say which one a frame shows, and its angle."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._core import Result, Tracker, simd
from .data.images import read_image
from .model import Batch, Model, load

if TYPE_CHECKING:
    from .data.dataset import Dataset, read_dataset
    from .evaluation import Evaluation, evaluate
    from .learning import train
    from .summary import TrainingWarning
    from .training.augment.degradations import Augment, Degradation

# These load on first use, so that a program which only predicts imports NumPy alone.
_LAZY = {
    "Augment": ".training.augment.degradations",
    "Dataset": ".data.dataset",
    "Degradation": ".training.augment.degradations",
    "Evaluation": ".evaluation",
    "TrainingWarning": ".summary",
    "evaluate": ".evaluation",
    "read_dataset": ".data.dataset",
    "train": ".learning",
}

__all__ = [
    "Augment",
    "Batch",
    "Dataset",
    "Degradation",
    "Evaluation",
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
        return getattr(import_module(_LAZY[name], __name__), name)

    def __dir__() -> list[str]:
        return __all__

"""A model as typed values."""

from typing import TypeAlias

Label: TypeAlias = str | int

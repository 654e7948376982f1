"""One self-contained HTML page about a model and an evaluation. It needs matplotlib."""

from .page import write_report

__all__ = ["write_report"]

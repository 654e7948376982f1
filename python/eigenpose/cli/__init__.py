"""The `eigenpose` command."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from .._core import simd
from .arguments import parser
from .terminal import complain

# As a shell reports a program that a signal ended: 128 plus the signal's number.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            return _run(argv)
        finally:
            _flush()
    except BrokenPipeError:
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        complain("interrupted")
        return _INTERRUPTED
    except MemoryError:
        complain("out of memory; use fewer photos, or a lower --resolution or --components")
    except (ImportError, OSError, ValueError) as error:
        complain(error)
    return 1


def _run(argv: Sequence[str] | None) -> int:
    arguments = parser().parse_args(argv)
    simd()  # A bad EIGENPOSE_SIMD would otherwise be blamed on the first file that is read.
    # Commands load on demand, so that those which only read a model never import SciPy.
    command = getattr(import_module(arguments.module, __name__), arguments.command)
    with warnings.catch_warnings():
        warnings.simplefilter("default", UserWarning)
        warnings.showwarning = lambda message, *_: complain(f"warning: {message}")
        return command(arguments) or 0


def _flush() -> None:
    """Fail here if the output cannot be written, and not again while Python shuts down."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise

"""One BLAS thread while training.

Its many small products gain nothing from more, and BLAS's threads wait for each other by spinning,
which is over ten times slower when the cores are busy.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

# The limit holds for the whole process, so only the last training to end may lift it.
_lock, _limit, _trainings = threading.Lock(), ExitStack(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    global _trainings
    with _lock:
        if _trainings == 0:
            _limit.enter_context(threadpool_limits(1, "blas"))
        _trainings += 1
    try:
        yield
    finally:
        with _lock:
            _trainings -= 1
            if _trainings == 0:
                _limit.close()

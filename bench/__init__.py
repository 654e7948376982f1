"""Benchmarks, run as `python -m bench NAME`.

Numerical libraries read their settings once, as they load, so these are made before any of them.
"""

import os

# A pinned kernel or cache size would keep the peers from their fastest code.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)
os.environ.update(
    OMP_NUM_THREADS="1",
    OPENBLAS_NUM_THREADS="1",
    MKL_NUM_THREADS="1",
    VECLIB_MAXIMUM_THREADS="1",
)

"""python -m bench [NAME...]: print the tables of some benchmarks, or of all."""

import argparse
import sys
import time
import warnings
from importlib import import_module

import eigenpose

from . import settings

NAMES = (
    *("speed", "inputs", "native", "costs", "growth"),
    *("accuracy", "occlusion", "tilt", "find"),
    *("circle-paper", "covariance-paper", "departures"),
)

parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
mode = parser.add_mutually_exclusive_group()
mode.add_argument("--write", action="store_true", help="replace the tables and plots in docs/")
mode.add_argument("--tiny", action="store_true", help="only check that the benchmarks run")
arguments = parser.parse_args()
if strays := set(arguments.names) - set(NAMES):
    parser.error(f"there is no benchmark {strays.pop()!r}; choose from {', '.join(NAMES)}")
settings.write, settings.tiny = arguments.write, arguments.tiny
warnings.simplefilter("ignore", eigenpose.TrainingWarning)
for name in arguments.names or NAMES:
    start = time.perf_counter()
    import_module(f".{name.replace('-', '_')}", __package__).main()
    print(f"{name} took {time.perf_counter() - start:.0f} s\n", file=sys.stderr)

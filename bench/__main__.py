"""python -m bench [NAME...]: print the tables of some benchmarks, or of all."""

import argparse
import platform
import warnings
from importlib import import_module

import eigenpose

NAMES = (
    "speed",
    "growth",
    "inputs",
    "native",
    "costs",
    "accuracy",
    "occlusion",
    "circle-paper",
    "covariance-paper",
    "departures",
)

parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
names = parser.parse_args().names or NAMES
if strays := set(names) - set(NAMES):
    parser.error(f"there is no benchmark {strays.pop()!r}; choose from {', '.join(NAMES)}")
warnings.simplefilter("ignore", eigenpose.TrainingWarning)
print(f"{platform.machine()}, {eigenpose.simd()}, Python {platform.python_version()}\n")
for name in names:
    import_module(f".{name.replace('-', '_')}", __package__).main()

"""Import, train and predict once, on an instruction set if one is named: check_package.py [SIMD]"""

import sys

import eigenpose
from eigenpose.synthetic import Solid, turntable

assert sys.argv[1:] in ([], [eigenpose.simd()]), eigenpose.simd()
model = eigenpose.train(*turntable([0], range(0, 360, 15), size=64), components=24)
result = model.predict(Solid(0).render(37))
assert result.status == "ok" and abs(result.angle - 37) < 2, result
print(f"trained on {eigenpose.simd()}: 37 degrees is answered as {result.angle:.3f}")

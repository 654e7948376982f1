"""Compare examples' answers with Python's: check_example.py TRAINED_FOLDER PROGRAM...

The programs run with an empty environment, so they can find neither Python nor Eigen.
"""

import subprocess
import sys
from pathlib import Path

import eigenpose

folder, *programs = map(Path, sys.argv[1:])
path = folder / "model.epose"
model = eigenpose.load(path)
images = sorted(folder.glob("*.pgm"))
for program in programs:
    named = set()
    for image in images:
        expected = model.predict(image)
        printed = subprocess.check_output([program, path, image], env={}, encoding="utf-8")
        status, *rest = printed.rstrip("\n").split(" ", 2)
        assert status == expected.status, (program, image, printed, expected)
        if rest:
            error = (float(rest[0]) - expected.angle + 180) % 360 - 180
            assert rest[1] == expected.label and abs(error) < 0.05, (image, printed, expected)
            named.add(rest[1])
    assert named == set(model.labels), named
    refused = subprocess.run([program, images[0], images[0]], env={}, capture_output=True)
    assert refused.returncode == 1 and b"not an eigenpose model" in refused.stderr, refused
    print(f"{program}: {len(images)} answers equal Python's")

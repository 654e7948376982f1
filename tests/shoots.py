"""Photos and videos as files, for the command line."""

import av
from PIL import Image

from eigenpose.synthetic import Solid

TURN = range(0, 360, 15)
QUICK = "--augment=none"  # degraded copies take most of the time of training


def photograph(pattern, seed, angles):
    pattern.parent.mkdir(exist_ok=True)
    for number, angle in enumerate(angles):
        name = pattern.name.format(angle=angle, number=number)
        Image.fromarray(Solid(seed).render(angle, 64)).save(pattern.with_name(name))


def film(path, seed, angles, side=64):
    solid = Solid(seed)
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", rate=25, options={"crf": "15", "preset": "ultrafast"})
        stream.codec_context.width = stream.codec_context.height = side
        for angle in angles:
            frame = av.VideoFrame.from_ndarray(solid.render(angle, 64), format="gray")
            file.mux(stream.encode(frame))
        file.mux(stream.encode())

"""The largest inputs that are accepted. The C++ reader holds model files to the same counts."""

MAX_PIXELS = 1 << 27  # in one image: 134 megapixels
MAX_OBJECTS = 10_000
MAX_VIEWS = 10_000  # photos of one object
MAX_COMPONENTS = 256
MIN_RESOLUTION, MAX_RESOLUTION = 4, 128
MAX_LABEL_BYTES = 4096

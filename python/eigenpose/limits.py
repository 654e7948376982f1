"""The largest inputs that are accepted. The C++ reader holds model files to the same counts."""

MAX_PIXELS = 1 << 27  # in one image: 134 megapixels
MAX_OBJECTS = 10_000
MAX_VIEWS = 100_000  # photos of one object

// Sums down a few rows of an image, for one step along them.
//
// A reader takes kSamples samples of kBytes each a step, into kVectors vectors. Lane l of vector v
// is sample l * kLaneStep + v * kVectorStep. `sum` is given the step's first sample, its number
// along the row, and up to kMostRows rows.

constexpr int kAlongRow = 256; // bytes to fetch ahead; a CPU follows only so many rows itself
constexpr int kMostRows = 40;
static_assert(kMostRows * 255 * 3 < 32768, "the weighted pairs of RGB are summed in int16");
constexpr std::int16_t kOnes[2] = {1, 1};

// A vector of byte weights that repeats every `Period`, from each of its first three bytes on.
struct ByteWeights {
  std::uint8_t bytes[4 * kLanes + 2];
};

template <int Period> constexpr ByteWeights repeated(const std::uint8_t (&pattern)[4]) {
  ByteWeights weights{};
  for (int i = 0; i < 4 * kLanes + 2; ++i) {
    weights.bytes[i] = pattern[i % Period];
  }
  return weights;
}

// Unsigned samples of one or two bytes. Even and odd bytes are summed apart, exactly, and stay in
// their lanes.
template <int Bytes> struct Integers {
  static constexpr std::ptrdiff_t kBytes = Bytes;
  static constexpr int kVectors = 4 / Bytes, kSamples = kVectors * kLanes;
  static constexpr int kLaneStep = kVectors, kVectorStep = 1;
  static constexpr ByteWeights kEven = repeated<2>({1, 0});

  static void sum(const std::uint8_t* at, int /*x*/, std::ptrdiff_t stride, int rows,
                  F (&out)[kVectors]) {
    constexpr std::int16_t kFirst[3] = {1, 0, 1};
    constexpr std::int16_t kHigh[3] = {256, 0, 256};
    I even = zero();
    I odd = zero();
    for (int row = 0; row < rows; ++row, at += stride) {
      prefetch(at, kAlongRow);
      even = add16(even, madd_bytes(at, kEven.bytes));
      odd = add16(odd, madd_bytes(at, kEven.bytes + 1));
    }
    for (std::ptrdiff_t half = 0; half < 2; ++half) {
      const I low = madd(even, splat_pair(kFirst + half));
      if constexpr (Bytes == 1) {
        out[2 * half] = to_float(low);
        out[2 * half + 1] = to_float(madd(odd, splat_pair(kFirst + half)));
      } else {
        out[half] = to_float(add(low, madd(odd, splat_pair(kHigh + half))));
      }
    }
  }
};

template <class Real> struct Reals {
  static constexpr std::ptrdiff_t kBytes = sizeof(Real);
  static constexpr int kVectors = kMaxLanes / kLanes, kSamples = kMaxLanes;
  static constexpr int kLaneStep = 1, kVectorStep = kLanes;

  static F read(const std::uint8_t* at) {
    if constexpr (kBytes == sizeof(float)) {
      return load(reinterpret_cast<const float*>(at));
    } else {
      return load_doubles(at);
    }
  }

  static void sum(const std::uint8_t* at, int /*x*/, std::ptrdiff_t stride, int rows,
                  F (&out)[kVectors]) {
    for (F& total : out) {
      total = splat(0);
    }
    for (int row = 0; row < rows; ++row, at += stride) {
      for (std::ptrdiff_t line = 0; line < kSamples * kBytes; line += kCacheLine) {
        prefetch(at, kAlongRow + line);
      }
      for (std::ptrdiff_t v = 0; v < kVectors; ++v) {
        out[v] = add(out[v], read(at + v * kLanes * kBytes));
      }
    }
  }
};

// A sample is the grey of four bytes, in pixels of `Pixel` bytes. That leaves a quarter to sum
// along the rows, where cells are whole quads.
template <int Pixel> struct Quads {
  static constexpr std::ptrdiff_t kBytes = 4;
  static constexpr int kVectors = kMaxLanes / kLanes, kSamples = kMaxLanes;
  static constexpr int kLaneStep = 1, kVectorStep = kLanes;
  static constexpr float kWeight = Pixel == 1 ? 1 : 4; // of one pixel
  static constexpr ByteWeights kWeights = repeated<Pixel>({1, 2, 1, 0});

  static void sum(const std::uint8_t* at, int x, std::ptrdiff_t stride, int rows,
                  F (&out)[kVectors]) {
    I totals[kVectors];
    for (I& total : totals) {
      total = zero();
    }
    for (int row = 0; row < rows; ++row, at += stride) {
      prefetch(at, kAlongRow);
      for (std::ptrdiff_t v = 0; v < kVectors; ++v) {
        totals[v] =
            add16(totals[v], madd_bytes(at + v * kLanes * kBytes,
                                        kWeights.bytes + (x + v * kLanes) * kBytes % Pixel));
      }
    }
    for (int v = 0; v < kVectors; ++v) {
      out[v] = to_float(madd(totals[v], splat_pair(kOnes)));
    }
  }
};

// Sums down a few rows of an image, for one step along them.
//
// A reader takes kSamples samples of kBytes each a step, into kVectors vectors. Lane l of vector v
// is sample first_of(v) + l * kLaneStep. `sum` is given the step's first sample and up to kMostRows
// rows, and `read` is the sum of one.

// GCC keeps an array of vectors in registers only if its loops are unrolled and its calls inlined
// early.
#ifdef __GNUC__
#define EIGENPOSE_UNROLL _Pragma("GCC unroll 16")
#define EIGENPOSE_FLATTEN [[gnu::flatten]]
#else
#define EIGENPOSE_UNROLL
#define EIGENPOSE_FLATTEN
#endif

constexpr int kAlongRow = 256; // bytes to fetch ahead; a CPU follows only so many rows itself
constexpr int kMostRows = 256;
static_assert(kMostRows * 255 < 65536, "bytes are summed in uint16");

// Sums of the samples at even and at odd places, each with twice a sample's bits. Whole words are
// added as they are, and the odd samples' share is taken out at the end.
template <int Bytes> struct SampleSums {
  I words, odd;

  void clear() { words = odd = zero(); }
  void take(I samples) {
    words = add(words, samples);
    odd = add(odd, Bytes == 1 ? high_bytes(samples) : shifted_down<16>(samples));
  }
  [[nodiscard]] I even() const { return sub(words, shifted_up<8 * Bytes>(odd)); }
};

template <int Bytes> struct Integers {
  static constexpr std::ptrdiff_t kBytes = Bytes;
  static constexpr int kVectors = 4, kSamples = kVectors * kLanes, kLaneStep = 4 / Bytes;
  static constexpr int first_of(int v) {
    return v / kLaneStep * kLaneStep * kLanes + v % kLaneStep;
  }

  static void sum(const std::uint8_t* at, std::ptrdiff_t stride, int rows, F (&out)[kVectors]) {
    SampleSums<Bytes> sums[Bytes] = {};
    for (int row = 0; row < rows; ++row, at += stride) {
      prefetch(at, kAlongRow);
      for (int part = 0; part < Bytes; ++part) {
        sums[part].take(load_bytes(at + part * sizeof(I)));
      }
    }
    for (int part = 0; part < Bytes; ++part) {
      if constexpr (Bytes == 1) {
        split(sums[0].even(), out[0], out[2]);
        split(sums[0].odd, out[1], out[3]);
      } else {
        out[2 * part] = to_float(sums[part].even());
        out[2 * part + 1] = to_float(sums[part].odd);
      }
    }
  }

  static void read(const std::uint8_t* at, F (&out)[kVectors]) {
    const I samples = load_bytes(at);
    if constexpr (Bytes == 1) {
      split(bits_and(samples, 0x00FF00FF), out[0], out[2]);
      split(high_bytes(samples), out[1], out[3]);
    } else {
      split(samples, out[0], out[1]);
      split(load_bytes(at + sizeof(I)), out[2], out[3]);
    }
  }

  static void split(I pairs, F& low, F& high) {
    low = to_float(bits_and(pairs, 0xFFFF));
    high = to_float(shifted_down<16>(pairs));
  }
};

template <class Real> struct Reals {
  static constexpr std::ptrdiff_t kBytes = sizeof(Real);
  static constexpr int kSamples = 2 * kMaxLanes, kVectors = kSamples / kLanes, kLaneStep = 1;
  static constexpr int first_of(int v) { return v * kLanes; }

  static void sum(const std::uint8_t* at, std::ptrdiff_t stride, int rows, F (&out)[kVectors]) {
    for (F& total : out) {
      total = splat(0);
    }
    for (int row = 0; row < rows; ++row, at += stride) {
      for (std::ptrdiff_t line = 0; line < kSamples * kBytes; line += kCacheLine) {
        prefetch(at, kAlongRow + line);
      }
      F samples[kVectors];
      read(at, samples);
      for (int v = 0; v < kVectors; ++v) {
        out[v] = add(out[v], samples[v]);
      }
    }
  }

  static void read(const std::uint8_t* at, F (&out)[kVectors]) {
    for (std::ptrdiff_t v = 0; v < kVectors; ++v) {
      if constexpr (kBytes == sizeof(float)) {
        out[v] = load(reinterpret_cast<const float*>(at) + v * kLanes);
      } else {
        out[v] = load_doubles(at + v * kLanes * kBytes);
      }
    }
  }
};

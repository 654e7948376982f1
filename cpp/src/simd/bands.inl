// The vertical half of area resampling: the weighted sum of the image rows under one row of cells.

// The pixels from `first` to `last` that lie under a cell. Those between them lie wholly under it.
struct Span {
  int first, last;
  float first_weight, last_weight; // last_weight is 0 when there is one pixel
};

Span span_of(double start, double length, int cell, int end) {
  // The tolerance keeps an edge that rounding has nudged from touching one more pixel.
  constexpr double kSlack = 1e-7;
  const double from = start + length * cell;
  const double to = from + length;
  int first = static_cast<int>(from + kSlack);
  int last = static_cast<int>(to - kSlack);
  first = first < end ? first : end - 1;
  last = last < end ? last : end - 1;
  if (last <= first) {
    return {first, first, static_cast<float>(length), 0};
  }
  return {first, last, static_cast<float>(first + 1 - from), static_cast<float>(to - last)};
}

// A run of samples in each row of the image. Loose strips are gathered before they are summed.
struct Strip {
  const std::uint8_t* data;
  std::ptrdiff_t row_stride;
  int samples;
  const Pixels* loose;
  std::uint8_t* gathered;
};

// Reads one sample of type T a step. Integer rows are summed exactly, in the narrow type Sum.
template <class T, class Sum> struct Samples {
  static constexpr std::ptrdiff_t kBytes = sizeof(T);
  static constexpr bool kWholeVectors = false;

  static Sum at(const std::uint8_t* address) {
    T value;
    std::memcpy(&value, address, sizeof value);
    return static_cast<Sum>(value);
  }

  template <int Rows>
  static void add_rows(const std::uint8_t* __restrict rows, std::ptrdiff_t stride, int count,
                       float* __restrict out) {
    for (int x = 0; x < count; ++x) {
      Sum total = 0;
      for (int row = 0; row < Rows; ++row) {
        total = static_cast<Sum>(total + at(rows + row * stride + x * kBytes));
      }
      out[x] += static_cast<float>(total);
    }
  }

  static void set_ends(const std::uint8_t* __restrict first, const std::uint8_t* __restrict last,
                       Span span, int count, float* __restrict out) {
    for (int x = 0; x < count; ++x) {
      out[x] = span.first_weight * static_cast<float>(at(first + x * kBytes)) +
               span.last_weight * static_cast<float>(at(last + x * kBytes));
    }
  }
};

// Reads the grey of four bytes a step, in pixels of `Pixel` bytes. That is several times faster,
// where cells are whole quads. A run starts at a pixel, and its count is a multiple of kLanes.
template <int Pixel> struct Quads {
  static constexpr std::ptrdiff_t kBytes = 4;
  static constexpr bool kWholeVectors = true;
  static constexpr float kWeight = Pixel == 1 ? 1 : 4; // of one pixel

  struct Weights {
    std::uint8_t bytes[4 * kLanes + 2];
  };
  static constexpr Weights kWeights = [] {
    constexpr std::uint8_t kChannels[4] = {1, 2, 1, 0};
    Weights weights{};
    for (int i = 0; i < 4 * kLanes + 2; ++i) {
      weights.bytes[i] = kChannels[i % Pixel];
    }
    return weights;
  }();

  // The two halves of each quad, summed down some rows.
  template <int Rows>
  static I pairs(const std::uint8_t* rows, std::ptrdiff_t stride, std::ptrdiff_t x) {
    const std::uint8_t* weights = kWeights.bytes + x * kBytes % Pixel;
    I total = madd_bytes(rows + x * kBytes, weights);
    for (int row = 1; row < Rows; ++row) {
      total = add16(total, madd_bytes(rows + row * stride + x * kBytes, weights));
    }
    return total;
  }

  template <int Rows>
  static F sums(const std::uint8_t* rows, std::ptrdiff_t stride, std::ptrdiff_t x) {
    constexpr std::int16_t kOnes[2] = {1, 1};
    return to_float(madd(pairs<Rows>(rows, stride, x), splat_pair(kOnes)));
  }

  template <int Rows>
  static void add_rows(const std::uint8_t* rows, std::ptrdiff_t stride, int count, float* out) {
    for (int x = 0; x < count; x += kLanes) {
      store(out + x, add(load(out + x), sums<Rows>(rows, stride, x)));
    }
  }

  static void set_ends(const std::uint8_t* first, const std::uint8_t* last, Span span, int count,
                       float* out) {
    for (int x = 0; x < count; x += kLanes) {
      store(out + x, fma(sums<1>(first, 0, x), splat(span.first_weight),
                         mul(sums<1>(last, 0, x), splat(span.last_weight))));
    }
  }
};

template <class Reader> std::ptrdiff_t stride_of(const Strip& strip) {
  return strip.loose != nullptr ? kStripSamples * Reader::kBytes : strip.row_stride;
}

// `count` rows, stride_of(strip) apart. A loose strip's are gathered from slot `slot` on.
template <class Reader>
const std::uint8_t* rows_of(const Strip& strip, int row, int count, int slot) {
  const std::uint8_t* from = strip.data + row * strip.row_stride;
  if (strip.loose == nullptr) {
    return from;
  }
  const int channels = strip.loose->channels;
  const std::ptrdiff_t across = strip.loose->column_stride;
  const std::ptrdiff_t stride = stride_of<Reader>(strip);
  const int pixels = strip.samples / channels;
  std::uint8_t* const gathered = strip.gathered + slot * stride;
  for (int r = 0; r < count; ++r) {
    for (int c = 0; c < channels; ++c) {
      const std::uint8_t* in = from + r * strip.row_stride + c * strip.loose->channel_stride;
      std::uint8_t* out = gathered + r * stride + c * Reader::kBytes;
      for (std::ptrdiff_t x = 0; x < pixels; ++x) {
        std::memcpy(out + x * channels * Reader::kBytes, in + x * across, Reader::kBytes);
      }
    }
  }
  return gathered;
}

template <class Reader, int Rows> void add_rows(const Strip& strip, int row, int end, float* out) {
  for (; row + Rows <= end; row += Rows) {
    Reader::template add_rows<Rows>(rows_of<Reader>(strip, row, Rows, 0), stride_of<Reader>(strip),
                                    strip.samples, out);
  }
  if constexpr (Rows > 1) {
    add_rows<Reader, Rows / 2>(strip, row, end, out);
  }
}

template <class Reader> void sum_strip(const Strip& strip, Span rows, float* out) {
  Reader::set_ends(rows_of<Reader>(strip, rows.first, 1, 0),
                   rows_of<Reader>(strip, rows.last, 1, 1), rows, strip.samples, out);
  add_rows<Reader, 8>(strip, rows.first + 1, rows.last, out);
}

// A compiler's vector loop ends with single samples, which cost more than all the rest in a small
// frame. So the remainder is summed as one more whole run, which overlaps those before it.
template <class Reader> void sum_band(Strip strip, Span rows, float* out) {
  constexpr int kRun = 32;
  const int samples = strip.samples;
  const bool ragged =
      !Reader::kWholeVectors && strip.loose == nullptr && samples > kRun && samples % kRun != 0;
  strip.samples = ragged ? samples / kRun * kRun : samples;
  sum_strip<Reader>(strip, rows, out);
  if (ragged) {
    strip.data += (samples - kRun) * Reader::kBytes;
    strip.samples = kRun;
    sum_strip<Reader>(strip, rows, out + samples - kRun);
  }
}

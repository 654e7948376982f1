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

// A run of samples in each row of the image. It is read in whole steps, of which the last overlaps
// the one before. Loose strips, and those shorter than a step, are gathered first.
struct Strip {
  const Pixels& image;
  const std::uint8_t* data;
  int first, samples; // `first` counts pixels along the row
  bool loose;
  std::uint8_t* gathered;
};

// The first sample of the step whose sums are stored from `slot` on.
template <class Reader> int step_at(int slot, int samples) {
  const int last = samples > Reader::kSamples ? samples - Reader::kSamples : 0;
  return slot < last ? slot : last;
}

template <class Reader> bool needs_gathering(const Strip& strip) {
  return strip.loose || strip.samples < Reader::kSamples;
}

// Copies rows, kStripSamples apart.
template <class Reader> void gather(const Strip& strip, const std::uint8_t* from, int rows) {
  const Pixels& image = strip.image;
  const std::ptrdiff_t pixels = strip.samples / image.channels;
  for (std::ptrdiff_t row = 0; row < rows; ++row, from += image.row_stride) {
    std::uint8_t* const to = strip.gathered + row * kStripSamples * Reader::kBytes;
    if (!strip.loose) {
      std::memcpy(to, from, std::size_t(strip.samples) * Reader::kBytes);
      continue;
    }
    const std::ptrdiff_t across = image.column_stride;
    const std::ptrdiff_t pixel = image.channels * Reader::kBytes;
    for (std::ptrdiff_t channel = 0; channel < image.channels; ++channel) {
      const std::uint8_t* const in = from + channel * image.channel_stride;
      for (std::ptrdiff_t x = 0; x < pixels; ++x) {
        std::memcpy(to + channel * Reader::kBytes + x * pixel, in + x * across, Reader::kBytes);
      }
    }
  }
}

// Sets `out` to the weighted sum of at most kMostRows rows, or adds that to it.
template <class Reader> void sum_rows(const Strip& strip, Span span, bool adding, float* out) {
  const int rows = span.last - span.first + 1;
  std::ptrdiff_t stride = strip.image.row_stride;
  const std::uint8_t* data = strip.data + span.first * stride;
  if (needs_gathering<Reader>(strip)) {
    gather<Reader>(strip, data, rows);
    data = strip.gathered;
    stride = kStripSamples * Reader::kBytes;
  }
  const int cut_first = span.first_weight != 1 ? 1 : 0;
  const int cut_last = rows > 1 && span.last_weight != 1 ? 1 : 0;
  const int samples = strip.samples;
  for (int slot = 0; slot < samples; slot += Reader::kSamples, out += Reader::kSamples) {
    const int x = step_at<Reader>(slot, samples);
    const std::uint8_t* const at = data + x * Reader::kBytes;
    F totals[Reader::kVectors];
    Reader::sum(at + cut_first * stride, strip.first + x, stride, rows - cut_first - cut_last,
                totals);
    const auto add_row = [&](std::ptrdiff_t row, float weight) {
      F part[Reader::kVectors];
      Reader::sum(at + row * stride, strip.first + x, stride, 1, part);
      for (int v = 0; v < Reader::kVectors; ++v) {
        totals[v] = fma(part[v], splat(weight), totals[v]);
      }
    };
    if (cut_first != 0) {
      add_row(0, span.first_weight);
    }
    if (cut_last != 0) {
      add_row(rows - 1, span.last_weight);
    }
    for (std::ptrdiff_t v = 0; v < Reader::kVectors; ++v) {
      store(out + v * kLanes, adding ? add(totals[v], load(out + v * kLanes)) : totals[v]);
    }
  }
}

template <class Reader> void sum_band(const Strip& strip, Span span, float* out) {
  const int most = needs_gathering<Reader>(strip) ? kGatheredRows : kMostRows;
  for (int first = span.first; first <= span.last; first += most) {
    const bool ends = span.last - first < most;
    const float alone = first == span.last ? span.last_weight : 1;
    sum_rows<Reader>(strip,
                     {first, ends ? span.last : first + most - 1,
                      first == span.first ? span.first_weight : alone, ends ? span.last_weight : 1},
                     first > span.first, out);
  }
}

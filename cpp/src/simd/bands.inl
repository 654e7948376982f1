// The vertical half of area resampling: the weighted sum of the image rows under one row of cells.

// A run of samples in each row of the image. It is read in whole steps, of which the last overlaps
// the one before. Loose strips, and those shorter than a step, are gathered first.
struct Strip {
  const Pixels& image;
  const std::uint8_t* data;
  int samples;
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
template <class Reader, bool Adding>
inline void sum_rows(const std::uint8_t* data, std::ptrdiff_t stride, int samples, Span span,
                     float* out) {
  const int rows = span.last - span.first + 1;
  const bool whole = span.first_weight == 1 && span.last_weight == 1;
  const std::ptrdiff_t last = (rows - 1) * stride;
  const F first_weight = splat(span.first_weight);
  const F last_weight = splat(span.last_weight);
  for (int slot = 0; slot < samples; slot += Reader::kSamples, out += Reader::kSamples) {
    const std::uint8_t* const at = data + step_at<Reader>(slot, samples) * Reader::kBytes;
    F totals[Reader::kVectors];
    if (whole) {
      Reader::sum(at, stride, rows, totals);
    } else {
      F part[Reader::kVectors];
      Reader::read(at, totals);
      Reader::read(at + last, part);
      prefetch(at, last + kAlongRow);
      for (int v = 0; v < Reader::kVectors; ++v) {
        totals[v] = fma(part[v], last_weight, mul(totals[v], first_weight));
      }
      if (rows > 2) {
        Reader::sum(at + stride, stride, rows - 2, part);
        for (int v = 0; v < Reader::kVectors; ++v) {
          totals[v] = add(totals[v], part[v]);
        }
      }
    }
    for (std::ptrdiff_t v = 0; v < Reader::kVectors; ++v) {
      store(out + v * kLanes, Adding ? add(totals[v], load(out + v * kLanes)) : totals[v]);
    }
  }
}

// For a band that is too high to sum at once, or must be gathered.
template <class Reader> void sum_band_in_parts(const Strip& strip, Span span, float* out) {
  const bool gathering = needs_gathering<Reader>(strip);
  const int most = gathering ? kGatheredRows : kMostRows;
  for (int first = span.first; first <= span.last; first += most) {
    const int last = span.last - first < most ? span.last : first + most - 1;
    const float last_weight = last == span.last ? span.last_weight : 1;
    const float inner_weight = first == last ? last_weight : 1;
    const Span part = {first, last, first == span.first ? span.first_weight : inner_weight,
                       first == last ? 0 : last_weight};
    const std::uint8_t* const data = strip.data + first * strip.image.row_stride;
    if (gathering) {
      gather<Reader>(strip, data, last - first + 1);
    }
    (first == span.first ? sum_rows<Reader, false>
                         : sum_rows<Reader, true>)(gathering ? strip.gathered : data,
                                                   gathering ? kStripSamples * Reader::kBytes
                                                             : strip.image.row_stride,
                                                   strip.samples, part, out);
  }
}

template <class Reader> inline void sum_band(const Strip& strip, Span span, float* out) {
  if (needs_gathering<Reader>(strip) || span.last - span.first >= kMostRows) {
    sum_band_in_parts<Reader>(strip, span, out);
  } else {
    const std::ptrdiff_t stride = strip.image.row_stride;
    sum_rows<Reader, false>(strip.data + span.first * stride, stride, strip.samples, span, out);
  }
}

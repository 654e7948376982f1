// Area resampling. Rows are summed into bands, kLanes bands at a time; the bands are transposed,
// so that summing along them is vector arithmetic too.

#include "bands.inl"

// The image as the reader sees it: `step` samples from one pixel to the next.
struct Source {
  Pixels pixels;
  Window window;
  int step;
  bool loose;
  float scale; // from a cell's sum to its mean
};

// Puts the samples back in their order, too.
template <class Reader> void transpose_bands(const float* bands, int samples, float* columns) {
  for (int slot = 0; slot < samples; slot += Reader::kSamples) {
    float* const out = columns + std::ptrdiff_t{step_at<Reader>(slot, samples)} * kLanes;
    for (std::ptrdiff_t v = 0; v < Reader::kVectors; ++v) {
      F tile[kLanes];
      for (std::ptrdiff_t band = 0; band < kLanes; ++band) {
        tile[band] = load(bands + band * kBandPitch + slot + v * kLanes);
      }
      transpose(tile);
      for (std::ptrdiff_t lane = 0; lane < kLanes; ++lane) {
        store(out + (lane * Reader::kLaneStep + v * Reader::kVectorStep) * kLanes, tile[lane]);
      }
    }
  }
}

// Adds the pixels [begin, end), which `columns` holds `step` samples apart, to the cells that they
// lie under, from `cell` on. Returns the first cell that has pixels still to come.
template <int Channels>
int sum_columns(const Span* spans, int cell, const Grid& grid, int begin, int end, int step,
                const float* columns, float* sums) {
  const std::ptrdiff_t plane = std::ptrdiff_t{grid.pitch} * kLanes;
  const int side = grid.side;
  int unfinished = cell;
  for (; cell < side && spans[cell].first < end; ++cell) {
    const Span span = spans[cell];
    float* const out = sums + std::ptrdiff_t{cell} * kLanes;
    F totals[Channels];
    for (std::ptrdiff_t channel = 0; channel < Channels; ++channel) {
      totals[channel] = span.first < begin ? load(out + channel * plane) : splat(0);
    }
    const auto add_pixel = [&](std::ptrdiff_t x, float weight) {
      for (std::ptrdiff_t channel = 0; channel < Channels; ++channel) {
        const F pixel = load(columns + ((x - begin) * step + channel) * kLanes);
        totals[channel] = fma(pixel, splat(weight), totals[channel]);
      }
    };
    const int to = span.last < end ? span.last : end;
    for (int x = span.first < begin ? begin : span.first + 1; x < to; ++x) {
      add_pixel(x, 1);
    }
    if (span.first >= begin) {
      add_pixel(span.first, span.first_weight);
    }
    if (span.last < end) {
      add_pixel(span.last, span.last_weight);
      unfinished = cell + 1;
    }
    for (std::ptrdiff_t channel = 0; channel < Channels; ++channel) {
      store(out + channel * plane, totals[channel]);
    }
  }
  return unfinished;
}

// Mixes the channels' sums into planes, and writes kLanes rows of each from `row` on.
void write_planes(const Source& source, const Grid& grid, const float* sums, int row) {
  const std::ptrdiff_t pitch = grid.pitch;
  const float red = source.pixels.blue_first ? -0.5F : 0.5F;
  const float mixes[3][3] = {{0.25F, 0.5F, 0.25F}, {red, 0, -red}, {-0.25F, 0.5F, -0.25F}};
  // A grey image is one whose three channels are the same.
  const std::ptrdiff_t next = source.pixels.channels == 1 ? 0 : pitch * kLanes;
  for (int plane = 0; plane < grid.planes; ++plane) {
    const float* mix = mixes[plane];
    for (std::ptrdiff_t x = 0; x < grid.side; x += kLanes) {
      F tile[kLanes];
      for (int i = 0; i < kLanes; ++i) {
        const float* in = sums + (x + i) * kLanes;
        const F outer = add(mul(load(in), splat(mix[0])), mul(load(in + 2 * next), splat(mix[2])));
        tile[i] = mul(fma(load(in + next), splat(mix[1]), outer), splat(source.scale));
      }
      transpose(tile);
      for (int i = 0; i < kLanes; ++i) {
        store(grid.cells + (plane * pitch + row + i) * pitch + x, tile[i]);
      }
    }
  }
}

template <class Reader>
void resample_with(const Source& source, const Grid& grid, const ResampleScratch& scratch) {
  const Pixels& pixels = source.pixels;
  const Window& window = source.window;
  const double width = (window.right - window.left) / grid.side;
  const double height = (window.bottom - window.top) / grid.side;
  Span spans[kMaxSide];
  for (int cell = 0; cell < grid.side; ++cell) {
    spans[cell] = span_of(window.left, width, cell, pixels.width);
  }
  const int left = span_of(window.left, width, 0, pixels.width).first;
  const int right = span_of(window.left, width, grid.side - 1, pixels.width).last + 1;
  const auto strip_of = [&](int begin, int end) {
    // The last pixel's padding may lie outside the caller's buffer.
    return Strip{pixels,       pixels.data + begin * pixels.column_stride,
                 begin,        (end - begin - 1) * source.step + pixels.channels,
                 source.loose, scratch.rows};
  };

  // A grey image with one pixel to a cell needs no sums along its rows.
  if (Reader::kLaneStep == 1 && source.step == 1 && grid.planes == 1 && width == 1 &&
      right - left == grid.side && grid.side % Reader::kSamples == 0) {
    for (int row = 0; row < grid.side; ++row) {
      float* const out = grid.cells + std::ptrdiff_t{row} * grid.pitch;
      sum_band<Reader>(strip_of(left, right), span_of(window.top, height, row, pixels.height), out);
      for (int x = 0; x < grid.side; x += kLanes) {
        store(out + x, mul(load(out + x), splat(source.scale)));
      }
    }
    return;
  }

  const int reach = kStripSamples / source.step;
  for (int row = 0; row < grid.side; row += kLanes) {
    for (int begin = left, cell = 0; begin < right; begin += reach) {
      const int end = right - begin < reach ? right : begin + reach;
      const Strip strip = strip_of(begin, end);
      for (int band = 0; band < kLanes && row + band < grid.side; ++band) {
        sum_band<Reader>(strip, span_of(window.top, height, row + band, pixels.height),
                         scratch.bands + std::ptrdiff_t{band} * kBandPitch);
      }
      transpose_bands<Reader>(scratch.bands, strip.samples, scratch.columns);
      cell = (pixels.channels == 1 ? sum_columns<1> : sum_columns<3>)(spans, cell, grid, begin, end,
                                                                      source.step, scratch.columns,
                                                                      scratch.sums);
    }
    write_planes(source, grid, scratch.sums, row);
  }
}

template <class Reader>
void resample_samples(Source source, const Grid& grid, const ResampleScratch& scratch) {
  Pixels& pixels = source.pixels;
  if (pixels.channels == 3 && pixels.channel_stride < 0) {
    pixels.data += 2 * pixels.channel_stride;
    pixels.channel_stride = -pixels.channel_stride;
    pixels.blue_first = !pixels.blue_first;
  }
  const std::ptrdiff_t step = pixels.column_stride / Reader::kBytes;
  source.loose = step * Reader::kBytes != pixels.column_stride || step < pixels.channels ||
                 step > 4 || (pixels.channels == 3 && pixels.channel_stride != Reader::kBytes);
  source.step = source.loose ? pixels.channels : static_cast<int>(step);
  resample_with<Reader>(source, grid, scratch);
}

// The image as a grey one whose pixels are quads.
template <int Pixel>
void resample_quads(Source source, const Grid& grid, const ResampleScratch& scratch) {
  source.pixels.width = source.pixels.width / 4 * Pixel;
  source.pixels.column_stride = 4;
  source.pixels.channels = 1;
  source.window.right = source.pixels.width;
  source.scale /= Quads<Pixel>::kWeight;
  resample_with<Quads<Pixel>>(source, grid, scratch);
}

void resample(const Pixels& pixels, const Window& window, const Grid& grid,
              const ResampleScratch& scratch) {
  const double width = window.right - window.left;
  const double height = window.bottom - window.top;
  const bool packed = pixels.column_stride == pixels.samples &&
                      (pixels.channels == 1 || pixels.channel_stride == 1);
  const bool quads = pixels.sample == Sample::u8 && packed && grid.planes == 1 &&
                     width == pixels.width && pixels.width % (4 * grid.side) == 0;
  const Source source = {pixels, window, 1, false,
                         static_cast<float>(grid.side / width * grid.side / height)};
  switch (quads ? pixels.samples : 0) {
  case 1:
    return resample_quads<1>(source, grid, scratch);
  case 3:
    return resample_quads<3>(source, grid, scratch);
  case 4:
    return resample_quads<4>(source, grid, scratch);
  default:
    break;
  }
  switch (pixels.sample) {
  case Sample::u8:
    resample_samples<Integers<1>>(source, grid, scratch);
    break;
  case Sample::u16:
    resample_samples<Integers<2>>(source, grid, scratch);
    break;
  case Sample::f32:
    resample_samples<Reals<float>>(source, grid, scratch);
    break;
  case Sample::f64:
    resample_samples<Reals<double>>(source, grid, scratch);
    break;
  }
}

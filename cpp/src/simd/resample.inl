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

void transpose_bands(const float* bands, int samples, float* columns) {
  for (std::ptrdiff_t x = 0; x < samples; x += kLanes) {
    F tile[kLanes];
    for (std::ptrdiff_t band = 0; band < kLanes; ++band) {
      tile[band] = load(bands + band * kBandPitch + x);
    }
    transpose(tile);
    for (std::ptrdiff_t i = 0; i < kLanes; ++i) {
      store(columns + (x + i) * kLanes, tile[i]);
    }
  }
}

// Adds the pixels [begin, end), which `columns` holds, to the cells that they lie under.
void sum_columns(const Source& source, const Grid& grid, int begin, int end, const float* columns,
                 float* sums) {
  const double length = (source.window.right - source.window.left) / grid.side;
  const std::ptrdiff_t step = std::ptrdiff_t{source.step} * kLanes;
  for (int cell = 0; cell < grid.side; ++cell) {
    const Span span = span_of(source.window.left, length, cell, source.pixels.width);
    const int from = span.first >= begin ? span.first + 1 : begin;
    const int to = span.last < end ? span.last : end;
    for (std::ptrdiff_t channel = 0; channel < source.pixels.channels; ++channel) {
      const auto pixel = [&](int x) {
        return load(columns + (x - begin) * step + channel * kLanes);
      };
      float* const out = sums + (channel * grid.pitch + cell) * kLanes;
      F total = load(out);
      if (span.first >= begin && span.first < end) {
        total = fma(pixel(span.first), splat(span.first_weight), total);
      }
      if (span.last >= begin && span.last < end) {
        total = fma(pixel(span.last), splat(span.last_weight), total);
      }
      for (int x = from; x < to; ++x) {
        total = add(total, pixel(x));
      }
      store(out, total);
    }
  }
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
  const int left = span_of(window.left, width, 0, pixels.width).first;
  const int right = span_of(window.left, width, grid.side - 1, pixels.width).last + 1;
  // Whole vectors, and whole pixels even where three quads hold four.
  const int reach = kStripSamples / source.step / (3 * kMaxLanes) * (3 * kMaxLanes);

  // A grey image with one pixel to a cell needs no sums along its rows.
  if (source.step == 1 && grid.planes == 1 && width == 1 && right - left == grid.side) {
    const Strip strip = {pixels.data + left * pixels.column_stride, pixels.row_stride, grid.side,
                         source.loose ? &pixels : nullptr, scratch.rows};
    for (int row = 0; row < grid.side; ++row) {
      float* const out = grid.cells + std::ptrdiff_t{row} * grid.pitch;
      sum_band<Reader>(strip, span_of(window.top, height, row, pixels.height), out);
      for (int x = 0; x < grid.side; x += kLanes) {
        store(out + x, mul(load(out + x), splat(source.scale)));
      }
    }
    return;
  }

  for (int row = 0; row < grid.side; row += kLanes) {
    std::memset(scratch.sums, 0,
                sizeof(float) * kLanes * std::size_t(pixels.channels * grid.pitch));
    for (int begin = left; begin < right; begin += reach) {
      const int end = right - begin < reach ? right : begin + reach;
      // The last pixel's padding may lie outside the caller's buffer.
      const Strip strip = {pixels.data + begin * pixels.column_stride, pixels.row_stride,
                           (end - begin - 1) * source.step + pixels.channels,
                           source.loose ? &pixels : nullptr, scratch.rows};
      for (int band = 0; band < kLanes && row + band < grid.side; ++band) {
        sum_band<Reader>(strip, span_of(window.top, height, row + band, pixels.height),
                         scratch.bands + std::ptrdiff_t{band} * kBandPitch);
      }
      transpose_bands(scratch.bands, strip.samples, scratch.columns);
      sum_columns(source, grid, begin, end, scratch.columns, scratch.sums);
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
                     width == pixels.width && grid.side % kLanes == 0 &&
                     pixels.width % (4 * grid.side) == 0;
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
    resample_samples<Samples<std::uint8_t, std::uint16_t>>(source, grid, scratch);
    break;
  case Sample::u16:
    resample_samples<Samples<std::uint16_t, std::int32_t>>(source, grid, scratch);
    break;
  case Sample::f32:
    resample_samples<Samples<float, float>>(source, grid, scratch);
    break;
  case Sample::f64:
    resample_samples<Samples<double, double>>(source, grid, scratch);
    break;
  }
}

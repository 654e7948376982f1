// Area resampling. Rows are summed into bands, kLanes bands at a time; the bands are transposed,
// so that summing along them is vector arithmetic too.

#include "bands.inl"

// The image as the reader sees it: `step` samples from one pixel to the next.
struct Source {
  Pixels pixels;
  Axis across, down;
  int step;
  bool loose, transposed;
  float scale; // from a cell's sum to its mean
};

// Puts the samples back in their order, too.
template <class Reader> void transpose_bands(const float* bands, int samples, float* columns) {
  for (int slot = 0; slot < samples; slot += Reader::kSamples) {
    float* const out = columns + std::ptrdiff_t{step_at<Reader>(slot, samples)} * kLanes;
    for (int v = 0; v < Reader::kVectors; ++v) {
      F tile[kLanes];
      for (std::ptrdiff_t band = 0; band < kLanes; ++band) {
        tile[band] = load(bands + band * kBandPitch + slot + v * kLanes);
      }
      transpose(tile);
      for (std::ptrdiff_t lane = 0; lane < kLanes; ++lane) {
        store(out + (lane * Reader::kLaneStep + Reader::first_of(v)) * kLanes, tile[lane]);
      }
    }
  }
}

constexpr std::ptrdiff_t kChannelSums = std::ptrdiff_t{kTileCells} * kLanes;

// Adds the pixels [begin, end), which `columns` holds `step` samples apart, to the cells that they
// lie under, from `cell` on. Returns the first cell that has pixels still to come.
template <int Channels>
int sum_columns(const Span* spans, int cell, int cells, int begin, int end, int step,
                const float* columns, float* sums) {
  const std::ptrdiff_t pitch = std::ptrdiff_t{step} * kLanes;
  const auto column = [&](int x) { return columns + (x - begin) * pitch; };
  int unfinished = cells;
  for (; cell < cells && spans[cell].first < end; ++cell) {
    const Span& span = spans[cell];
    float* const out = sums + std::ptrdiff_t{cell} * kLanes;
    const bool starts = span.first >= begin;
    const bool ends = span.last < end;
    const float* at = starts ? column(span.first) + pitch : columns;
    const float* const last = column(ends ? span.last : end);
    F totals[Channels];
    for (std::ptrdiff_t c = 0; c < Channels; ++c) {
      totals[c] = starts ? mul(load(at - pitch + c * kLanes), splat(span.first_weight))
                         : load(out + c * kChannelSums);
    }
    for (; at < last; at += pitch) {
      for (std::ptrdiff_t c = 0; c < Channels; ++c) {
        totals[c] = add(totals[c], load(at + c * kLanes));
      }
    }
    for (std::ptrdiff_t c = 0; c < Channels; ++c) {
      store(out + c * kChannelSums,
            ends ? fma(load(last + c * kLanes), splat(span.last_weight), totals[c]) : totals[c]);
    }
    if (!ends && cell < unfinished) {
      unfinished = cell;
    }
  }
  return cell < unfinished ? cell : unfinished;
}

// The cells whose sums are held at once: up to kTileCells along the image's rows, and kLanes bands.
struct Tile {
  std::ptrdiff_t cell, cells, band, bands;
};

// Mixes the channels' sums into planes.
template <int Channels>
void write_planes(const Source& source, const Grid& grid, const float* sums, Tile tile) {
  const float red = source.pixels.blue_first ? -0.5F : 0.5F;
  const float mixes[3][3] = {{0.25F, 0.5F, 0.25F}, {red, 0, -red}, {-0.25F, 0.5F, -0.25F}};
  const std::ptrdiff_t pitch = grid.pitch;
  for (int plane = 0; plane < grid.planes; ++plane) {
    const F mix[3] = {splat(mixes[plane][0]), splat(mixes[plane][1]), splat(mixes[plane][2])};
    // A grey image has no chroma.
    const F scale = splat(Channels == 1 && plane > 0 ? 0 : source.scale);
    const auto mean = [&](std::ptrdiff_t cell) {
      const float* in = sums + cell * kLanes;
      if constexpr (Channels == 1) {
        return mul(load(in), scale);
      } else {
        const F outer = add(mul(load(in), mix[0]), mul(load(in + 2 * kChannelSums), mix[2]));
        return mul(fma(load(in + kChannelSums), mix[1], outer), scale);
      }
    };
    float* const out = grid.cells + plane * grid.plane_pitch;
    if (source.transposed) {
      for (std::ptrdiff_t x = 0; x < tile.cells; ++x) {
        store(out + (tile.cell + x) * pitch + tile.band, mean(x));
      }
      continue;
    }
    for (std::ptrdiff_t x = 0; x < tile.cells; x += kLanes) {
      F square[kLanes];
      for (int i = 0; i < kLanes; ++i) {
        square[i] = mean(x + i);
      }
      transpose(square);
      for (int i = 0; i < kLanes; ++i) {
        if (i < tile.bands) {
          store(out + (tile.band + i) * pitch + tile.cell + x, square[i]);
        }
      }
    }
  }
}

// The pixels [begin, end) of each row. The last one's padding may lie outside the caller's buffer.
Strip strip_of(const Source& source, int begin, int end, const ResampleScratch& scratch) {
  const Pixels& pixels = source.pixels;
  return {pixels, pixels.data + begin * pixels.column_stride,
          (end - begin - 1) * source.step + pixels.channels, source.loose, scratch.rows};
}

// Fills the cells from `first` on along the image's rows, as many as a tile has, in every band.
template <class Reader, int Channels>
void resample_tiles(const Source& source, int first, const Grid& grid,
                    const ResampleScratch& scratch) {
  const int cells =
      source.across.cells - first < kTileCells ? source.across.cells - first : kTileCells;
  Span spans[kTileCells];
  for (int cell = 0; cell < cells; ++cell) {
    spans[cell] = span_of(source.across, first + cell);
  }
  const int left = span_of(source.across, first).first;
  const int right = span_of(source.across, first + cells - 1).last + 1;
  const int reach = kStripSamples / source.step;
  for (int row = 0; row < source.down.cells; row += kLanes) {
    const int bands = source.down.cells - row < kLanes ? source.down.cells - row : kLanes;
    Span downs[kLanes];
    for (int band = 0; band < kLanes; ++band) {
      downs[band] = span_of(source.down, row + band);
    }
    for (int begin = left, cell = 0; begin < right; begin += reach) {
      const int end = right - begin < reach ? right : begin + reach;
      const Strip strip = strip_of(source, begin, end, scratch);
      for (int band = 0; band < bands; ++band) {
        sum_band<Reader>(strip, downs[band], scratch.bands + std::ptrdiff_t{band} * kBandPitch);
      }
      transpose_bands<Reader>(scratch.bands, strip.samples, scratch.columns);
      cell = sum_columns<Channels>(spans, cell, cells, begin, end, source.step, scratch.columns,
                                   scratch.sums);
    }
    write_planes<Channels>(source, grid, scratch.sums, {first, cells, row, bands});
  }
}

// A grey image with one pixel to a cell needs no sums along its rows. False for any other.
template <class Reader>
bool resample_down_only(const Source& source, const Grid& grid, const ResampleScratch& scratch) {
  const Axis& across = source.across;
  if (Reader::kLaneStep != 1 || source.step != 1 || grid.planes != 1 || source.transposed ||
      across.start != 0 || across.length != 1 || across.pixels != grid.width ||
      grid.width % Reader::kSamples != 0 || grid.width > kStripSamples) {
    return false;
  }
  for (int row = 0; row < grid.height; ++row) {
    float* const out = grid.cells + row * grid.pitch;
    sum_band<Reader>(strip_of(source, 0, grid.width, scratch), span_of(source.down, row), out);
    for (int x = 0; x < grid.width; x += kLanes) {
      store(out + x, mul(load(out + x), splat(source.scale)));
    }
  }
  return true;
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
  if (resample_down_only<Reader>(source, grid, scratch)) {
    return;
  }
  for (int first = 0; first < source.across.cells; first += kTileCells) {
    (pixels.channels == 1 ? resample_tiles<Reader, 1> : resample_tiles<Reader, 3>)(source, first,
                                                                                   grid, scratch);
  }
}

void resample(const Pixels& pixels, const Window& window, const Grid& grid, bool transposed,
              const ResampleScratch& scratch) {
  const int columns = transposed ? grid.height : grid.width;
  const int rows = transposed ? grid.width : grid.height;
  const Axis across = {window.left, (window.right - window.left) / columns, columns, pixels.width};
  const Axis down = {window.top, (window.bottom - window.top) / rows, rows, pixels.height};
  const Source source = {pixels,
                         across,
                         down,
                         1,
                         false,
                         transposed,
                         static_cast<float>(1 / (across.length * down.length))};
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

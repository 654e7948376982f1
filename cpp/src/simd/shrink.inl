// From a camera's frame to the halved cells, by a plan; image/shrink.hpp has the idea.

#include "words.inl"

constexpr std::ptrdiff_t kVectorBytes = std::ptrdiff_t{4} * kLanes;
constexpr int kLineVectors = kMaxLanes / kLanes;
template <class Words>
constexpr std::ptrdiff_t kVectorWords = std::ptrdiff_t{Words::kParts} * kLanes;

// Sums `Vectors` vectors of each row down one band. The last starts `last` bytes after the first.
template <class Words, int Vectors>
inline void sum_block(const std::uint8_t* data, const std::uint8_t* mix, std::ptrdiff_t last,
                      const std::ptrdiff_t* rows, const Band& band, I gain, float* out) {
  const auto each_vector = [&](int row, auto take) {
    const std::uint8_t* const at = data + rows[row];
    for (std::ptrdiff_t line = 0; line < Vectors * kVectorBytes; line += kCacheLine) {
      prefetch(data, rows[row + kRowsAhead] + line);
    }
    EIGENPOSE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const std::ptrdiff_t offset = v + 1 < Vectors ? v * kVectorBytes : last;
      take(v, Words::samples(at + offset, mix + offset));
    }
  };
  typename Words::Sums sums[Vectors];
  EIGENPOSE_UNROLL
  for (int v = 0; v < Vectors; ++v) {
    sums[v].clear();
  }
  for (int row = band.begin; row < band.end; ++row) {
    each_vector(row, [&](int v, I samples) { sums[v].take(samples); });
  }
  typename Words::Word words[Vectors][Words::kParts];
  EIGENPOSE_UNROLL
  for (int v = 0; v < Vectors; ++v) {
    Words::from_whole_rows(sums[v], gain, words[v]);
  }
  const auto add_cut_row = [&](int row, const RowWeight& given) {
    if (given.fixed != 0) {
      const auto weight = Words::weight(given);
      each_vector(row, [&](int v, I samples) { Words::add_row(samples, weight, words[v]); });
    }
  };
  add_cut_row(band.begin - 1, band.above);
  add_cut_row(band.end, band.below);
  EIGENPOSE_UNROLL
  for (int i = 0; i < Vectors * Words::kParts; ++i) {
    store(out + i * kLanes, Words::bits(words[i / Words::kParts][i % Words::kParts]));
  }
}

// Every band of a strip: `blocks` blocks of four vectors, and one of `Rest`, which ends at `bytes`.
template <class Words, int Rest>
EIGENPOSE_FLATTEN void sum_strip(const std::uint8_t* data, const std::uint8_t* mix,
                                 std::ptrdiff_t blocks, std::ptrdiff_t bytes,
                                 const ShrinkPlan& plan, float* bands) {
  const I gain = splat_word(plan.gain);
  const std::ptrdiff_t* const rows = plan.rows;
  const std::ptrdiff_t rest = blocks * 4 * kVectorBytes;
  const Band* const end = plan.bands + std::ptrdiff_t{2} * plan.resolution;
  for (const Band* band = plan.bands; band < end; ++band, bands += kBandWords) {
    float* out = bands;
    for (std::ptrdiff_t at = 0; at < rest; at += 4 * kVectorBytes, out += 4 * kVectorWords<Words>) {
      sum_block<Words, 4>(data + at, mix + at, 3 * kVectorBytes, rows, *band, gain, out);
    }
    sum_block<Words, Rest>(data + rest, mix + rest, bytes - rest - kVectorBytes, rows, *band, gain,
                           out);
  }
}

// Halves the bands into kMaxLanes lines from `first` on, and writes each word's lines side by side.
// `bands` starts with the copy above the first.
template <class Words>
void turn_lines(const float* bands, std::ptrdiff_t words, int resolution, int first,
                float* columns) {
  for (int part = 0; part < kLineVectors && first + part * kLanes < resolution; ++part) {
    const float* const above = bands + 2 * (first + part * kLanes) * kBandWords;
    for (std::ptrdiff_t word = 0; word < words; word += kLanes) {
      F tile[kLanes];
      for (int i = 0; i < kLanes; ++i) {
        const auto at = [&](int row) {
          return Words::read(above + (2 * i + row) * kBandWords + word);
        };
        tile[i] = Words::bits(Words::halved(at(0), at(1), at(2), at(3)));
      }
      transpose(tile);
      // Even and odd samples take turns again.
      const std::ptrdiff_t odd = word / kLanes % Words::kParts;
      float* const out = columns + (word - odd * (kLanes - 1)) * kMaxLanes + part * kLanes;
      for (std::ptrdiff_t lane = 0; lane < kLanes; ++lane) {
        store(out + Words::kParts * lane * kMaxLanes, tile[lane]);
      }
    }
  }
}

// Adds the words [begin, end), which `columns` holds, to each column of cells that they lie under.
template <class Words>
void sum_taps(const ShrinkPlan& plan, int begin, int end, const float* columns, float* sums) {
  const Taps* const last = plan.taps + std::ptrdiff_t{plan.planes} * plan.resolution;
  for (const Taps* taps = plan.taps; taps < last; ++taps, sums += kMaxLanes) {
    const std::ptrdiff_t from = taps->begin > begin ? taps->begin : begin;
    const std::ptrdiff_t to = taps->end < end ? taps->end : end;
    const std::int32_t* weight = taps->weights + (from < to ? from - taps->begin : 0);
    // Taps come in twos, whose separate sums hide the latency of adding.
    typename Words::Word totals[2][kLineVectors] = {};
    for (std::ptrdiff_t word = from - begin; word < to - begin; word += 2, weight += 2) {
      for (int i = 0; i < 2; ++i) {
        const I tap = splat_word(weight[i]);
        for (int v = 0; v < kLineVectors; ++v) {
          totals[i][v] = Words::add_tap(Words::read(columns + (word + i) * kMaxLanes + v * kLanes),
                                        tap, totals[i][v]);
        }
      }
    }
    for (int v = 0; v < kLineVectors; ++v) {
      const F before = begin == 0 ? splat(0) : load(sums + v * kLanes);
      store(sums + v * kLanes,
            fma(Words::value(add(totals[0][v], totals[1][v])), splat(plan.scale), before));
    }
  }
}

// A row's last tile spills into the next row, so it goes first.
void write_cells(const ShrinkPlan& plan, const float* sums, float* cells) {
  const std::ptrdiff_t side = plan.resolution;
  for (std::ptrdiff_t plane = 0; plane < plan.planes; ++plane) {
    for (std::ptrdiff_t y = 0; y < side; y += kLanes) {
      const float* const in =
          sums + (y / kMaxLanes * plan.planes + plane) * side * kMaxLanes + y % kMaxLanes;
      for (std::ptrdiff_t x = (side - 1) / kLanes * kLanes; x >= 0; x -= kLanes) {
        F tile[kLanes];
        for (int i = 0; i < kLanes; ++i) {
          tile[i] = load(in + (x + i) * kMaxLanes);
        }
        transpose(tile);
        for (int i = 0; i < kLanes; ++i) {
          if (y + i < side) {
            store(cells + (plane * side + y + i) * side + x, tile[i]);
          }
        }
      }
    }
  }
}

template <class Words>
void shrink_words(const std::uint8_t* data, const ShrinkPlan& plan, const ShrinkScratch& scratch,
                  float* cells) {
  constexpr decltype(&sum_strip<Words, 1>) kByRest[] = {sum_strip<Words, 1>, sum_strip<Words, 2>,
                                                        sum_strip<Words, 3>, sum_strip<Words, 4>};
  float* const bands = scratch.bands + kBandWords;
  for (int at = 0; at < plan.bytes; at += kStripBytes) {
    const int bytes = plan.bytes - at < kStripBytes ? plan.bytes - at : kStripBytes;
    const std::ptrdiff_t last = (bytes - 1) / kVectorBytes;
    const auto words = static_cast<int>((last + 1) * kVectorWords<Words>);
    const int begin = at / 4 * Words::kParts;
    kByRest[last % 4](data + at, plan.mix + at, last / 4, bytes, plan, bands);
    // The halving repeats the outer bands.
    float* const bottom = bands + (2 * plan.resolution - 1) * kBandWords;
    for (int word = 0; word < words; word += kLanes) {
      store(bands - kBandWords + word, load(bands + word));
      store(bottom + kBandWords + word, load(bottom + word));
    }
    for (int line = 0; line < plan.resolution; line += kMaxLanes) {
      turn_lines<Words>(scratch.bands, words, plan.resolution, line, scratch.columns);
      sum_taps<Words>(plan, begin, begin + words, scratch.columns,
                      scratch.sums + std::ptrdiff_t{line} * plan.planes * plan.resolution);
    }
  }
  write_cells(plan, scratch.sums, cells);
}

void shrink(const std::uint8_t* data, const ShrinkPlan& plan, const ShrinkScratch& scratch,
            float* cells) {
  const auto bytes = plan.quads ? shrink_words<ByteQuads> : shrink_words<SplitBytes>;
  const auto deep = plan.quads ? shrink_words<DeepQuads> : shrink_words<SplitDeep>;
  (plan.sample == Sample::u8 ? bytes : deep)(data, plan, scratch, cells);
}

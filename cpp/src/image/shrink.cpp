#include "image/shrink.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "image/resample.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kMostRowBytes = 16384; // 4096 pixels of RGBA; the weights take four times this

// Rows that are read in each band, if it has so many; it is always under twice as many. A line that
// is 1/8 of a band thick is then never missed, and the noise is far below 8 bits' own rounding.
constexpr int kEnoughRows = 16;

// What a column's weights add up to. Times 15 bits it fits int32, half of it fits int16, and cells
// of 2, 3, 4, 6 or 8 pixels divide it exactly.
constexpr int kTapTotal = 3U << 14U;

// In quarters, for each plane: the shares of red, green and blue.
constexpr std::array<std::array<int, 3>, 3> kMixes = {{{1, 2, 1}, {2, 0, -2}, {-1, 2, -1}}};

auto layout_of(const Pixels& p) {
  return std::tie(p.width, p.height, p.channels, p.row_stride, p.column_stride, p.channel_stride,
                  p.sample, p.blue_first);
}

int bytes_of(Sample sample) { return sample == Sample::u8 ? 1 : 2; }

std::int32_t in_both_halves(double value) {
  return static_cast<std::int32_t>(static_cast<std::uint32_t>(std::lround(value)) * 0x10001U);
}

// Any regular choice of rows would turn stripes of some pitch into bands. This is MurmurHash3's
// mix.
std::uint32_t scrambled(std::uint32_t bits) {
  bits = (bits ^ bits >> 16U) * 0x85EBCA6BU;
  bits = (bits ^ bits >> 13U) * 0xC2B2AE35U;
  return bits ^ bits >> 16U;
}

// The share of the filter [1 3 3 1] / 8 that lies before `place`, in cells from its start.
double share_before(double place) {
  return (std::clamp(place, 0.0, 4.0) + 2 * std::clamp(place - 1, 0.0, 2.0)) / 8;
}

} // namespace

Shrinker::Shrinker(const Kernels& kernels, int resolution, int planes, const Window& region)
    : kernels_(&kernels), region_(region),
      rows_(Index{4} * resolution * kEnoughRows + 2 + kRowsAhead), mix_(kMostRowBytes),
      bands_(Index{2} * resolution), taps_(Index{planes} * resolution),
      weights_(Index{planes} * (kMostRowBytes + resolution * 4 * kMaxLanes)),
      band_sums_(kBandWords * (2 + 2 * round_up(resolution, kMaxLanes))),
      columns_(Index{kMaxLanes} * kStripBytes / 2),
      sums_((Index{planes} * round_up(resolution, kMaxLanes) + kMaxLanes) *
            round_up(resolution, kMaxLanes)) {
  plan_ = {Sample::u8, false,        resolution,    planes,       0,          0,
           0,          rows_.data(), bands_.data(), taps_.data(), mix_.data()};
}

EIGENPOSE_HOT bool Shrinker::shrink(const Pixels& pixels, float* cells) {
  if (layout_of(pixels) != layout_of(planned_)) {
    planned_ = pixels;
    suits_ = plan(pixels);
  }
  if (suits_) {
    kernels_->shrink(pixels.data + left_, plan_, {band_sums_.data(), columns_.data(), sums_.data()},
                     cells);
  }
  return suits_;
}

bool Shrinker::plan(const Pixels& pixels) {
  const int size = bytes_of(pixels.sample);
  const Index step = pixels.column_stride / size;
  if (pixels.sample > Sample::u16 || step * size != pixels.column_stride ||
      step < pixels.channels || step > 4 ||
      (pixels.channels == 3 && pixels.channel_stride != size)) {
    return false;
  }
  const int side = 2 * plan_.resolution;
  const Window window = window_of(region_, pixels);
  const Axis across = {window.left, (window.right - window.left) / side, side, pixels.width};
  const Axis down = {window.top, (window.bottom - window.top) / side, side, pixels.height};
  const int left = span_of(across, 0).first;
  // The last pixel's padding may lie outside the caller's buffer.
  const Index bytes = ((span_of(across, side - 1).last - left) * step + pixels.channels) * size;
  if (across.length < 1 || down.length < 1 || bytes < Index{4} * kernels_->lanes ||
      bytes > kMostRowBytes) {
    return false;
  }
  left_ = left * pixels.column_stride;
  plan_.sample = pixels.sample;
  plan_.bytes = static_cast<int>(bytes);
  plan_.quads = plan_.planes == 1 && across.start == left && std::fmod(across.length, 1) == 0 &&
                std::fmod(across.length * static_cast<double>(pixels.column_stride), 4) == 0 &&
                (size == 1 ? step != 3 || pixels.channels == 3 : step == 1);
  plan_rows(pixels, down);
  if (plan_.quads) {
    plan_quads(pixels, across);
  } else {
    plan_taps(pixels, across, left);
  }
  return true;
}

// The taps are those of a grey image whose pixels are quads.
void Shrinker::plan_quads(const Pixels& pixels, const Axis& across) {
  const auto pixel = static_cast<int>(pixels.column_stride);
  for (int byte = 0, channel = 0; byte < plan_.bytes;
       ++byte, channel = channel + 1 < pixel ? channel + 1 : 0) {
    mix_[byte] = static_cast<std::uint8_t>(channel < pixels.channels ? kMixes[0][channel] : 0);
  }
  Pixels quads = pixels;
  quads.channels = 1;
  quads.column_stride = 4;
  plan_taps(quads, {0, across.length * pixel / 4, across.cells, (plan_.bytes + 3) / 4}, 0);
  // A quad's weight is the sum of its mix, and its taps add up to half as much as usual.
  const float weight = (pixels.channels == 3 ? 16.0F : 4.0F) / static_cast<float>(pixel);
  plan_.scale *= 2 / weight;
  rounding_ *= 2 / weight;
}

// One row stands for each group of `skip`.
void Shrinker::plan_rows(const Pixels& pixels, Axis down) {
  const int skip = std::max(static_cast<int>(down.length / kEnoughRows), 1);
  const int top = span_of(down, 0).first;
  const int height = span_of(down, down.cells - 1).last + 1 - top;
  down = {(down.start - top) / skip, down.length / skip, down.cells, (height + skip - 1) / skip};
  for (int group = 0; group < down.pixels + kRowsAhead; ++group) {
    const int row = group * skip + (skip > 1 ? static_cast<int>(scrambled(group) % skip) : 0);
    rows_[group] = (top + std::min(row, height - 1)) * pixels.row_stride;
  }

  // A pair of a quad's bytes weighs up to 3, and so leaves 6 bits to spare, where a byte leaves 8.
  const int gain =
      plan_.quads ? static_cast<int>(128 / (3 * down.length)) : static_cast<int>(128 / down.length);
  const double fixed_row = (plan_.quads ? 1024.0 : 256.0) * gain;
  const auto weight_of = [&](float share) {
    return RowWeight{share, in_both_halves(fixed_row * share)};
  };
  for (int cell = 0; cell < down.cells; ++cell) {
    const Span span = span_of(down, cell);
    const bool cut_above = span.first_weight < 1;
    const bool cut_below = span.last > span.first && span.last_weight < 1;
    bands_[cell] = {span.first + (cut_above ? 1 : 0), span.last + (cut_below ? 0 : 1),
                    weight_of(cut_above ? span.first_weight : 0),
                    weight_of(cut_below ? span.last_weight : 0)};
  }
  const bool fixed = pixels.sample == Sample::u8;
  const double unit = 1 / (down.length * (fixed ? gain : 1));
  plan_.gain = in_both_halves(gain);
  plan_.scale = static_cast<float>(unit / kTapTotal);
  rounding_ = static_cast<float>(fixed ? 2 * unit : unit / 512);
}

void Shrinker::plan_taps(const Pixels& pixels, const Axis& across, int left) {
  const int size = bytes_of(pixels.sample);
  const int vector = 4 * kernels_->lanes;
  const int whole_vectors = plan_.bytes / vector * vector;
  // Where a byte of a row lies among the vectors that are read.
  const auto place_of = [&](int x, int channel) {
    const int byte = (x - left) * static_cast<int>(pixels.column_stride) + channel * size;
    return byte < whole_vectors ? byte : byte + whole_vectors + vector - plan_.bytes;
  };
  const auto word_at = [&](int place) {
    return plan_.quads ? place / 4 : place / 4 * 2 + place / size % 2;
  };
  const int total = kTapTotal / (plan_.quads ? 2 : pixels.channels == 3 ? 4 : 1);
  const double cells_a_pixel = 1 / across.length;
  std::int32_t* weights = weights_.data();
  for (int i = 0; i < plan_.planes * plan_.resolution; ++i) {
    const int cell = 2 * (i % plan_.resolution) - 1;
    const int first = span_of(across, std::max(cell, 0)).first;
    const int last = span_of(across, std::min(cell + 3, across.cells - 1)).last;
    const int begin = word_at(place_of(first, 0)) / 2 * 2;
    const int end = word_at(place_of(last, pixels.channels - 1)) / 2 * 2 + 2;
    taps_[i] = {begin, end, weights};
    std::fill_n(weights, end - begin, 0);

    // The outer cells repeat, so the filter's eighth beyond each end falls on them.
    const double repeated_first = cell < 0 ? 1.0 / 8 : 0;
    const double repeated_last = cell + 4 > across.cells ? 1.0 / 8 : 0;
    const auto& mix = kMixes[i / plan_.resolution];
    int before = 0; // rounding the running sum keeps the total exact
    for (int x = first; x <= last; ++x) {
      const double place = (x + 1 - across.start) * cells_a_pixel - cell;
      const double share = share_before(place) + repeated_first * (std::min(place - 1, 1.0) - 1) +
                           repeated_last * std::max(place - 2, 0.0);
      const int through = x == last ? total : static_cast<int>(std::lround(share * total));
      for (int channel = 0; channel < pixels.channels; ++channel) {
        const int times = pixels.channels == 1 ? (mix[0] + mix[1] + mix[2]) / 4
                                               : mix[pixels.blue_first ? 2 - channel : channel];
        const auto weight = static_cast<std::uint32_t>((through - before) * times);
        const int byte = place_of(x, channel);
        const std::uint32_t halves = plan_.quads ? 0x10001U : byte % 4 < 2 ? 1U : 0x10000U;
        const std::uint32_t bits = size == 2 ? weight : (weight & 0xFFFFU) * halves;
        std::int32_t& word = weights[word_at(byte) - begin];
        word = static_cast<std::int32_t>(static_cast<std::uint32_t>(word) | bits);
      }
      before = through;
    }
    weights += end - begin;
  }
}

} // namespace eigenpose::detail

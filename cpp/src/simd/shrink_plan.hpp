// What image/shrink.cpp works out once for a size of frame, and the shrink kernel follows.
#pragma once

#include <cstddef>
#include <cstdint>

namespace eigenpose::detail {

enum class Sample : std::uint8_t { u8, u16, f32, f64 };

constexpr int kStripBytes = 1024; // of a row, that the kernel holds at once
constexpr int kRowsAhead = 16;    // that it prefetches

// From one band's sums to the next. A line more than they need spreads them over the cache's sets.
constexpr std::ptrdiff_t kBandWords = kStripBytes / 2 + 16;

// Of a row that a band's edge cuts. It is zero if there is none.
struct RowWeight {
  float share;
  std::int32_t fixed; // 256 * gain * share in both halves, or 1024 times for quads
};

// The rows under one row of cells before halving, as places in the plan's list.
struct Band {
  int begin, end; // those that are whole
  RowWeight above, below;
};

// The words of a row under one column of halved cells. A row is read in whole vectors, of which the
// last overlaps the one before. Each four bytes give two words: the even samples, then the odd.
// For quads they give one.
struct Taps {
  int begin, end;              // both even
  const std::int32_t* weights; // for each word: two int16 for bytes, or else one int32
};

struct ShrinkPlan {
  Sample sample; // u8 or u16
  bool quads;    // no cell's edge cuts any four bytes of a row; only for one plane
  int resolution, planes;
  int bytes;                  // of each row; at least a vector
  std::int32_t gain;          // of a whole row of bytes, in both halves
  float scale;                // from a cell's sum to its mean
  const std::ptrdiff_t* rows; // the offset of each row that is read, and kRowsAhead more
  const Band* bands;          // 2 * resolution
  const Taps* taps;           // planes * resolution
  const std::uint8_t* mix;    // for quads of bytes: the weight of each byte of a row
};

struct ShrinkScratch {
  float* bands;   // kBandWords * (2 + 2 * resolution, rounded up to kMaxLanes)
  float* columns; // kMaxLanes * kStripBytes / 2
  float* sums;    // kMaxLanes for each of the taps and each kMaxLanes lines, and for kMaxLanes more
};

} // namespace eigenpose::detail

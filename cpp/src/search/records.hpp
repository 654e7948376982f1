// The knots' whitening factors, laid out for the kernels.
//
// A record holds each panel in turn: its pairs of columns as far as the diagonal, then its gains
// and its biases in floats. A query waits for these, so training packs the factors of a large
// model: from kWholeColumns on, the second pair of every four entries is the first shifted left by
// 8 bits. The records of an object whose factors are all like that leave those pairs out.
#pragma once

#include "model/gaussians.hpp"
#include "simd/kernels.hpp"

namespace eigenpose::detail {

class Records {
public:
  // One object's records. Neighbours follow each other, so a segment is one run of memory.
  struct Run {
    Whitening whiten;
    Index origin;  // where knot 0 of the model would be, if it were in this run
    Index entries; // of each record
  };

  Records() = default;
  Records(const Kernels& kernels, const std::vector<StoredGaussians>& objects);

  [[nodiscard]] const Run& run(int object) const { return runs_[object]; }

  // Knots are counted among all of the model's.
  [[nodiscard]] const std::int16_t* at(const Run& run, Index knot) const {
    return &records_[run.origin + knot * run.entries];
  }

private:
  std::vector<Run> runs_;
  Buffer<std::int16_t> records_;
};

} // namespace eigenpose::detail

// A table of affine functions of a point, in fixed point. Neighbouring rows are applied together.
#pragma once

#include <array>

#include "memory/buffer.hpp"
#include "simd/kernels.hpp"
#include "simd/prefetch.hpp"

namespace eigenpose::detail {

class Rows {
public:
  using Values = std::array<float, kMaxLanes>; // the first kRowsAtOnce are set

  Rows() = default;
  // Points have `components` numbers, held as int16 times `unit` and padded to `size()`.
  Rows(const Kernels& kernels, int components, double unit);

  // Appends row . (point - origin) + offset. A null `origin` is zero.
  void add(const float* row, const float* origin, float offset);

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] Index count() const { return Index(entries_.size()) / size_; }
  [[nodiscard]] std::size_t bytes() const;

  // `count` is kRowsAtOnce, or half of that.
  void apply(Index first, int count, const std::int16_t* point, Values& out) const {
    apply_(&entries_[first * size_], &gains_[first], &offsets_[first], count, size_, point,
           out.data());
  }

  void expect(Index first, int count) const {
    prefetch_all(&entries_[first * size_], 0, Index{count} * size_);
    prefetch(&gains_[first]);
    prefetch(&offsets_[first]);
  }

private:
  decltype(Kernels::dots) apply_ = nullptr;
  int components_ = 0, size_ = 1;
  double unit_ = 1;
  Buffer<std::int16_t> entries_;
  Buffer<float> gains_, offsets_; // with room for a whole vector after the last
};

} // namespace eigenpose::detail

#include "search/rows.hpp"

#include <cmath>
#include <numeric>

namespace eigenpose::detail {

Rows::Rows(const Kernels& kernels, int components, double unit)
    : apply_(kernels.dots), components_(components), size_(round_up(components, 2 * kMaxLanes)),
      unit_(unit), gains_(kMaxLanes), offsets_(kMaxLanes) {}

void Rows::add(const float* row, const float* origin, float offset) {
  const double length = std::sqrt(std::inner_product(row, row + components_, row, 1e-20));
  double at_origin = 0;
  for (int i = 0; i < size_; ++i) {
    const double entry = i < components_ ? std::rint(row[i] * (kUnit / length)) : 0;
    entries_.push_back(static_cast<std::int16_t>(entry));
    at_origin += origin != nullptr && i < components_ ? entry * origin[i] : 0;
  }
  gains_.insert(gains_.end() - kMaxLanes, static_cast<float>(length / (kUnit * unit_)));
  offsets_.insert(offsets_.end() - kMaxLanes,
                  static_cast<float>(offset - at_origin * length / kUnit));
}

std::size_t Rows::bytes() const {
  return sizeof(std::int16_t) * entries_.size() + sizeof(float) * (gains_.size() + offsets_.size());
}

} // namespace eigenpose::detail

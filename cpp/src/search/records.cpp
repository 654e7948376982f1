#include "search/records.hpp"

#include <algorithm>

namespace eigenpose::detail {
namespace {

bool is_packed(const StoredGaussians& knots) {
  std::vector<std::int16_t> entries(knots.size() + 3);
  for (Index which = 0; which < knots.count(); ++which) {
    std::fill(entries.begin(), entries.end(), 0);
    for (Index row = 0; row < knots.size(); ++row) {
      knots.copy_row(which, row, entries.data());
      for (Index first = kWholeColumns; first <= row; first += 4) {
        for (const Index column : {first, first + 1}) {
          if ((entries[column] * 256 - entries[column + 2]) % 65536 != 0) {
            return false;
          }
        }
      }
    }
  }
  return true;
}

void put_float(std::int16_t* at, double value) {
  const auto narrow = static_cast<float>(value);
  std::memcpy(at, &narrow, sizeof narrow);
}

class Layout {
public:
  Layout(Index lanes, const StoredGaussians& knots)
      : knots_(&knots), lanes_(lanes), packed_(is_packed(knots)) {}

  [[nodiscard]] bool packed() const { return packed_; }

  [[nodiscard]] Index entries() const {
    Index total = 0;
    for (Index top = 0; top < round_up(static_cast<int>(knots_->size()), kMaxLanes);
         top += lanes_) {
      total += panel_entries(top);
    }
    return total;
  }

  void write(Index which, std::int16_t* panel) const {
    const Index size = knots_->size();
    std::vector<std::int16_t> entries(size);
    const float* mean = knots_->mean(which);
    for (Index top = 0; top < size; panel += panel_entries(top), top += lanes_) {
      for (Index row = top; row < std::min(top + lanes_, size); ++row) {
        std::int16_t* pairs = panel + 2 * (row - top);
        knots_->copy_row(which, row, entries.data());
        double bias = 0;
        for (Index column = 0; column <= row; ++column) {
          if (!packed_ || column < kWholeColumns || column % 4 < 2) {
            pairs[in_panel(kept(column), lanes_)] = entries[column];
          }
          bias += entries[column] * double{mean[column]};
        }
        const double gain = knots_->gains(which)[row];
        std::int16_t* affine = pairs + kept(top + lanes_) * lanes_;
        put_float(affine, gain / kUnit);
        put_float(affine + 2 * lanes_, gain * bias);
      }
    }
  }

private:
  // How many of the first `columns` columns a record holds.
  [[nodiscard]] Index kept(Index columns) const {
    return columns - (packed_ ? std::max<Index>(columns - kWholeColumns, 0) / 4 * 2 : 0);
  }
  [[nodiscard]] Index panel_entries(Index top) const { return (kept(top + lanes_) + 4) * lanes_; }

  const StoredGaussians* knots_;
  Index lanes_;
  bool packed_;
};

} // namespace

Records::Records(const Kernels& kernels, const std::vector<StoredGaussians>& objects) {
  std::vector<Layout> layouts;
  Index knots = 0;
  Index entries = 0;
  for (const StoredGaussians& object : objects) {
    const Layout& layout = layouts.emplace_back(kernels.lanes, object);
    const Index each = layout.entries();
    runs_.push_back(
        {layout.packed() ? kernels.packed : kernels.whole, entries - knots * each, each});
    knots += object.count();
    entries += object.count() * each;
  }
  records_.resize(entries);
  std::int16_t* record = records_.data();
  for (std::size_t object = 0; object < objects.size(); ++object) {
    for (Index which = 0; which < objects[object].count(); ++which) {
      layouts[object].write(which, record);
      record += runs_[object].entries;
    }
  }
}

} // namespace eigenpose::detail

#include "search/blocks.hpp"

#include <numeric>

#include "eigenpose/eigenpose.hpp"

namespace eigenpose::detail {
namespace {

constexpr Index kDims = kShortlistDims;

// A block's loss is log(1 + min(d^2, kCap) / kSoftness), a capped Student-t.
constexpr float kCap = 60;
constexpr float kSoftness = 4;
constexpr float kAgrees = 5;          // the d^2 at which a block counts as half visible
constexpr float kScorePerLoss = 7.5F; // puts differences of loss on the scale of kRivalMargin

} // namespace

Blocks::Blocks(const Kernels& kernels, const Catalogue& catalogue, const StoredModel& stored,
               int cells, int padded_cells)
    : kernels_(&kernels), catalogue_(&catalogue),
      count_(Index(stored.block_rows.size()) / (kDims * cells)),
      projection_(kernels, stored.block_rows, cells, padded_cells, false) {
  for (std::size_t index = 0; index < catalogue.objects.size(); ++index) {
    const BlockGaussians& given = stored.blocks[index];
    const int knots = given.means.empty() ? 0 : catalogue.objects[index].knots;
    const int slots = round_up(knots, kMaxLanes);
    Own own = {given.limits, slots, LaneTable(kernels, count_ * slots),
               std::vector<float>(count_ * slots)};
    const std::int16_t* root = given.roots.data();
    for (Index which = 0; which < knots * count_; ++which) {
      Eigen::MatrixXd factor = Eigen::MatrixXd::Zero(kDims, kDims);
      for (Index row = 0; row < kDims; ++row) {
        for (Index column = 0; column <= row; ++column) {
          factor(row, column) = double{given.gains[which * kDims + row]} * *root++;
        }
      }
      const Eigen::Map<const Eigen::VectorXf> mean(&given.means[which * kDims], kDims);
      const Index slot = which % count_ * slots + which / count_;
      own.gaussians.set(slot, mean.cast<double>(), factor, 0);
      own.texture[slot] = mean.squaredNorm();
    }
    objects_.push_back(std::move(own));
  }
}

Blocks::Scratch Blocks::make_scratch() const {
  int slots = 0;
  for (const Own& own : objects_) {
    slots = std::max(slots, own.slots);
  }
  return {Buffer<float>(count_ * kDims), Buffer<float>(count_ * slots), Buffer<float>(slots),
          Buffer<std::int16_t>(count_ * kDims)};
}

void Blocks::add_minima(int object, Scratch& scratch, Matches& matches) const {
  const Own& own = objects_[object];
  std::fill_n(scratch.losses.begin(), own.slots, 1.0F);
  for (Index block = 0; block < count_; ++block) {
    float* const distances = &scratch.distances[block * own.slots];
    own.gaussians.score(block * own.slots, own.slots, &scratch.fixed[block * kDims], distances);
    for (int slot = 0; slot < own.slots; ++slot) {
      scratch.losses[slot] *= 1 + std::min(kCap, distances[slot]) * (1 / kSoftness);
    }
  }
  const std::vector<Sheet>& sheets = catalogue_->objects[object].sheets;
  for (int sheet = 0; sheet < static_cast<int>(sheets.size()); ++sheet) {
    const KnotAxis& turn = sheets[sheet].axes[0];
    const float* const losses = &scratch.losses[sheets[sheet].first_knot];
    for (int knot = turn.low(); knot < turn.knots - turn.low(); ++knot) {
      const float before = losses[turn.wrap(knot - 1)] / losses[knot];
      const float after = losses[turn.wrap(knot + 1)] / losses[knot];
      if ((before < 1 && (turn.closed || knot > turn.low())) ||
          (after <= 1 && (turn.closed || knot < turn.high()))) {
        continue;
      }
      float evidence = 1e-6F;
      for (Index slot = sheets[sheet].first_knot + knot; slot < count_ * own.slots;
           slot += own.slots) {
        const float ratio = std::min(scratch.distances[slot] / kAgrees, 1e6F);
        evidence += own.texture[slot] / (1 + ratio * ratio);
      }
      // The parabola through the three losses places it.
      const float bend = std::max(std::log(before) + std::log(after), 1e-3F);
      const float u = std::clamp((std::log(before) - std::log(after)) / (2 * bend), -1.0F, 1.0F);
      const float position = static_cast<float>(knot) + u;
      const auto step = static_cast<float>(turn.step);
      matches.add({{object, sheet, {turn.inside(position), 0}},
                   turn.closed ? 0 : std::abs(position - turn.inside(position)) * step,
                   kScorePerLoss * (std::log(losses[knot]) - bend * u * u / 2),
                   1 / evidence,
                   step * step / bend});
    }
  }
}

void Blocks::search(const std::int16_t* cells, int object, Scratch& scratch,
                    Matches& matches) const {
  // The rows are scaled so that a block with unit length is one with just noticeable contrast.
  projection_.apply(cells, scratch.features.data());
  for (auto block = scratch.features.begin(); block != scratch.features.end(); block += kDims) {
    const float scale = 1 / std::sqrt(std::inner_product(block, block + kDims, block, 1.0F));
    std::transform(block, block + kDims, block, [&](float value) { return value * scale; });
  }
  kernels_->quantize(scratch.features.data(), static_cast<int>(count_ * kDims), kUnit,
                     scratch.fixed.data());
  for (int index = 0; index < static_cast<int>(objects_.size()); ++index) {
    if (objects_[index].slots > 0 && (object == kAnyObject || object == index)) {
      add_minima(index, scratch, matches);
    }
  }
}

} // namespace eigenpose::detail

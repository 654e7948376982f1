#include "search/blocks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "eigenpose/eigenpose.hpp"

namespace eigenpose::detail {
namespace {

constexpr Index kDims = kShortlistDims;
constexpr int kMaxBlocks = 25; // the product of that many capped losses still fits a float
constexpr int kArcs = 16;
constexpr int kMaxOpened = 8; // objects whose arcs are scored

// A block's loss is log(1 + min(d^2, kCap) / kSoftness), a capped Student-t.
constexpr float kCap = 60;
constexpr float kSoftness = 4;
constexpr float kAgrees = 5;          // the d^2 at which a block counts as half visible
constexpr float kScorePerLoss = 7.5F; // puts differences of loss on the scale of kRivalMargin

} // namespace

// The rows are scaled so that a block with unit length is one with just noticeable contrast.
void normalize_blocks(float* features, int blocks) {
  for (float* block = features; block < features + blocks * kDims; block += kDims) {
    const float scale = 1 / std::sqrt(std::inner_product(block, block + kDims, block, 1.0F));
    std::transform(block, block + kDims, block, [&](float value) { return value * scale; });
  }
}

// One object's losses at its knots, worked out a vector at a time as they are asked for.
class Blocks::KnotLosses {
public:
  KnotLosses(const Blocks& blocks, int object, Scratch& scratch)
      : blocks_(blocks), scratch_(scratch), object_(object),
        first_knot_(blocks.catalogue_->objects[object].first_knot) {}

  float at(const Curve& curve, int position) {
    const int knot = curve.first + curve.wrap(position) - first_knot_;
    const int lanes = blocks_.kernels_->lanes;
    const int first = knot - knot % lanes;
    if (!known_[first]) {
      known_[first] = true;
      blocks_.losses(blocks_.knots_, blocks_.first_slot_[object_] + first, lanes, scratch_,
                     &scratch_.distances[Index{first} * blocks_.count_], &products_[first]);
    }
    return std::log(products_[knot]);
  }

  // How many blocks' worth of the object's texture is seen at a knot whose loss is known.
  [[nodiscard]] float evidence(const Curve& curve, int position) const {
    const Index knot = curve.first + curve.wrap(position);
    const Index lanes = blocks_.kernels_->lanes;
    const Index lane = (knot - first_knot_) % lanes;
    const float* distances =
        &scratch_.distances[(knot - first_knot_ - lane) * blocks_.count_ + lane];
    float total = 0;
    for (Index block = 0; block < blocks_.count_; ++block) {
      const float ratio = std::min(distances[block * lanes] / kAgrees, 1e6F);
      total += blocks_.texture_[knot * blocks_.count_ + block] / (1 + ratio * ratio);
    }
    return total;
  }

  // The minimum downhill of an arc's best knot, placed by the parabola through its neighbours.
  Match descend(const Arc& arc) {
    const Curve& curve = blocks_.catalogue_->curves[arc.curve];
    int best = arc.first;
    for (int position = arc.first + 1; position <= arc.first + arc.intervals; ++position) {
      best = at(curve, position) < at(curve, best) ? position : best;
    }
    const int lowest = curve.closed ? arc.first - 2 : std::max(arc.first - 2, 1);
    const int highest =
        std::min(arc.first + arc.intervals + 2, curve.closed ? curve.knots + 2 : curve.knots - 2);
    while (best > lowest && at(curve, best - 1) < at(curve, best)) {
      --best;
    }
    while (best < highest && at(curve, best + 1) < at(curve, best)) {
      ++best;
    }
    const float before = at(curve, best - 1);
    const float here = at(curve, best);
    const float after = at(curve, best + 1);
    const float bend = std::max(before + after - 2 * here, 1e-3F);
    const float u = std::clamp((before - after) / (2 * bend), -1.0F, 1.0F);
    const float position = static_cast<float>(best) + u;
    const float inside =
        curve.closed ? position : std::clamp(position, 1.0F, static_cast<float>(curve.knots - 2));
    const auto step = static_cast<float>(curve.step);
    return {object_,
            arc.curve,
            inside,
            kScorePerLoss * (here - bend * u * u / 2),
            1 / (evidence(curve, best) + 1e-6F),
            1,
            step / std::sqrt(bend),
            std::abs(position - inside) * step};
  }

private:
  const Blocks& blocks_;
  Scratch& scratch_;
  int object_;
  int first_knot_;
  std::array<bool, kMaxKnots> known_{};
  std::array<float, kMaxKnots> products_{};
};

Blocks::Blocks(const Kernels& kernels, const Catalogue& catalogue, const View& view,
               const Group& shared)
    : kernels_(&kernels), catalogue_(&catalogue),
      object_slots_(round_up(static_cast<int>(catalogue.objects.size()), kernels.lanes)),
      arc_list_(catalogue.objects.size() * kArcs) {
  const std::size_t count = shared.get("BLOK", Element::f32).count / (kDims * view.cells());
  require(count >= 1 && count <= kMaxBlocks, "it has no blocks, or too many");
  count_ = static_cast<int>(count);
  projection_ = Projection(kernels, shared.floats("BLOK", count * kDims * view.cells(), 1e6F),
                           view.cells(), view.padded_cells());
  Index slots = 0;
  for (const Object& object : catalogue.objects) {
    first_slot_.push_back(slots);
    slots += round_up(object.knots, kernels.lanes);
  }
  objects_.assign(count, LaneTable(kernels, object_slots_));
  arcs_.assign(count, LaneTable(kernels, static_cast<Index>(arc_list_.size())));
  knots_.assign(count, LaneTable(kernels, slots));
  texture_.resize(catalogue.knots * count);
}

void Blocks::set(int object, const Group& group) {
  const Object& entry = catalogue_->objects[object];
  const StoredGaussians stored(group, {"HMEA", "HROO", "HGAI"}, Index{entry.knots} * count_, kDims);
  const std::vector<Arc> arcs = cut_into_arcs(*catalogue_, entry, kArcs);
  std::copy(arcs.begin(), arcs.end(), &arc_list_[Index{object} * kArcs]);
  std::vector<int> all(entry.knots);
  std::iota(all.begin(), all.end(), 0);
  for (Index block = 0; block < count_; ++block) {
    std::vector<Moments> parts;
    for (Index knot = 0; knot < entry.knots; ++knot) {
      const Index which = knot * count_ + block;
      parts.push_back(stored.marginal(which, kDims));
      knots_[block].set(first_slot_[object] + knot, parts.back().mean, stored.factor(which, kDims),
                        0);
      texture_[(entry.first_knot + knot) * count_ + block] =
          static_cast<float>(parts.back().mean.squaredNorm());
    }
    const auto set_pooled = [&](LaneTable& table, Index slot, const std::vector<int>& members) {
      const Moments pooled = pool(parts, members);
      table.set(slot, pooled.mean, whitening_factor(pooled.covariance), 0);
    };
    set_pooled(objects_[block], object, all);
    Index slot = Index{object} * kArcs;
    for (const Arc& arc : arcs) {
      set_pooled(arcs_[block], slot++, knots_of(*catalogue_, arc));
    }
  }
}

Blocks::Scratch Blocks::make_scratch() const {
  return {Buffer<float>(count_ * kDims), Buffer<float>(object_slots_),
          Buffer<float>(Index{kMaxOpened} * kArcs),
          Buffer<float>(Index{count_} * std::max(object_slots_, kMaxKnots)),
          Buffer<std::int16_t>(count_ * kDims)};
}

void Blocks::describe(const std::int16_t* cells, Scratch& scratch) const {
  projection_.apply(cells, scratch.features.data());
  normalize_blocks(scratch.features.data(), count_);
  kernels_->quantize(scratch.features.data(), count_ * kShortlistDims, kUnit, scratch.fixed.data());
}

// Writes exp(the sum of the blocks' losses) for each slot, and each block's distances in turn.
void Blocks::losses(const Level& level, Index first, int count, const Scratch& scratch,
                    float* distances, float* out) const {
  std::fill_n(out, count, 1.0F);
  for (Index block = 0; block < count_; ++block, distances += count) {
    level[block].score(first, count, &scratch.fixed[block * kDims], distances);
    for (int slot = 0; slot < count; ++slot) {
      out[slot] *= 1 + std::min(kCap, distances[slot]) * (1 / kSoftness);
    }
  }
}

void Blocks::search(const std::int16_t* cells, int object, Scratch& scratch,
                    Matches& matches) const {
  describe(cells, scratch);
  const int objects = static_cast<int>(catalogue_->objects.size());
  float* object_losses = scratch.object_losses.data();
  float* arc_losses = scratch.arc_losses.data();
  if (object == kAnyObject) {
    losses(objects_, 0, object_slots_, scratch, scratch.distances.data(), object_losses);
    std::fill(object_losses + objects, object_losses + object_slots_, kNever);
  }

  std::array<int, kMaxOpened> opened{};
  const int count = object == kAnyObject ? std::min(objects, kMaxOpened) : 1;
  for (Index i = 0; i < count; ++i) {
    opened[i] = object == kAnyObject ? kernels_->argmin(object_losses, object_slots_) : object;
    object_losses[opened[i]] = kNever;
    const Index first = Index{opened[i]} * kArcs;
    losses(arcs_, first, kArcs, scratch, scratch.distances.data(), arc_losses + i * kArcs);
    for (Index arc = 0; arc < kArcs; ++arc) {
      if (arc_list_[first + arc].intervals == 0) {
        arc_losses[i * kArcs + arc] = kNever;
      }
    }
  }

  for (int tried = 0; tried < kMaxTried; ++tried) {
    const int next = kernels_->argmin(arc_losses, count * kArcs);
    if (arc_losses[next] == kNever) {
      break;
    }
    arc_losses[next] = kNever;
    const int which = opened[next / kArcs];
    matches.add() =
        KnotLosses(*this, which, scratch).descend(arc_list_[Index{which} * kArcs + next % kArcs]);
  }
}

} // namespace eigenpose::detail

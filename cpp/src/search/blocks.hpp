// The fit for a partly hidden object.
//
// The cells are cut into overlapping blocks. Each block has its own contrast normalisation and its
// own small Gaussian at every knot, and its loss is capped, so a hidden block cannot outvote the
// visible ones. The search narrows as the shortlist does: objects, then arcs, then knots.
#pragma once

#include "image/vectorize.hpp"
#include "model/catalogue.hpp"
#include "model/gaussians.hpp"
#include "search/lanes.hpp"
#include "search/match.hpp"
#include "search/projection.hpp"

namespace eigenpose::detail {

class Blocks {
public:
  struct Scratch {
    Buffer<float> features, object_losses, arc_losses, distances;
    Buffer<std::int16_t> fixed;
  };

  Blocks() = default;
  Blocks(const Kernels& kernels, const Catalogue& catalogue, const View& view, const Group& shared);
  void set(int object, const Group& group);

  [[nodiscard]] bool present() const { return count_ > 0; }
  [[nodiscard]] Scratch make_scratch() const;

  void search(const std::int16_t* cells, int object, Scratch& scratch, Matches& matches) const;

  // Arcs whose knots are scored. Each adds a match.
  static constexpr int kMaxTried = 4;

private:
  // One table for each block.
  using Level = std::vector<LaneTable>;
  class KnotLosses;

  void describe(const std::int16_t* cells, Scratch& scratch) const;
  void losses(const Level& level, Index first, int count, const Scratch& scratch, float* distances,
              float* out) const;

  const Kernels* kernels_ = nullptr;
  const Catalogue* catalogue_ = nullptr;
  int count_ = 0;
  int object_slots_ = 0;
  Projection projection_;
  Level objects_, arcs_, knots_;
  std::vector<Arc> arc_list_;
  std::vector<Index> first_slot_; // of each object's knots
  std::vector<float> texture_;    // by knot and block: how much a block shows there, 0 to 1
};

// Turns the blocks' projections into their features, in place: each is shrunk to below unit length.
void normalize_blocks(float* features, int blocks);

} // namespace eigenpose::detail

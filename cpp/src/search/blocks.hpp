// A partly hidden object that has no drawing, as in a model of format 1.
//
// The cells are cut into overlapping blocks. Each block has its own contrast normalisation and its
// own small Gaussian at every knot, and its loss is capped, so a hidden block cannot outvote the
// visible ones.
#pragma once

#include "model/catalogue.hpp"
#include "search/lanes.hpp"
#include "search/projection.hpp"

namespace eigenpose::detail {

class Blocks {
public:
  struct Scratch {
    Buffer<float> features, distances, losses;
    Buffer<std::int16_t> fixed;
  };

  Blocks() = default;
  Blocks(const Kernels& kernels, const Catalogue& catalogue, const StoredModel& stored, int cells,
         int padded_cells);

  [[nodiscard]] bool present() const { return count_ > 0; }
  [[nodiscard]] Scratch make_scratch() const;
  [[nodiscard]] const std::array<float, 3>& limits(int object) const {
    return objects_[object].limits;
  }

  // Adds the local minima of the loss. A match's misfit is one over the blocks' worth of the
  // object's texture that is seen, and its surprise is the square of its spread in degrees.
  void search(const std::int16_t* cells, int object, Scratch& scratch, Matches& matches) const;

private:
  struct Own {
    std::array<float, 3> limits;
    int slots;                  // knots, padded
    LaneTable gaussians;        // block, slot
    std::vector<float> texture; // block, slot: how much a block shows there, 0 to 1
  };

  void add_minima(int object, Scratch& scratch, Matches& matches) const;

  const Kernels* kernels_ = nullptr;
  const Catalogue* catalogue_ = nullptr;
  Index count_ = 0;
  Projection projection_;
  std::vector<Own> objects_;
};

} // namespace eigenpose::detail

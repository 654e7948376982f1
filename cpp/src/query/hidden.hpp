// With `occlusion`: an object of which much is hidden, near where it was learned.
//
// What hides it throws the manifolds far out, so the starts come from the gradients of the drawn
// views instead. Those that are visible add up, and those that are hidden cost nothing.
#pragma once

#include "fit/easel.hpp"
#include "fit/glare.hpp"
#include "fit/verdict.hpp"
#include "query/tables.hpp"

namespace eigenpose::detail {

// Each object's sample views, as features twice as fine as a scan's.
class Glimpses {
public:
  static constexpr int kCells = 16;

  struct Own {
    std::vector<SampleView> views;
    std::vector<Drawing> halvings;
    Projection costs;    // of a window's features, for each view
    bool bright = false; // so that glare cannot be told from it
  };

  Glimpses(const Kernels& kernels, const Catalogue& catalogue);

  std::vector<Own> objects;
};

class Uncoverer {
public:
  explicit Uncoverer(const Tables& tables);

  // `cells` and `distance` are the first look's. `rival` gets the runner-up of a contested answer.
  Result uncover(const Pixels& frame, const std::int16_t* cells, int object, double distance,
                 Result& rival);

private:
  struct Start {
    Fit fit;
    float cost;
  };

  Result by_drawings(const Pixels& frame, int object, Result& rival);
  Result by_blocks(const std::int16_t* cells, int object, double distance, Result& rival);
  [[nodiscard]] Scene scene_of(const Pixels& frame, int object) const;
  void glimpse(const Pixels& frame, int object);
  void follow_starts(const Pixels& frame);
  Fit fit(const Pixels& frame, const Fit& start, bool fine);

  const Tables* tables_;
  Resampler resampler_;
  Glare glare_;
  const Mask* burnt_ = nullptr; // of the frame in hand
  Fitter fitter_;
  Buffer<float> pixels_, scratch_, costs_, least_;
  Buffer<std::int16_t> features_, window_;
  std::vector<int> shift_of_; // for each view, where it costs the least
  List<Start> starts_;
  Fits fine_;
  Blocks::Scratch block_scratch_;
  Matches matches_;
};

} // namespace eigenpose::detail

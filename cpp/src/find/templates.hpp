// What a scan matches: the gradients of every drawn view, in a square window around the object.
//
// The templates are whitened against the gradients of backdrops at large, so that what any edge
// has counts for little. A scan meets only the means of their clusters, at a low rank.
#pragma once

#include "fit/easel.hpp"
#include "fit/fit.hpp"
#include "search/match.hpp"
#include "search/projection.hpp"

namespace eigenpose::detail {

constexpr int kWindowPixels = kWindowCells * kFeatureStride;
constexpr int kWindowFeatures = kWindowCells * kWindowCells * kFeatures;

// As a byte, a feature runs 43 each way from the middle.
constexpr int kByteMiddle = 64;
constexpr unsigned kByteShift = 6;
inline std::uint8_t as_byte(std::int16_t feature) {
  return static_cast<std::uint8_t>(
      static_cast<unsigned>(feature + (2 * kByteMiddle + 1) * (1U << (kByteShift - 1U))) >>
      kByteShift);
}

class Templates {
public:
  static constexpr int kRank = 128;

  // A window that a scan found is matched at half the rank of one that a fit has placed.
  enum Care : std::uint8_t { rough, close };

  // Of the windows around an object's views.
  struct Sides {
    float least, most;
  };

  Templates(const Kernels& kernels, const Catalogue& catalogue);

  // An object's drawings, from the coarsest up to but without its own.
  [[nodiscard]] const std::vector<Drawing>& halvings(int object) const { return halvings_[object]; }

  [[nodiscard]] const std::vector<SampleView>& views() const { return views_; }
  [[nodiscard]] const SampleView& nearest(const Pose& pose) const;
  [[nodiscard]] Sides sides(int object) const { return sides_[object]; }
  [[nodiscard]] int first_view(int object) const { return first_view_[object]; } // or the count
  [[nodiscard]] int scratch_size() const { return each_[close].rows(); }

  // Costs: the lower, the more a window looks like the object. A scan's are for features as bytes.
  [[nodiscard]] ScanWeights scan_weights() const {
    return {scan_rows_.data(), scan_biases_.data(), clusters_.data(),
            static_cast<int>(clusters_.size()) / kScanRank};
  }
  void costs(const std::int16_t* window, Care care, float* out) const; // of each view

private:
  const Kernels* kernels_;
  const Catalogue* catalogue_;
  std::vector<std::vector<Drawing>> halvings_;
  std::vector<SampleView> views_;
  std::vector<Sides> sides_;
  std::vector<int> first_view_;
  Buffer<std::int16_t> scan_rows_, scan_biases_, clusters_;
  std::array<Projection, 2> to_rank_, each_;
};

} // namespace eigenpose::detail

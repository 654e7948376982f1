// From a scan's leads to fits that can be judged: coarse to fine, and with their rivals.
#pragma once

#include "find/scan.hpp"
#include "fit/verdict.hpp"

namespace eigenpose::detail {

class Pursuit {
public:
  Pursuit(const Kernels& kernels, const Catalogue& catalogue, const Templates& templates);

  // Begins on a new place in a scene, where `visible` of a view must agree.
  void begin(const Scene& scene, const Scan& scan, const Quarry& quarry, float visible);

  // Fits a lead coarsely, and keeps it if it is promising. Returns whether it was.
  bool follow(const Lead& lead);

  // Whether no fit so far explains the place in this way.
  [[nodiscard]] bool is_new(const Pose& pose);

  // Follows other guesses at the best fit so far, fits the best few finely, and weighs them. There
  // is no best fit if none was promising.
  Verdict conclude(Scan& scan);

private:
  [[nodiscard]] bool in_scale(const Fit& fit) const;
  void refine(const Fit& start);

  const Catalogue* catalogue_;
  const Templates* templates_;
  Fitter fitter_;
  Fits coarse_, fine_;
  Leads guesses_;
  const Scene *scene_ = nullptr, *reduced_ = nullptr;
  Quarry quarry_{};
  float visible_ = 1;
};

} // namespace eigenpose::detail

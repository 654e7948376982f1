// From a scan's leads to fits that can be judged: coarse to fine, and with their rivals.
#pragma once

#include "find/scan.hpp"
#include "fit/verdict.hpp"

namespace eigenpose::detail {

class Pursuit {
public:
  Pursuit(const Kernels& kernels, const Catalogue& catalogue, const Templates& templates);

  // Begins on a scene that `scan` has just run over. Both must last while its leads are pursued.
  void begin(const Scene& scene, Scan& scan, const Quarry& quarry);

  // What is at the place of `lead`. Those after it, up to `end`, may be other views of the same.
  // There is no best fit if none was promising.
  Verdict pursue(const Lead* lead, const Lead* end);

private:
  [[nodiscard]] bool in_scale(const Fit& fit) const;
  [[nodiscard]] float limit_of(const Fit& fit) const;
  Fit follow(const Lead& lead);
  void retry(const Fit& near);
  void follow_neighbours(const Lead* lead, const Lead* end);
  void follow_rivals();
  void refine_the_best();
  void refine(const Fit& start);
  Verdict judge();

  const Catalogue* catalogue_;
  const Templates* templates_;
  Fitter fitter_;
  Fits coarse_, fine_;
  Leads guesses_;
  const Scene* scene_ = nullptr;
  Scan* scan_ = nullptr;
  Quarry quarry_{};
};

} // namespace eigenpose::detail

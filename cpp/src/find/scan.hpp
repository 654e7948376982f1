// The scan of a scene at every place and scale, for windows that look like an object.
#pragma once

#include "find/templates.hpp"

namespace eigenpose::detail {

// What a scan is for.
struct Quarry {
  double least_scale, most_scale;
  int object; // or kAnyObject
};

// A guess at what a window shows.
struct Lead {
  Fit start;
  float cost;
  float x, y;  // of the window's centre
  float bends; // of the view; see SampleView
};

// A lead that costs more than this is seldom an object.
constexpr float kLikelyCost = -0.021F;

using Leads = List<Lead>;

class Scan {
public:
  static constexpr double kFinestPixel =
      0.75; // of a level, in the scene's: smaller objects are missed

  // For scenes of up to this size, with objects at `least_scale` or more.
  Scan(const Kernels& kernels, const Catalogue& catalogue, const Templates& templates, double width,
       double height, double least_scale);

  // Lists the likeliest leads, best first. Returns how many
  // windows it scanned.
  Index run(const Scene& scene, const Window& region, const Quarry& quarry, Leads& leads);

  // The scene at the finest level of the last run.
  [[nodiscard]] const Scene& reduced() const { return reduced_; }

  // Adds up to `guesses` for the window around a fit, which the scan only knew roughly.
  void guess_again(const Fit& fit, const Quarry& quarry, int guesses, Leads& leads);

  [[nodiscard]] std::size_t most_leads() const { return kSpinGuesses * most_peaks_; }

private:
  static constexpr int kSpinGuesses = 3;

  using Features = std::array<std::int16_t, kWindowFeatures>;

  struct Peak {
    float cost, x, y, pixel;
    Features features;
  };

  [[nodiscard]] bool wanted(int object, double pixel, const Quarry& quarry) const;
  Picture read_level(const Scene& scene, const Window& window, double pixel, Buffer<float>& memory);
  Index scan_level(const Picture& level, const Window& window, double pixel);
  void keep(const Peak& peak);
  void guess(const Peak& peak, Templates::Care care, const Quarry& quarry, int guesses,
             Leads& leads);

  const Kernels* kernels_;
  const Catalogue* catalogue_;
  const Templates* templates_;
  Resampler resampler_;
  double least_window_, most_window_; // among the objects, in their photos' pixels
  double finest_pixel_;
  std::size_t most_peaks_, peaks_wanted_ = 0;
  Buffer<float> finest_, coarser_, scratch_, costs_, view_costs_;
  Buffer<std::int16_t> features_;
  Buffer<std::uint8_t> bytes_;
  std::vector<Peak> peaks_;
  std::vector<int> heap_; // of the peaks kept so far, with the worst on top
  Scene reduced_{};
  float faint_ = 0;
};

} // namespace eigenpose::detail

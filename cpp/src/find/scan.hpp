// The scan of a scene at every place and scale, for windows that look like an object.
#pragma once

#include "find/templates.hpp"

namespace eigenpose::detail {

// What a scan is for.
struct Quarry {
  double least_scale, most_scale;
  int object; // or kAnyObject
  // At a fixed station, scales are shares of the frame, which is this high in the scene. With 0,
  // they are in pixels.
  double frame_height = 0;

  // The scene's pixels for one of an object's photos', at a scale of 1.
  [[nodiscard]] double unit(const Object& own) const {
    return frame_height > 0 ? frame_height / own.photo[1] : 1;
  }
};

// A guess at what a window shows.
struct Lead {
  Fit start;
  float cost;
};

using Leads = List<Lead>;

class Scan {
public:
  static constexpr double kFinestPixel =
      0.75; // of a level, in the scene's: smaller objects are missed

  // For scenes of up to this size, and quarries with no lower a scale than `least`.
  Scan(const Kernels& kernels, const Catalogue& catalogue, const Templates& templates, double width,
       double height, const Quarry& least);

  // Lists the likeliest leads, best first, with up to `guesses` for each window. Returns how many
  // windows it scanned.
  Index run(const Scene& scene, const Window& region, const Quarry& quarry, int guesses,
            Leads& leads);

  // The scene at the finest level of the last run.
  [[nodiscard]] const Scene& reduced() const { return reduced_; }

  // Adds up to `guesses` for the window around a fit, which the scan only knew roughly.
  void guess_again(const Fit& fit, const Quarry& quarry, int guesses, Leads& leads);

  [[nodiscard]] std::size_t most_leads(int guesses) const { return most_peaks_ * guesses; }

private:
  using Features = std::array<std::int16_t, kWindowFeatures>;

  struct Peak {
    float cost, x, y, pixel;
    Features features;
  };

  [[nodiscard]] bool wanted(int object, double pixel, const Quarry& quarry) const;
  Picture read_level(const Scene& scene, const Window& window, double pixel, Buffer<float>& memory);
  Index scan_level(const Picture& level, const Window& window, double pixel);
  void keep(const Peak& peak);
  void guess(const Peak& peak, const Quarry& quarry, int guesses, Leads& leads);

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

// The search of every view of an object for another that might fit.
#include "fit/fit.hpp"
#include "model/poses.hpp"

namespace eigenpose::detail {

int Fitter::sweep(std::array<Pose, 2>& others) {
  constexpr float kFaintAngle = 0.7F; // degrees of sigma
  constexpr float kWorth = 2.5F;      // times the fit's own mismatch
  const Sheet& sheet = catalogue_->sheet(fit_.pose);
  const int count = sheet.views.count[0];
  if (!(fit_.sigma > kFaintAngle) || count == 1) {
    return 0;
  }
  const Cells& cells = canvas_.cells();
  const Target target = canvas_.target();
  kernels_->fit.prepare_target(cells, light_.gain, target);
  const int own = sheet.blend(sheet.views, fit_.pose.at).heaviest() - sheet.views.first;
  const auto mismatch = [&](int view) {
    const int item = sheet.views.first + own / count * count + view;
    return kernels_->fit.mismatch(cells, target, drawing_->view(item));
  };
  std::array<float, 2> least{};
  least.fill(kWorth * mismatch(own % count));
  int found = 0;
  for (int view = 0; view < count; view += 2) {
    Pose pose = fit_.pose;
    pose.at[0] =
        static_cast<float>(sheet.axes[0].low()) + static_cast<float>(view) / sheet.views.density[0];
    pose.at[0] = sheet.axes[0].inside(pose.at[0]);
    const float cost = mismatch(view);
    if (cost < least[1] && distinct(*catalogue_, pose, fit_.pose)) {
      // A neighbour of the best so far takes its place, or none.
      const bool beside = found > 0 && degrees_apart(*catalogue_, pose, others[0]) <
                                           2 * distinct_degrees(catalogue_->objects[pose.object]);
      if (!beside) {
        others[1] = pose;
        least[1] = cost;
        found = std::min(found + 1, 2);
      }
      if (cost < least[0]) {
        others[1] = beside ? others[1] : others[0];
        least[1] = beside ? least[1] : least[0];
        others[0] = pose;
        least[0] = cost;
      }
    }
  }
  return found;
}

} // namespace eigenpose::detail

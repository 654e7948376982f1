#include "find/find.hpp"

#include <string>

#include "query/judge.hpp"

namespace eigenpose::detail {
namespace {

// How many leads may have failed before this one, in a scan of so many windows.
Index patience(const Lead& lead, Index windows) {
  constexpr Index kWindowsIfLikely = 50, kWindowsIfNot = 600; // for each failure
  constexpr Index kFewest = 12;
  return std::max(windows / (lead.cost < kLikelyCost ? kWindowsIfLikely : kWindowsIfNot), kFewest);
}

const Templates& templates_for(const Tables& tables, int most_width, int most_height) {
  check_size(most_width, most_height);
  for (const Object& object : tables.catalogue.objects) {
    if (!object.outlined) {
      throw Error(ErrorCode::bad_model,
                  "'" + object.label +
                      "' was learned by an earlier eigenpose, without the outline that finding "
                      "needs; train the model again");
    }
  }
  return tables.templates();
}

} // namespace

Finder::Finder(const Tables& tables, int most_width, int most_height)
    : tables_(&tables), most_width_(most_width), most_height_(most_height),
      scan_(*tables.kernels, tables.catalogue, templates_for(tables, most_width, most_height),
            most_width, most_height, kLeastScale),
      pursuit_(*tables.kernels, tables.catalogue, tables.templates()), leads_(scan_.most_leads()),
      found_(scan_.most_leads()) {}

void Finder::check(const Pixels& frame, const Quarry& quarry, const Window& region) const {
  const auto size = [](int width, int height) {
    return std::to_string(width) + " by " + std::to_string(height) + " pixels";
  };
  if (!holds(frame.width, frame.height)) {
    throw Error(ErrorCode::bad_frame, "the frame is " + size(frame.width, frame.height) +
                                          ", but the workspace was made for at most " +
                                          size(most_width_, most_height_));
  }
  if (!(kLeastScale <= quarry.least_scale && quarry.least_scale <= quarry.most_scale &&
        quarry.most_scale <= kMostScale)) {
    throw Error(ErrorCode::bad_argument,
                "scale must be a range from its least to its most, within 0.25 to 16");
  }
  if (!(0 <= region.left && region.left < region.right && region.right <= frame.width &&
        0 <= region.top && region.top < region.bottom && region.bottom <= frame.height)) {
    throw Error(ErrorCode::bad_argument,
                "region (left, top, right, bottom) is empty, or outside the frame of " +
                    size(frame.width, frame.height));
  }
}

// Whether a centre lies in the middle of an object that has been found.
bool Finder::taken(const Placement& place) {
  constexpr float kMiddle = 0.27F; // of the drawing's sides, each way
  return std::any_of(found_.begin(), found_.end(), [&](const Found& found) {
    const Drawing& drawing = tables_->catalogue.objects[found.fit.pose.object].drawing;
    const auto& [x, y, scale, roll] = found.fit.placement;
    const float reach = kMiddle * scale * drawing.cell;
    const float right = (place.x - x) / reach;
    const float down = (place.y - y) / reach;
    if (std::max(std::abs(right), std::abs(down)) >
        static_cast<float>(std::max(drawing.columns, drawing.rows))) {
      return false;
    }
    const float u =
        (std::cos(roll) * right - std::sin(roll) * down) / static_cast<float>(drawing.columns);
    const float v =
        (std::sin(roll) * right + std::cos(roll) * down) / static_cast<float>(drawing.rows);
    return u * u + v * v < 1;
  });
}

// Whether a lead is centred on the silhouette of a solid that a far better one has found.
bool Finder::outshone(const Lead& lead) {
  constexpr float kOutshone = 0.75F; // of the better one's cost
  const Catalogue& catalogue = tables_->catalogue;
  return std::any_of(found_.begin(), found_.end(), [&](const Found& found) {
    const Drawing& drawing = catalogue.objects[found.fit.pose.object].drawing;
    const Placement& place = found.fit.placement;
    const float cell = place.scale * drawing.cell;
    const float column = (lead.x - place.x) / cell + static_cast<float>(drawing.columns) / 2;
    const float row = (lead.y - place.y) / cell + static_cast<float>(drawing.rows) / 2;
    if (drawing.spin != 0 || lead.cost < kOutshone * found.cost ||
        !(column >= 0 && column < static_cast<float>(drawing.columns) && row >= 0 &&
          row < static_cast<float>(drawing.rows))) {
      return false;
    }
    const Sheet& sheet = catalogue.sheet(found.fit.pose);
    const std::uint8_t* const opacity =
        drawing.view(sheet.blend(sheet.views, found.fit.pose.at).heaviest()) +
        Index{Drawing::opacity} * drawing.stride();
    return opacity[static_cast<int>(row) * drawing.columns + static_cast<int>(column)] > 127;
  });
}

std::size_t Finder::find(const Pixels& frame, const Quarry& quarry, const Window& region,
                         Result* results, std::size_t capacity) {
  check(frame, quarry, region);
  const Scene scene = {frame,
                       {0, 0, static_cast<double>(frame.width), static_cast<double>(frame.height)}};
  const Index windows = scan_.run(scene, region, quarry, leads_);
  pursuit_.begin(scene, scan_, quarry);
  Index failures = 0;
  found_.clear();
  for (const Lead* lead = leads_.begin();
       lead != leads_.end() && failures < patience(*lead, windows); ++lead) {
    if (taken(lead->start.placement) || outshone(*lead)) {
      continue;
    }
    const Verdict verdict = pursuit_.pursue(lead, leads_.end());
    Result result;
    if (verdict.best != nullptr && !taken(verdict.best->placement)) {
      result = describe(*tables_, *verdict.best, verdict, {1, 1});
    }
    if (result.status == Status::unknown) {
      ++failures;
      continue;
    }
    if (verdict.rival != nullptr) {
      contest(result, verdict.rival->pose);
    }
    found_.add({*verdict.best, result, lead->cost});
  }
  std::sort(found_.begin(), found_.end(), [](const Found& a, const Found& b) {
    return std::pair(a.result.status, a.result.distance) <
           std::pair(b.result.status, b.result.distance);
  });
  found_.keep(capacity);
  std::transform(found_.begin(), found_.end(), results,
                 [](const Found& found) { return found.result; });
  return found_.size();
}

} // namespace eigenpose::detail

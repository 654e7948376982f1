#include "fit/canvas.hpp"

namespace eigenpose::detail {

Drawing halved(const Drawing& drawing) {
  constexpr std::array<int, 4> kTaps = {1, 3, 3, 1};
  Drawing half = drawing;
  half.columns = (drawing.columns + 1) / 2;
  half.rows = (drawing.rows + 1) / 2;
  half.cell = 2 * drawing.cell;
  half.x += static_cast<float>(drawing.columns % 2) * drawing.cell / 2;
  half.y += static_cast<float>(drawing.rows % 2) * drawing.cell / 2;
  half.blur = std::sqrt(drawing.blur * drawing.blur + 0.75F) / 2;
  const Index planes = Index(drawing.bytes.size()) / drawing.stride();
  half.bytes.assign(planes * half.stride(), 0);
  for (Index plane = 0; plane < planes; ++plane) {
    const std::uint8_t* const from = &drawing.bytes[plane * drawing.stride()];
    // The outermost cells have no neighbours to take a gradient from.
    const int border = plane % drawing.planes == Drawing::surround ? 1 : 0;
    for (int y = border; y < half.rows - border; ++y) {
      for (int x = border; x < half.columns - border; ++x) {
        int total = 32;
        for (int tap = 0; tap < 16; ++tap) {
          const int row = std::clamp(2 * y - 1 + tap / 4, 0, drawing.rows - 1);
          const int column = std::clamp(2 * x - 1 + tap % 4, 0, drawing.columns - 1);
          total += kTaps[tap / 4] * kTaps[tap % 4] * from[row * drawing.columns + column];
        }
        half.bytes[plane * half.stride() + Index{y} * half.columns + x] =
            static_cast<std::uint8_t>(total / 64);
      }
    }
  }
  return half;
}

Canvas::Canvas(const Kernels& kernels, const Catalogue& catalogue)
    : kernels_(&kernels), catalogue_(&catalogue) {
  for (const Object& object : catalogue.objects) {
    guard_ = std::max<Index>(guard_, round_up(2 * object.drawing.columns + 1, kMaxLanes));
    span_ = std::max<Index>(span_, object.drawing.stride());
  }
  live_.resize(span_ / kernels.lanes + 1);
  span_ += guard_;
  memory_.resize(guard_ + kArrays * span_);
}

void Canvas::prepare(const Drawing& drawing) {
  const bool same =
      drawing_ != nullptr && drawing.columns == drawing_->columns && drawing.rows == drawing_->rows;
  if (&drawing != drawing_) {
    drawn_ = {};
  }
  drawing_ = &drawing;
  if (same) {
    return;
  }
  const int count = drawing.stride();
  float* const u = array(kU);
  float* const v = array(kV);
  const float middle = static_cast<float>(drawing.columns - 1) / 2;
  for (int first = 0, y = 0; first < count; first += drawing.columns, ++y) {
    const float down = static_cast<float>(2 * y + 1 - drawing.rows) / 2;
    for (int x = 0; x < drawing.columns; ++x) {
      u[first + x] = static_cast<float>(x) - middle;
      v[first + x] = down;
    }
  }
  // What an earlier frame left past the end must not reach this one.
  std::fill_n(array(kExpected) + count, guard_, 0.0F);
  std::fill_n(array(kSeen) + count, guard_, 0.0F);
  std::fill_n(array(kScratch) + count, guard_, 0.0F);
  std::fill_n(array(kView) + Index{3} * count, guard_, 0.0F);
  const float* const view = array(kView);
  cells_ = {drawing.columns,
            count,
            u,
            v,
            view,
            view + count,
            view + Index{2} * count,
            {array(kSlopes), array(kSlopes + 2)},
            array(kSeen),
            array(kExpected),
            array(kScratch),
            live_.data(),
            0,
            0,
            0};
}

void Canvas::blend(const Blend<4>& views, Drawing::Plane first, int planes, float* out) const {
  std::array<const std::uint8_t*, 4> runs{};
  std::array<float, 4> weights{};
  for (int i = 0; i < views.count; ++i) {
    runs[i] = drawing_->view(views.item[i]) + Index{first} * cells_.count;
    weights[i] = views.weight[i] * (1.0F / 255);
  }
  kernels_->fit.blend(runs.data(), weights.data(), views.count, planes * cells_.count, out);
}

// Between two views the slopes stay the same, and a drawing that spins has but one view.
bool Canvas::redraw(int which, const Blend<4>& views, int planes, float* out) {
  Blend<4>& last = drawn_[which];
  if (last.count == views.count && last.item == views.item && last.weight == views.weight) {
    return false;
  }
  blend(last = views, Drawing::ink, planes, out);
  return true;
}

void Canvas::draw(const Pose& pose) {
  const Sheet& sheet = catalogue_->sheet(pose);
  if (!redraw(0, sheet.blend(sheet.views, pose.at), 3, array(kView))) {
    return;
  }
  const int found = kernels_->fit.list_live(cells_.surround, cells_.count, live_.data());
  const int margin = round_up(2 * cells_.columns, kernels_->lanes);
  cells_.live_count = found;
  cells_.begin = found > 0 ? std::max(live_[0] - margin, 0) : 0;
  cells_.end = found > 0 ? std::min(live_[found - 1] + kernels_->lanes + margin, cells_.count) : 0;
}

void Canvas::draw_slopes(const Pose& pose) {
  const Sheet& sheet = catalogue_->sheet(pose);
  for (int axis = 0; axis < catalogue_->objects[pose.object].axes(); ++axis) {
    const Blend<4> none = {1, {}, {}};
    redraw(1 + axis, sheet.views.count[axis] > 1 ? sheet.blend(sheet.views, pose.at, axis) : none,
           2, array(kSlopes + 2 * axis));
  }
}

const float* Canvas::draw_chroma(const Pose& pose) {
  const Sheet& sheet = catalogue_->sheet(pose);
  blend(sheet.blend(sheet.views, pose.at), Drawing::red_blue, 2, array(kChroma));
  return array(kChroma);
}

} // namespace eigenpose::detail

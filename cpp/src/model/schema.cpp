// The one file that knows the tags of the current format; docs/format.md specifies them.
#include "model/schema.hpp"

#include <cstring>

#include "image/vectorize.hpp"
#include "model/migration.hpp"

namespace eigenpose::detail {
namespace {

constexpr std::size_t kMaxLabelBytes = 4096;
constexpr int kMaxSheets = 8;
constexpr int kMaxItems = 4096; // an object's knots, covariances, placements or views
constexpr int kMaxDrawingSide = 160;
constexpr Index kMaxBlocks = 25; // the product of that many capped losses still fits a float
constexpr float kMaxDegrees = 1e6F;
constexpr float kLarge = 1e9F;

// UTF-8 without a null, since C programs get labels as null-terminated text.
bool is_text(const std::uint8_t* at, const std::uint8_t* end) {
  constexpr std::array<unsigned, 4> kLeast = {1, 0x80, 0x800, 0x10000}; // by continuation bytes
  while (at < end) {
    const unsigned lead = *at++;
    const int more = int{lead >= 0xC0} + int{lead >= 0xE0} + int{lead >= 0xF0};
    if ((lead & 0xC0U) == 0x80 || end - at < more) {
      return false;
    }
    unsigned point = lead & (0x7FU >> static_cast<unsigned>(more));
    for (int i = 0; i < more; ++i, ++at) {
      if ((*at & 0xC0U) != 0x80) {
        return false;
      }
      point = point << 6U | (*at & 0x3FU);
    }
    if (point < kLeast[more] || point > 0x10FFFF || (point >= 0xD800 && point < 0xE000)) {
      return false;
    }
  }
  return true;
}

Settings read_settings(const Group& shared) {
  const std::vector<std::int32_t> head = shared.integers("HEAD", 8);
  const std::vector<float> view = shared.floats("VIEW", 6, kLarge);
  require(head[0] == 0 || head[0] == 1, "its method is unknown");
  require(head[1] >= kMinResolution && head[1] <= kMaxResolution, "its resolution is out of range");
  require(head[2] >= 1 && head[2] <= kMaxComponents && head[7] >= 1 && head[7] <= head[2],
          "its components are out of range");
  require(head[3] >= 0 && head[3] <= 2, "its colour order is unknown");
  require(head[6] == 0 || head[1] == kPlaneSide, "its resolution cannot be mirrored");
  const Window region = {view[0], view[1], view[2], view[3]};
  require(region.left >= 0 && region.right <= 1 && region.right - region.left >= 1e-3 &&
              region.top >= 0 && region.bottom <= 1 && region.bottom - region.top >= 1e-3,
          "its region lies outside the frame");
  require(view[4] > 0 && view[4] <= view[5], "its aspect ratios are out of order");
  return {head[0] == 1,         head[3] == 2, head[4] != 0, head[5] != 0, head[6] != 0, head[1],
          head[3] == 0 ? 1 : 3, head[2],      head[7],      region,       view[4],      view[5]};
}

// How many of each thing an object's sheets hold.
struct Counts {
  int knots, covariances, placements, views;
};

// A row of GRID: start, step, knots, closed, and the counts of the three lattices.
constexpr std::size_t kAxisFloats = 7;

Sheet read_sheet(const float* rows, Counts& counts) {
  Sheet sheet{};
  sheet.first_knot = counts.knots;
  sheet.covariances.first = counts.covariances;
  sheet.placements.first = counts.placements;
  sheet.views.first = counts.views;
  for (int index = 0; index < 2; ++index, rows += kAxisFloats) {
    const KnotAxis axis = {rows[0], rows[1], static_cast<int>(rows[2]), rows[3] != 0};
    const bool absent = index == 1 && axis.knots == 1;
    require((absent || axis.knots >= 4) && axis.knots <= kMaxItems && axis.step > 1e-6 &&
                axis.step <= 360 && (axis.high() - axis.low()) * axis.step <= 720 &&
                !(index == 1 && axis.closed),
            "an axis is malformed");
    sheet.axes[index] = axis;
    const float* count = rows + 4;
    for (Lattice* lattice : {&sheet.covariances, &sheet.placements, &sheet.views}) {
      const int most = lattice == &sheet.views && !absent ? kMaxItems : axis.knots;
      require(*count >= 1 && *count <= static_cast<float>(most), "an axis is malformed");
      lattice->count[index] = static_cast<int>(*count++);
      lattice->density[index] = static_cast<float>(lattice->count[index] - (axis.closed ? 0 : 1)) /
                                static_cast<float>(std::max(axis.high() - axis.low(), 1));
    }
  }
  counts = {counts.knots + sheet.knots(), counts.covariances + sheet.covariances.size(),
            counts.placements + sheet.placements.size(), counts.views + sheet.views.size()};
  require(std::max({counts.knots, counts.covariances, counts.placements, counts.views}) <=
              kMaxItems,
          "an object has more than 4,096 knots or views");
  return sheet;
}

Drawing read_drawing(const Group& group, const Object& object, Index views) {
  Drawing drawing;
  if (group.find("DRAW") == nullptr) {
    require(!object.outlined, "an object's drawing is missing");
    return drawing;
  }
  const std::vector<float> box = group.floats("DBOX", 9, kLarge);
  require(std::min(box[0], box[1]) >= 8 && std::max(box[0], box[1]) <= kMaxDrawingSide &&
              (box[2] == Drawing::red_blue || box[2] == Drawing::kPlanes),
          "a drawing has the wrong size");
  const double extent = std::max(object.photo[0], object.photo[1]);
  require(std::abs(box[3]) <= 2 * extent && std::abs(box[4]) <= 2 * extent &&
              box[5] >= std::max(extent / 2e4, 0.05) && box[5] <= extent && box[6] >= 0.4F &&
              box[6] <= 2 && box[7] > 1e-4F && std::abs(box[8]) <= 1,
          "a drawing is malformed");
  drawing = {static_cast<int>(box[0]),
             static_cast<int>(box[1]),
             static_cast<int>(box[2]),
             box[3],
             box[4],
             box[5],
             box[6],
             box[7],
             static_cast<int>(box[8]),
             {}};
  const Index cells = Index{drawing.columns} * drawing.rows;
  const Index planes = views * drawing.planes;
  const std::uint8_t* from = group.get("DRAW", Element::u8, planes * cells).data;
  drawing.bytes.resize(planes * drawing.stride());
  for (Index plane = 0; plane < planes; ++plane) {
    // The outermost cells have no neighbours to take a gradient from, so they are never used.
    const Index border = plane % drawing.planes == Drawing::surround ? 1 : 0;
    for (Index row = border; row < drawing.rows - border; ++row) {
      const Index first = row * drawing.columns + border;
      std::copy_n(from + plane * cells + first, drawing.columns - 2 * border,
                  &drawing.bytes[plane * drawing.stride() + first]);
    }
  }
  return drawing;
}

Object read_object(const Group& group, Counts& counts) {
  Object object{};
  const Section& name = group.get("NAME", Element::u8);
  require(name.count <= kMaxLabelBytes, "a label is longer than 4,096 bytes");
  require(is_text(name.data, name.data + name.count), "a label is not UTF-8, or holds a null");
  object.label.assign(name.data, name.data + name.count);

  const std::vector<float> pose = group.floats("POSE", 2, kMaxDegrees);
  require(pose[0] >= 0.1F && pose[0] <= 360, "a period is out of range");
  object.period = pose[0];
  object.lowest = pose[1];

  const std::size_t sheets = group.get("GRID", Element::f32).count / (2 * kAxisFloats);
  require(sheets >= 1 && sheets <= kMaxSheets, "an object has no sheets, or too many");
  const std::vector<float> grid = group.floats("GRID", sheets * 2 * kAxisFloats, kMaxDegrees);
  for (std::size_t sheet = 0; sheet < sheets; ++sheet) {
    object.sheets.push_back(read_sheet(&grid[sheet * 2 * kAxisFloats], counts));
    require(object.sheets.back().axes[1].present() == (object.axes() == 2),
            "an object's sheets differ in their axes");
  }
  object.knots = counts.knots;

  const std::vector<float> limits = group.floats("LIMS", 6, kLarge);
  require(std::min({limits[0], limits[3], limits[4]}) > 1e-9F &&
              std::min({limits[1], limits[2], limits[5]}) >= 0,
          "a threshold is not positive");
  object.calibration = {limits[0], limits[1], limits[2], limits[3], limits[4], limits[5]};

  const std::vector<std::int32_t> kind = group.integers("KIND", 4);
  object.in_plane = kind[1] != 0;
  object.origin_turns = kind[2] != 0;
  object.outlined = kind[3] != 0;
  std::copy_n(group.floats("MOVE", 4, kLarge).begin(), 4, object.reach.begin());

  const std::vector<float> photo = group.floats("SIZE", 4, kLarge);
  require(std::min(photo[0], photo[1]) >= 1, "a photo's size is out of range");
  object.photo = {photo[0], photo[1]};
  object.origin = {photo[2], photo[3]};
  object.drawing = read_drawing(group, object, counts.views);
  return object;
}

void check_factors(const std::vector<std::int16_t>& roots, const std::vector<float>& gains,
                   Index size) {
  for (Index row = 0, end = 0; row < Index(gains.size()); ++row) {
    end += row % size + 1;
    require(roots[end - 1] > 0 && gains[row] > 1e-12F, "a covariance is not positive definite");
  }
}

// `rows` is the number of knots times that of all the blocks' features.
BlockGaussians read_blocks(const Group& group, Index rows) {
  const std::vector<float> limits = group.floats("HLIM", 3, kLarge);
  require(rows > 0, "an object has neither a drawing nor blocks");
  require(limits[0] > 1e-9F && limits[1] >= 0 && limits[2] >= 0, "a threshold is not positive");
  BlockGaussians blocks = {{limits[0], limits[1], limits[2]},
                           group.floats("HMEA", rows, 2),
                           group.floats("HGAI", rows, 1e3F),
                           group.shorts("HROO", rows * (kShortlistDims + 1) / 2)};
  check_factors(blocks.roots, blocks.gains, kShortlistDims);
  return blocks;
}

Manifold read_manifold(const Group& group, const Settings& settings, Index axes,
                       const Counts& counts) {
  const Index size = settings.components;
  const Index scored = settings.scored;
  const Index knots = counts.knots;
  Manifold manifold;
  manifold.means = group.floats("MEAN", knots * size, 2);
  manifold.estimators = group.floats("STEP", knots * axes * size, kLarge);
  const std::vector<float> errors = group.floats("ERRS", knots * 3, kLarge);
  for (Index knot = 0; knot < knots; ++knot) {
    manifold.errors.push_back({errors[3 * knot], errors[3 * knot + 1], errors[3 * knot + 2]});
  }
  manifold.sketches = group.floats("SKET", knots * kShortlistDims * kShortlistDims, kLarge);
  manifold.roots = group.shorts("ROOT", counts.covariances * scored * (scored + 1) / 2);
  manifold.gains = group.floats("GAIN", counts.covariances * scored, 1e3F);
  check_factors(manifold.roots, manifold.gains, scored);
  manifold.placements = group.floats("PLAC", Index{counts.placements} * 4 * (scored + 1), kLarge);
  if (settings.circle) {
    const Index cells = Index{settings.resolution} * settings.resolution * settings.planes;
    manifold.circle = group.floats("CIRC", 2 * cells, kLarge);
  }
  return manifold;
}

} // namespace

StoredModel read_model(const std::uint8_t* bytes, std::size_t size) {
  const std::vector<Group> groups = current_groups(bytes, size);
  const Group& shared = groups.front();
  StoredModel model{};
  const Settings& settings = model.settings = read_settings(shared);
  const Index plane = Index{settings.resolution} * settings.resolution;
  const std::uint8_t* mask = shared.get("MASK", Element::u8, plane).data;
  model.mask.assign(mask, mask + plane);
  model.eigenimages = shared.floats("BASE", settings.components * plane * settings.planes, 2);
  Index features = 0;
  if (const Section* blocks = shared.find("BLOK")) {
    features = Index(blocks->count) / (kShortlistDims * plane * settings.planes) * kShortlistDims;
    require(features > 0 && features <= kMaxBlocks * kShortlistDims,
            "it has no blocks, or too many");
    model.block_rows = shared.floats("BLOK", features * plane * settings.planes, 1e6F);
  }
  int sheets = 0;
  for (auto group = groups.begin() + 1; group != groups.end(); ++group) {
    Counts counts{};
    Object& object = model.catalogue.objects.emplace_back(read_object(*group, counts));
    for (Sheet& sheet : object.sheets) {
      sheet.number = sheets++;
    }
    require(object.axes() == 1 || !(settings.circle || object.drawing.spin != 0),
            "an object cannot have two angles");
    const bool by_blocks = settings.occlusion && !object.drawing.present();
    require(!by_blocks || object.axes() == 1, "an object's drawing is missing");
    model.blocks.push_back(by_blocks ? read_blocks(*group, counts.knots * features)
                                     : BlockGaussians{});
    model.manifolds.push_back(read_manifold(*group, settings, object.axes(), counts));
    model.catalogue.knots += counts.knots;
  }
  return model;
}

} // namespace eigenpose::detail

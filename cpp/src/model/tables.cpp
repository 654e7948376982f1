#include "model/tables.hpp"

namespace eigenpose::detail {
namespace {

constexpr int kMaxComponents = 256;

View read_view(const Group& shared, int resolution, int planes, const std::vector<float>& view) {
  require(resolution >= kMinResolution && resolution <= kMaxResolution,
          "its resolution is out of range");
  const Window region = {view[0], view[1], view[2], view[3]};
  require(region.left >= 0 && region.right <= 1 && region.right - region.left >= 1e-3 &&
              region.top >= 0 && region.bottom <= 1 && region.bottom - region.top >= 1e-3,
          "its region lies outside the frame");
  return {resolution, planes, region,
          shared.get("MASK", Element::u8, Index{resolution} * resolution).data};
}

} // namespace

Tables::Tables(const std::uint8_t* bytes, std::size_t size) : kernels(&active_kernels()) {
  const std::vector<Group> groups = parse_file(bytes, size);
  const Group& shared = groups.front();
  const int objects = static_cast<int>(groups.size()) - 1;

  const std::vector<std::int32_t> head = shared.integers("HEAD", 5);
  const int method = head[0];
  const int colour = head[3];
  components = head[2];
  require(method == 0 || method == 1, "its method is unknown");
  require(colour >= 0 && colour <= 2, "its colour order is unknown");
  require(components >= 1 && components <= kMaxComponents, "its components are out of range");
  circle = method == 1;
  blue_first = colour == 2;
  may_refuse = head[4] != 0;

  const std::vector<float> frame = shared.floats("VIEW", 6, 1e9F);
  view = read_view(shared, head[1], colour == 0 ? 1 : 3, frame);
  narrowest = frame[4];
  widest = frame[5];
  require(narrowest > 0 && narrowest <= widest, "its aspect ratios are out of order");

  const Index cells = view.cells();
  const Section* hidden = shared.find("BLOK");
  const Index block_count = hidden != nullptr ? Index(hidden->count) / (kShortlistDims * cells) : 0;
  std::vector<float> rows = shared.floats("BASE", components * cells, 2);
  if (circle && components % kMirroredParts == 0 && is_mirrored(rows, cells)) {
    circle_parts = kMirroredParts;
  }
  std::vector<StoredGaussians> knots;
  for (int object = 0; object < objects; ++object) {
    const Group& group = groups[object + 1];
    catalogue.add(group, hidden != nullptr);
    const Index count = catalogue.objects.back().knots;
    knots.emplace_back(group, StoredGaussians::Tags{"MEAN", "ROOT", "GAIN"}, count, components);
    if (block_count > 0) {
      // Tables are allocated for the sizes that the file states, so first see that it holds them.
      static_cast<void>(group.get("HROO", Element::i16,
                                  count * block_count * kShortlistDims * (kShortlistDims + 1) / 2));
    }
    if (circle) {
      std::vector<float> map = group.floats("CIRC", 2 * cells, 1e9F);
      if (circle_parts > 1) {
        map = mirrored_parts(map, cells);
      }
      rows.insert(rows.end(), map.begin(), map.end());
    }
  }

  projection = Projection(*kernels, rows, view.cells(), view.padded_cells());
  manifolds = Manifolds(*kernels, catalogue, knots);
  if (!circle) {
    shortlist = Shortlist(*kernels, catalogue);
  }
  if (hidden != nullptr) {
    blocks = Blocks(*kernels, catalogue, view, shared);
  }
  for (int object = 0; object < objects; ++object) {
    if (!circle) {
      shortlist.set(object, knots[object]);
    }
    if (blocks.present()) {
      blocks.set(object, groups[object + 1]);
    }
  }
}

} // namespace eigenpose::detail

#include "query/tables.hpp"

#include "find/templates.hpp"
#include "model/schema.hpp"
#include "query/hidden.hpp"

namespace eigenpose::detail {

Tables::Tables(const std::uint8_t* bytes, std::size_t size) : Tables(read_model(bytes, size)) {}

Tables::Tables(StoredModel stored)
    : Settings(stored.settings), kernels(&active_kernels()), catalogue(std::move(stored.catalogue)),
      used_cells(std::move(stored.mask)), mask{used_cells.data(), resolution, region},
      masked(std::count(used_cells.begin(), used_cells.end(), 0) > 0),
      view(resolution, planes, region, used_cells.data()),
      manifolds(*kernels, catalogue, stored.manifolds, components, scored) {
  std::vector<float>& rows = stored.eigenimages;
  for (const Manifold& manifold : stored.manifolds) {
    rows.insert(rows.end(), manifold.circle.begin(), manifold.circle.end());
  }
  projection = Projection(*kernels, rows, view.cells(), view.padded_cells(), mirrored && !circle);
  if (!circle) {
    shortlist = Shortlist(*kernels, catalogue, stored.manifolds, components);
  }
  if (!stored.block_rows.empty()) {
    blocks = Blocks(*kernels, catalogue, stored, view.cells(), view.padded_cells());
  }
  if (occlusion) {
    glimpses = std::make_unique<const Glimpses>(*kernels, catalogue);
  }
}

Scene Tables::scene_of(const Pixels& frame, int object) const {
  const auto& [width, height] = catalogue.objects[object].photo;
  return {frame, {0, 0, width, height}, masked ? &mask : nullptr};
}

Tables::~Tables() { delete templates_.load(); }

// Threads that race here each build them, and all but one copy is dropped. That needs no lock.
const Templates& Tables::templates() const {
  const Templates* built = templates_.load();
  if (built == nullptr) {
    auto own = std::make_unique<const Templates>(*kernels, catalogue);
    if (templates_.compare_exchange_strong(built, own.get())) {
      built = own.release();
    }
  }
  return *built;
}

std::size_t Tables::search_bytes() const { return manifolds.bytes() + shortlist.bytes(); }

} // namespace eigenpose::detail

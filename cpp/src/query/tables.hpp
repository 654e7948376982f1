// A model as queries use it: checked, and laid out for this CPU. It never changes once it is built.
#pragma once

#include <atomic>
#include <memory>

#include "fit/scene.hpp"
#include "image/vectorize.hpp"
#include "search/blocks.hpp"
#include "search/manifolds.hpp"
#include "search/projection.hpp"
#include "search/shortlist.hpp"

namespace eigenpose::detail {

class Glimpses;
class Templates;

struct Tables : Settings {
  // Throws ErrorCode::bad_model for anything but a whole, valid file. Keeps no pointer to it.
  Tables(const std::uint8_t* bytes, std::size_t size);
  Tables(const Tables&) = delete;
  Tables& operator=(const Tables&) = delete;
  Tables(Tables&&) = delete;
  Tables& operator=(Tables&&) = delete;
  ~Tables();

  // What a scan matches. The first call builds them, so only a program that scans pays.
  [[nodiscard]] const Templates& templates() const;

  // A frame of the fixed station, in an object's photos' pixels.
  [[nodiscard]] Scene scene_of(const Pixels& frame, int object) const;

  // Of all that a clear-cut frame may touch.
  [[nodiscard]] std::size_t search_bytes() const;

  const Kernels* kernels;
  Catalogue catalogue;
  std::vector<std::uint8_t> used_cells;
  Mask mask;
  bool masked;
  View view;
  Projection projection; // the eigenimages, then the circle maps
  Manifolds manifolds;
  Shortlist shortlist;
  std::unique_ptr<const Glimpses> glimpses; // with occlusion
  Blocks blocks;                            // the same, for objects without a drawing

private:
  explicit Tables(StoredModel stored);

  mutable std::atomic<const Templates*> templates_ = nullptr;
};

} // namespace eigenpose::detail

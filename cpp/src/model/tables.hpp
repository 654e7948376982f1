// A model as queries use it: checked, and packed for this CPU. It never changes once it is built.
#pragma once

#include "image/vectorize.hpp"
#include "model/catalogue.hpp"
#include "search/blocks.hpp"
#include "search/manifolds.hpp"
#include "search/projection.hpp"
#include "search/shortlist.hpp"

namespace eigenpose::detail {

struct Tables {
  // Throws ErrorCode::bad_model for anything but a whole, valid file. Keeps no pointer to it.
  Tables(const std::uint8_t* bytes, std::size_t size);
  Tables(const Tables&) = delete;
  Tables& operator=(const Tables&) = delete;
  Tables(Tables&&) = delete;
  Tables& operator=(Tables&&) = delete;
  ~Tables() = default;

  const Kernels* kernels;
  bool circle = false;     // the angle comes from the circle map, not from a search
  bool blue_first = false; // the order of Python's colour arrays
  bool may_refuse = true;
  int components = 0;
  int circle_parts = 1;             // rows of the projection that add up to one of a circle map
  double narrowest = 0, widest = 0; // width over height of the training photos

  View view;
  Catalogue catalogue;
  Projection projection; // the eigenimages, then the circle maps
  Manifolds manifolds;
  Shortlist shortlist;
  Blocks blocks;
};

} // namespace eigenpose::detail

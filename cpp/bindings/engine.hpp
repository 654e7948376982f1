// The base class of Python's Model.
#pragma once

#include <pybind11/pybind11.h>

#include <memory>
#include <string_view>

#include "api/threads.hpp"
#include "finding.hpp"
#include "pool.hpp"

namespace eigenpose::bindings {

struct Engine {
  explicit Engine(std::string_view bytes)
      : tables(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()), scratch(tables) {
  }

  // Runs `query(scratch)`, without the GIL if the frame is large.
  template <class Query> auto with_scratch(const detail::Pixels& pixels, Query query) {
    // A smaller frame takes microseconds, and getting the GIL back can take milliseconds.
    constexpr int kLargePixels = 400'000;
    if (pixels.width * pixels.height < kLargePixels) {
      return query(scratch);
    }
    std::unique_ptr<detail::Scratch> own = scratches.take();
    const auto result = [&] {
      const pybind11::gil_scoped_release unlocked;
      own = own ? std::move(own) : std::make_unique<detail::Scratch>(tables);
      return query(*own);
    }();
    scratches.give_back(std::move(own));
    return result;
  }

  detail::Tables tables;
  detail::Scratch scratch; // for calls that hold the GIL throughout
  Pool<detail::Scratch> scratches;
  Pool<Finding> findings;

  // A batch takes this, or makes its own if another has.
  detail::Scratches spare;

  pybind11::tuple labels;
};

void bind_engine(pybind11::module_& module);
void bind_tracker(pybind11::module_& module);
void bind_training(pybind11::module_& module);

} // namespace eigenpose::bindings

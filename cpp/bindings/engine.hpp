// The base class of Python's Model.
#pragma once

#include <pybind11/pybind11.h>

#include <memory>
#include <string_view>

#include "api/threads.hpp"

namespace eigenpose::bindings {

struct Engine {
  explicit Engine(std::string_view bytes)
      : tables(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()), scratch(tables) {
  }

  detail::Tables tables;
  detail::Scratch scratch; // for calls that hold the GIL throughout

  // A call that releases the GIL takes this, or makes its own if another call has.
  detail::Memories spare;

  pybind11::tuple labels;
};

void bind_engine(pybind11::module_& module);
void bind_training(pybind11::module_& module);

} // namespace eigenpose::bindings

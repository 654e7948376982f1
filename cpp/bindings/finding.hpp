// Engine._find.
#pragma once

#include <pybind11/numpy.h>

#include <array>
#include <optional>
#include <vector>

#include "api/finding.hpp"
#include "find/find.hpp"

namespace eigenpose::bindings {

struct Engine;

// The memory for frames up to a size.
struct Finding {
  Finding(const detail::Tables& tables, int most_width, int most_height)
      : width(most_width), height(most_height), finder(tables, width, height),
        results(detail::most_found(width, height)) {}

  int width, height;
  detail::Finder finder;
  std::vector<Result> results;
};

// `region` is left, top, right and bottom.
pybind11::list find(Engine& engine, const pybind11::array& frame, double least_scale,
                    double most_scale, int object,
                    const std::optional<std::array<double, 4>>& region,
                    std::optional<std::size_t> count);

} // namespace eigenpose::bindings

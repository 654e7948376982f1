#include "finding.hpp"

#include "arrays.hpp"
#include "engine.hpp"
#include "result.hpp"

namespace py = pybind11;

namespace eigenpose::bindings {
namespace {

// It keeps room for the earlier frames too, within reason, so that sizes may take turns.
void make_room(std::unique_ptr<Finding>& memory, const detail::Tables& tables,
               const detail::Pixels& pixels) {
  constexpr std::int64_t kMostSharedPixels = 1U << 24U;
  if (memory && memory->finder.holds(pixels.width, pixels.height)) {
    return;
  }
  const int width = std::max(pixels.width, memory ? memory->width : 0);
  const int height = std::max(pixels.height, memory ? memory->height : 0);
  const bool shared = std::int64_t{width} * height <= kMostSharedPixels;
  memory.reset();
  memory = std::make_unique<Finding>(tables, shared ? width : pixels.width,
                                     shared ? height : pixels.height);
}

} // namespace

py::list find(Engine& engine, const py::array& frame, double least_scale, double most_scale,
              int object, const std::optional<std::array<double, 4>>& region,
              std::optional<std::size_t> count) {
  const detail::Pixels pixels = readable_pixels(frame, 0, engine.tables.blue_first);
  const detail::Window window =
      region ? detail::Window{(*region)[0], (*region)[1], (*region)[2], (*region)[3]}
             : detail::window_of({0, 0, 1, 1}, pixels);
  std::unique_ptr<Finding> memory = engine.findings.take();
  std::size_t found = 0;
  {
    const py::gil_scoped_release unlocked;
    make_room(memory, engine.tables, pixels);
    std::vector<Result>& results = memory->results;
    found = memory->finder.find(pixels, {least_scale, most_scale, object}, window, results.data(),
                                std::min(count.value_or(results.size()), results.size()));
  }
  py::list list;
  for (std::size_t i = 0; i < found; ++i) {
    list.append(to_python(memory->results[i], engine.labels));
  }
  engine.findings.give_back(std::move(memory));
  return list;
}

} // namespace eigenpose::bindings

// The steps of a query one by one, so that training needs no second copy of any.
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <array>
#include <limits>

#include "arrays.hpp"
#include "engine.hpp"
#include "query/judge.hpp"

namespace py = pybind11;

namespace eigenpose::bindings {
namespace {

using Floats = py::array_t<float, py::array::c_style | py::array::forcecast>;
using Bytes = py::array_t<std::uint8_t, py::array::c_style | py::array::forcecast>;

// The planes of a region, area-resampled: (planes, side, side).
Floats resample(const py::array& image, int side, int planes, std::array<double, 4> region,
                bool blue_first) {
  const detail::Pixels pixels = readable_pixels(image, 0, blue_first);
  Floats out({planes, side, side});
  float* row = out.mutable_data();
  const py::gil_scoped_release unlocked;
  const py::ssize_t pitch = detail::round_up(side, detail::kMaxLanes);
  detail::Buffer<float> cells(pitch * side * planes);
  detail::Resampler(detail::active_kernels())
      .resample(pixels, detail::window_of({region[0], region[1], region[2], region[3]}, pixels),
                {cells.data(), side, side, planes, pitch, pitch * side});
  for (py::ssize_t y = 0; y < py::ssize_t{planes} * side; ++y) {
    row = std::copy_n(cells.data() + y * pitch, side, row);
  }
  return out;
}

// A unit vector for each of a stack of images, and zeros for a blank one.
Floats vectorize(const py::array& stack, const Bytes& mask, int planes) {
  const detail::View view(static_cast<int>(mask.shape(0)), planes, {0, 0, 1, 1}, mask.data());
  detail::Pixels pixels = readable_pixels(stack, 1, false);
  const py::ssize_t count = stack.shape(0);
  const py::ssize_t stride = stack.strides(0);
  Floats out({count, py::ssize_t{view.cells()}});
  float* row = out.mutable_data();
  const py::gil_scoped_release unlocked;
  detail::Vectorizer vectorizer(detail::active_kernels(), view);
  detail::Buffer<std::int16_t> unit(view.padded_cells());
  for (py::ssize_t i = 0; i < count; ++i, pixels.data += stride) {
    const float scale = vectorizer.vectorize(pixels, unit.data()) ? 1 / detail::kUnit : 0;
    row = std::transform(unit.data(), unit.data() + view.cells(), row,
                         [&](std::int16_t cell) { return scale * static_cast<float>(cell); });
  }
  return out;
}

// The best match for one vector, before any calibration.
struct Raw {
  std::int32_t index, rival; // rival is -1 if there is none
  double angle;
  float score, misfit, surprise, spread;
};

py::array_t<Raw> raw_matches(const Engine& engine, const Floats& cells, detail::Search search,
                             int object) {
  const detail::Tables& tables = engine.tables;
  if (cells.ndim() != 2 || cells.shape(1) != tables.view.cells()) {
    throw py::value_error("the vectors do not have the model's length");
  }
  py::array_t<Raw> out(cells.shape(0));
  Raw* const rows = out.mutable_data();
  const py::gil_scoped_release unlocked;
  const detail::Judge judge(tables.catalogue, &detail::Object::plain);
  detail::Scratch scratch(tables);
  std::vector<float> padded(tables.view.padded_cells());
  for (py::ssize_t i = 0; i < cells.shape(0); ++i) {
    std::copy_n(cells.data(i), tables.view.cells(), padded.begin());
    tables.kernels->quantize(padded.data(), tables.view.padded_cells(), detail::kUnit,
                             scratch.cells.data());
    detail::find_matches(tables, detail::sight_of(tables, object, scratch), search, object,
                         scratch);
    if (scratch.matches.empty()) {
      throw py::value_error("a vector fits nowhere, or is not finite");
    }
    const detail::Match& best = detail::best_of(scratch.matches);
    const detail::Match* rival = judge.rival(best, scratch.matches);
    rows[i] = {best.object,          rival != nullptr ? rival->object : -1,
               judge.angle_of(best), best.score,
               best.misfit,          best.surprise,
               best.spread};
  }
  return out;
}

} // namespace

void bind_training(py::module_& module) {
  PYBIND11_NUMPY_DTYPE(Raw, index, rival, angle, score, misfit, surprise, spread);
  py::enum_<detail::Search>(module, "Search")
      .value("shortlist", detail::Search::shortlist)
      .value("exhaustive", detail::Search::exhaustive)
      .value("blocks", detail::Search::blocks);
  module.attr("ASPECT_TOLERANCE") = detail::kAspectTolerance;
  module.def("resample", resample);
  module.def("vectorize", vectorize);
  module.def("raw_matches", raw_matches);
  module.def("normalize_blocks", [](Floats features) {
    detail::normalize_blocks(features.mutable_data(),
                             static_cast<int>(features.size() / detail::kShortlistDims));
    return features;
  });
}

} // namespace eigenpose::bindings

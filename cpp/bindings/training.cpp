// The steps of a query one by one, so that training needs no second copy of any.
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <array>
#include <limits>

#include "arrays.hpp"
#include "engine.hpp"
#include "model/poses.hpp"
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

// The best match for one point and its rival, before any calibration.
struct Raw {
  std::int32_t index, rival; // rival is -1 if there is none
  double angle, tilt, rival_angle, rival_tilt;
  float score, misfit, surprise, spread;
};

py::array_t<Raw> raw_matches(const Engine& engine, const Floats& points, detail::Search search,
                             int object) {
  const detail::Tables& tables = engine.tables;
  if (points.ndim() != 2 || points.shape(1) != tables.components || tables.circle) {
    throw py::value_error("the points do not have the model's length, or it does not search");
  }
  py::array_t<Raw> out(points.shape(0));
  Raw* const rows = out.mutable_data();
  const py::gil_scoped_release unlocked;
  const detail::Catalogue& catalogue = tables.catalogue;
  detail::Scratch scratch(tables);
  for (py::ssize_t i = 0; i < points.shape(0); ++i) {
    std::copy_n(points.data(i), tables.components, scratch.point.begin());
    detail::prepare(tables, object, scratch);
    detail::find_matches(tables, search, object, scratch);
    if (scratch.matches.empty()) {
      throw py::value_error("a point fits nowhere, or is not finite");
    }
    const detail::Match& best = scratch.matches[0];
    const detail::Match* rival = detail::rival_of(catalogue, best, scratch.matches);
    const detail::Pose& other = (rival != nullptr ? *rival : best).pose;
    rows[i] = {best.pose.object,
               rival != nullptr ? other.object : -1,
               detail::angle_of(catalogue, best.pose),
               detail::tilt_of(catalogue, best.pose),
               detail::angle_of(catalogue, other),
               detail::tilt_of(catalogue, other),
               best.score,
               best.misfit,
               best.surprise,
               tables.manifolds.errors(best.pose).spread};
  }
  return out;
}

detail::Pose drawn_pose(const Engine& engine, int object, double angle, double tilt) {
  const detail::Catalogue& catalogue = engine.tables.catalogue;
  if (!catalogue.objects.at(object).drawing.present()) {
    throw py::value_error("the object has no drawing");
  }
  Result result = {object, Status::ok, angle};
  result.tilt = tilt;
  return detail::pose_of(catalogue, result);
}

// Fits the first object's drawing to photos of the model's region, from their (angle, tilt).
// Returns each one's misfit, chroma, angle and tilt.
Floats fit_photos(const Engine& engine, const py::array& stack, const Floats& poses) {
  const detail::Tables& tables = engine.tables;
  const detail::Object& object = tables.catalogue.objects[0];
  const auto& [width, height] = object.photo;
  const detail::Window& region = tables.region;
  detail::Scene scene = {
      readable_pixels(stack, 1, false),
      {region.left * width, region.top * height, region.right * width, region.bottom * height}};
  detail::Fitter fitter(*tables.kernels, tables.catalogue);
  Floats out({stack.shape(0), py::ssize_t{4}});
  for (py::ssize_t i = 0; i < stack.shape(0); ++i, scene.pixels.data += stack.strides(0)) {
    const detail::Drawing& drawing = object.drawing;
    const auto roll =
        static_cast<float>(drawing.spin * double{poses.at(i, 0)} * detail::kRadiansPerDegree);
    const detail::Fit fit = fitter.fit(
        scene, drawing,
        {drawn_pose(engine, 0, poses.at(i, 0), poses.at(i, 1)), {drawing.x, drawing.y, 1, roll}},
        {4, 1, 0, 1, true});
    const std::array<float, 4> row = {
        fit.misfit, fit.chroma, static_cast<float>(detail::angle_of(tables.catalogue, fit.pose)),
        static_cast<float>(detail::tilt_of(tables.catalogue, fit.pose))};
    std::copy(row.begin(), row.end(), out.mutable_data(i));
  }
  return out;
}

// An object's ink and opacity at a pose, as (2, row, column).
Floats draw(const Engine& engine, int object, double angle, double tilt) {
  const detail::Pose pose = drawn_pose(engine, object, angle, tilt);
  const detail::Drawing& drawing = engine.tables.catalogue.objects[object].drawing;
  detail::Canvas canvas(*engine.tables.kernels, engine.tables.catalogue);
  canvas.prepare(drawing);
  canvas.draw(pose);
  Floats out({2, drawing.rows, drawing.columns});
  std::copy_n(canvas.cells().ink, drawing.rows * drawing.columns, out.mutable_data(0));
  std::copy_n(canvas.cells().opacity, drawing.rows * drawing.columns, out.mutable_data(1));
  return out;
}

} // namespace

void bind_training(py::module_& module) {
  PYBIND11_NUMPY_DTYPE(Raw, index, rival, angle, tilt, rival_angle, rival_tilt, score, misfit,
                       surprise, spread);
  py::enum_<detail::Search>(module, "Search")
      .value("shortlist", detail::Search::shortlist)
      .value("exhaustive", detail::Search::exhaustive);
  module.attr("ASPECT_TOLERANCE") = detail::kAspectTolerance;
  module.def("resample", resample);
  module.def("vectorize", vectorize);
  module.def("raw_matches", raw_matches);
  module.def("fit_photos", fit_photos);
  module.def("draw", draw);
  module.def("search_bytes", [](const Engine& engine) { return engine.tables.search_bytes(); });
}

} // namespace eigenpose::bindings

#include "engine.hpp"

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <utility>

#include "arrays.hpp"
#include "fast_call.hpp"
#include "result.hpp"

namespace py = pybind11;
using namespace py::literals;

namespace eigenpose::bindings {
namespace {

EIGENPOSE_HOT py::object answer(Engine& engine, const detail::Pixels& pixels, int object) {
  const Result result = engine.with_scratch(pixels, [&](detail::Scratch& scratch) {
    return detail::predict(engine.tables, pixels, object, scratch);
  });
  return to_python(result, engine.labels);
}

struct Predict {
  using Self = Engine;
  static constexpr const char *kName = "predict", *kGeneral = "_predict";
  static constexpr Py_ssize_t kArguments = 1;
  static constexpr const char* kDoc =
      "predict($self, frame, label=None)\n--\n\n"
      "Say which object a frame shows and how it is turned.\n\n"
      "`frame` is an array, a Pillow image or a file path. Give `label` if the object is known.";

  static py::object usual(Engine& engine, PyObject* const* arguments) {
    const auto pixels = pixels_if_array(arguments[0], engine.tables.blue_first);
    return pixels ? answer(engine, *pixels, kAnyObject) : py::object();
  }
};

// Nothing if a frame needs decoding or converting first. `held` keeps the arrays alive.
std::optional<std::vector<detail::Pixels>> frames_of(const py::object& frames, bool blue_first,
                                                     std::size_t first, py::tuple& held) {
  std::vector<detail::Pixels> pixels;
  if (py::isinstance<py::array>(frames)) {
    const auto stack = frames.cast<py::array>();
    std::optional<detail::Pixels> frame = pixels_of(stack, 1, blue_first);
    if (!frame) {
      return std::nullopt;
    }
    pixels.assign(stack.shape(0), *frame);
    for (py::ssize_t i = 0; i < stack.shape(0); ++i) {
      pixels[i].data += i * stack.strides(0);
    }
    return pixels;
  }
  held = py::tuple(frames);
  for (const py::handle item : held) {
    std::optional<detail::Pixels> frame;
    try {
      frame = pixels_if_array(item, blue_first);
    } catch (const std::runtime_error& error) {
      throw py::value_error("frame " + std::to_string(first + pixels.size()) + ": " + error.what());
    }
    if (!frame) {
      return std::nullopt;
    }
    pixels.push_back(*frame);
  }
  return pixels;
}

// `frames` is one stacked array or a list of arrays, and error messages number them from `first`.
// Returns a record for each, or None as frames_of does.
py::object predict_batch(Engine& engine, const py::object& frames, std::size_t threads,
                         std::size_t first) {
  py::tuple held;
  const auto readable = frames_of(frames, engine.tables.blue_first, first, held);
  if (!readable) {
    return py::none();
  }
  const std::vector<detail::Pixels>& pixels = *readable;
  py::array_t<Result> results(static_cast<py::ssize_t>(pixels.size()));
  Result* out = results.mutable_data();
  detail::Scratches scratches = std::exchange(engine.spare, {});
  {
    const py::gil_scoped_release unlocked;
    detail::predict_many(engine.tables, pixels.data(), pixels.size(), first, threads, scratches,
                         out);
  }
  engine.spare = std::move(scratches);
  return std::move(results);
}

py::list candidates(Engine& engine, const py::array& frame, std::size_t most) {
  std::vector<Result> results(std::min<std::size_t>(most, engine.tables.catalogue.knots));
  const detail::Pixels pixels = readable_pixels(frame, 0, engine.tables.blue_first);
  results.resize(engine.with_scratch(pixels, [&](detail::Scratch& scratch) {
    return detail::candidates(engine.tables, pixels, scratch, results.data(), results.size());
  }));
  py::list list;
  for (const Result& result : results) {
    list.append(to_python(result, engine.labels));
  }
  return list;
}

py::array_t<float> project(Engine& engine, const py::array& frame) {
  const detail::Tables& tables = engine.tables;
  detail::Scratch& scratch = engine.scratch;
  if (!detail::look(tables, readable_pixels(frame, 0, tables.blue_first), scratch,
                    scratch.cells.data())) {
    std::fill(scratch.cells.begin(), scratch.cells.end(), 0);
  }
  tables.projection.apply(scratch.cells.data(), scratch.point.data());
  return py::array_t<float>(tables.components, scratch.point.data());
}

} // namespace

void bind_engine(py::module_& module) {
  PYBIND11_NUMPY_DTYPE(Result, index, status, angle, sigma, distance, reason, x, y, scale, roll,
                       tilt, turned, speed);

  FastCall<Predict>::bind(module, "Engine")
      .def(py::init<std::string_view>())
      .def_readwrite("_labels", &Engine::labels)
      .def("_answer",
           [](Engine& self, const py::array& frame, int object) {
             return answer(self, readable_pixels(frame, 0, self.tables.blue_first), object);
           })
      .def("_answer_batch", predict_batch)
      .def("_candidates", candidates)
      .def("_find", find)
      .def("_project", project);
  bind_tracker(module);
}

} // namespace eigenpose::bindings

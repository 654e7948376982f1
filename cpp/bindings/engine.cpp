#include "engine.hpp"

#include <pybind11/numpy.h>

#include <utility>

#include "arrays.hpp"
#include "result.hpp"

namespace py = pybind11;
using namespace py::literals;

namespace eigenpose::bindings {
namespace {

py::object answer(Engine& engine, const detail::Pixels& pixels, int object) {
  return to_python(detail::predict(engine.tables, pixels, object, engine.scratch), engine.labels);
}

// pybind11's dispatch costs a tenth of a query, so `predict` is a plain C method. It answers
// predict(array) itself, and leaves every other call, and every error, to Model._predict.
PyObject* predict(PyObject* self, PyObject* const* arguments, Py_ssize_t count,
                  PyObject* keywords) {
  try {
    // The method's descriptor has checked the type of `self`, so no cast need look it up.
    const auto held = reinterpret_cast<py::detail::instance*>(self)->get_value_and_holder();
    if (count == 1 && keywords == nullptr && held.holder_constructed() &&
        py::isinstance<py::array>(arguments[0])) {
      Engine& engine = *held.value_ptr<Engine>();
      const auto array = py::reinterpret_borrow<py::array>(arguments[0]);
      if (const auto pixels = pixels_of(array, 0, engine.tables.blue_first)) {
        return answer(engine, *pixels, kAnyObject).release().ptr();
      }
    }
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): raised again below
  }
  const auto general = py::reinterpret_steal<py::object>(PyObject_GetAttrString(self, "_predict"));
  return general ? PyObject_Vectorcall(general.ptr(), arguments, count, keywords) : nullptr;
}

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
      frame = py::isinstance<py::array>(item) ? pixels_of(item.cast<py::array>(), 0, blue_first)
                                              : frame;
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
py::object predict_batch(Engine& engine, const py::object& frames, int threads, std::size_t first) {
  py::tuple held;
  const auto readable = frames_of(frames, engine.tables.blue_first, first, held);
  if (!readable) {
    return py::none();
  }
  const std::vector<detail::Pixels>& pixels = *readable;
  py::array_t<Result> results(static_cast<py::ssize_t>(pixels.size()));
  Result* out = results.mutable_data();
  detail::Memories memories = std::exchange(engine.spare, {});
  {
    const py::gil_scoped_release unlocked;
    detail::predict_many(engine.tables, pixels.data(), pixels.size(), first, threads, memories,
                         out);
  }
  engine.spare = std::move(memories);
  return std::move(results);
}

py::list candidates(Engine& engine, const py::array& frame, std::size_t most) {
  std::vector<Result> results(std::min<std::size_t>(most, engine.tables.catalogue.knots));
  results.resize(detail::candidates(engine.tables,
                                    readable_pixels(frame, 0, engine.tables.blue_first),
                                    engine.scratch, results.data(), results.size()));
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

  py::class_<Engine> engine(module, "Engine");
  engine.def(py::init<std::string_view>())
      .def_readwrite("_labels", &Engine::labels)
      .def("_answer",
           [](Engine& self, const py::array& frame, int object) {
             return answer(self, readable_pixels(frame, 0, self.tables.blue_first), object);
           })
      .def("_answer_batch", predict_batch)
      .def("_candidates", candidates)
      .def("_project", project);

  static PyMethodDef method = {
      "predict", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(predict)),
      METH_FASTCALL | METH_KEYWORDS,
      "predict($self, frame, label=None)\n--\n\n"
      "Say which object a frame shows and how it is turned.\n\n"
      "`frame` is an array, a Pillow image or a file path. Give `label` if the object is known."};
  engine.attr("predict") = py::reinterpret_steal<py::object>(
      PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(engine.ptr()), &method));
}

} // namespace eigenpose::bindings

// eigenpose.Tracker.
#include "arrays.hpp"
#include "engine.hpp"
#include "fast_call.hpp"
#include "query/track.hpp"
#include "result.hpp"

namespace py = pybind11;
using namespace py::literals;

namespace eigenpose::bindings {
namespace {

struct Tracker {
  Tracker(py::object given_model, py::object given_readable)
      : model(std::move(given_model)), readable(std::move(given_readable)),
        engine(&model.cast<Engine&>()) {}

  py::object model;
  py::object readable; // makes an array of any frame
  Engine* engine;
  detail::Tracker state;
};

// On a copy, so that the state changes only under the GIL.
py::object update(Tracker& tracker, const detail::Pixels& pixels, double seconds) {
  Engine& engine = *tracker.engine;
  detail::Tracker state = tracker.state;
  const Result result = engine.with_scratch(pixels, [&](detail::Scratch& scratch) {
    return state.update(engine.tables, pixels, seconds, scratch);
  });
  tracker.state = state;
  return to_python(result, engine.labels);
}

struct Update {
  using Self = Tracker;
  static constexpr const char *kName = "update", *kGeneral = "_update";
  static constexpr Py_ssize_t kArguments = 2;
  static constexpr const char* kDoc =
      "update($self, frame, seconds)\n--\n\n"
      "Answer the next frame, with `turned` and `speed`. `seconds` is its time on any clock.";

  static py::object usual(Tracker& tracker, PyObject* const* arguments) {
    const auto pixels = pixels_if_array(arguments[0], tracker.engine->tables.blue_first);
    return pixels ? update(tracker, *pixels, py::handle(arguments[1]).cast<double>())
                  : py::object();
  }
};

} // namespace

void bind_tracker(py::module_& module) {
  auto type = FastCall<Update>::bind(module, "Tracker");
  type.doc() = "Follows one turning object through frames in order of time. See `Model.track`.";
  type.def(py::init<py::object, py::object>())
      .def(
          "_update",
          [](Tracker& self, const py::object& frame, double seconds) {
            const py::array array = self.readable(frame);
            return update(self, readable_pixels(array, 0, self.engine->tables.blue_first), seconds);
          },
          "frame"_a, "seconds"_a)
      .def(
          "reset", [](Tracker& self) { self.state = {}; },
          "Forget the object, the time and the count.");
}

} // namespace eigenpose::bindings

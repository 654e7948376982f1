// A plain C type with its numbers inline: one small allocation, which the collector need not see.
// A pybind11 class or a named tuple would add a tenth to the time of a query.
#include "result.hpp"

#include <structmember.h>

#include <array>
#include <cmath>
#include <cstddef>

#include "simd/code.hpp"

namespace py = pybind11;

namespace eigenpose::bindings {
namespace {

struct ResultObject {
  PyObject head;
  PyObject *label, *status, *reason;
  Result numbers;
};

constexpr Py_ssize_t kNumbers = offsetof(ResultObject, numbers);

// In the order of a pickle's arguments, so a new field goes last.
std::array<PyMemberDef, 14> members = {{
    {"label", T_OBJECT_EX, offsetof(ResultObject, label), READONLY, "The object; None if unknown."},
    {"angle", T_DOUBLE, kNumbers + offsetof(Result, angle), READONLY, "Degrees."},
    {"sigma", T_DOUBLE, kNumbers + offsetof(Result, sigma), READONLY,
     "The pose's standard error in degrees."},
    {"status", T_OBJECT_EX, offsetof(ResultObject, status), READONLY, "ok, ambiguous or unknown."},
    {"distance", T_DOUBLE, kNumbers + offsetof(Result, distance), READONLY,
     "The misfit; 1 is the limit."},
    {"reason", T_OBJECT_EX, offsetof(ResultObject, reason), READONLY,
     "A word for why it is not ok; empty if it is."},
    {"x", T_DOUBLE, kNumbers + offsetof(Result, x), READONLY,
     "The column of the training photos' origin."},
    {"y", T_DOUBLE, kNumbers + offsetof(Result, y), READONLY,
     "The row of the training photos' origin."},
    {"scale", T_DOUBLE, kNumbers + offsetof(Result, scale), READONLY,
     "1 at the training photos' size."},
    {"roll", T_DOUBLE, kNumbers + offsetof(Result, roll), READONLY,
     "Degrees, anticlockwise as displayed."},
    {"tilt", T_DOUBLE, kNumbers + offsetof(Result, tilt), READONLY,
     "Degrees; 90 looks straight down."},
    {"turned", T_DOUBLE, kNumbers + offsetof(Result, turned), READONLY,
     "From a tracker: degrees, counted through whole turns."},
    {"speed", T_DOUBLE, kNumbers + offsetof(Result, speed), READONLY,
     "From a tracker: degrees a second."},
    {},
}};

// These live as long as the process.
PyTypeObject* result_type = nullptr;
std::array<PyObject*, 3> status_words{};
std::array<PyObject*, static_cast<std::size_t>(Reason::lost) + 1> reason_words{};

PyObject* make(PyObject* label, PyObject* status, PyObject* reason, const Result& numbers) {
  ResultObject* result = PyObject_New(ResultObject, result_type);
  if (result != nullptr) {
    *result = {result->head, Py_NewRef(label), Py_NewRef(status), Py_NewRef(reason), numbers};
  }
  return reinterpret_cast<PyObject*>(result);
}

PyObject* unpickle(PyTypeObject* /*type*/, PyObject* arguments, PyObject* /*keywords*/) {
  ResultObject given = {{}, nullptr, nullptr, reason_words[0], {}};
  Result& n = given.numbers;
  const int parsed = PyArg_ParseTuple(arguments, "OddUd|Uddddddd", &given.label, &n.angle, &n.sigma,
                                      &given.status, &n.distance, &given.reason, &n.x, &n.y,
                                      &n.scale, &n.roll, &n.tilt, &n.turned, &n.speed);
  return parsed != 0 ? make(given.label, given.status, given.reason, n) : nullptr;
}

EIGENPOSE_HOT void destroy(PyObject* self) {
  const auto* result = reinterpret_cast<ResultObject*>(self);
  Py_DECREF(result->label);
  Py_DECREF(result->status);
  Py_DECREF(result->reason);
  PyObject_Free(self);
  Py_DECREF(result_type);
}

py::dict to_dict(py::handle self) {
  py::dict fields;
  for (const PyMemberDef* member = members.data(); member->name != nullptr; ++member) {
    fields[member->name] = self.attr(member->name);
  }
  return fields;
}

py::tuple values(py::handle self) { return to_dict(self).attr("values")(); }

// Results are compared by this, so that NaN equals NaN.
py::str exact_text(py::handle self) { return py::repr(values(self)); }

py::str short_text(py::handle self) {
  py::list parts;
  for (const auto& [name, value] : to_dict(self)) {
    if (!py::isinstance<py::float_>(value)) {
      if (!value.equal(py::str(""))) {
        parts.append(py::str("{}={!r}").format(name, value));
      }
    } else if (!std::isnan(value.cast<double>())) {
      parts.append(py::str("{}={!r}").format(name, value.attr("__round__")(3)));
    }
  }
  return py::str("Result({})").format(py::str(", ").attr("join")(parts));
}

} // namespace

EIGENPOSE_HOT py::object to_python(const Result& result, py::handle labels) {
  PyObject* label = result.index < 0 ? Py_None : PyTuple_GetItem(labels.ptr(), result.index);
  PyObject* status = status_words[static_cast<std::size_t>(result.status)];
  PyObject* reason = reason_words[static_cast<std::size_t>(result.reason)];
  PyObject* made = label != nullptr ? make(label, status, reason, result) : nullptr;
  if (made == nullptr) {
    throw py::error_already_set();
  }
  return py::reinterpret_steal<py::object>(made);
}

void bind_result(py::module_& module) {
  std::array<PyType_Slot, 4> slots = {{{Py_tp_members, members.data()},
                                       {Py_tp_new, reinterpret_cast<void*>(unpickle)},
                                       {Py_tp_dealloc, reinterpret_cast<void*>(destroy)},
                                       {}}};
  PyType_Spec specification = {"eigenpose.Result", sizeof(ResultObject), 0, Py_TPFLAGS_DEFAULT,
                               slots.data()};
  const py::handle type = PyType_FromSpec(&specification);
  if (!type) {
    throw py::error_already_set();
  }
  result_type = reinterpret_cast<PyTypeObject*>(type.ptr());
  status_words = {PyUnicode_InternFromString("ok"), PyUnicode_InternFromString("ambiguous"),
                  PyUnicode_InternFromString("unknown")};
  py::tuple reasons(reason_words.size());
  for (std::size_t i = 0; i < reason_words.size(); ++i) {
    reason_words[i] = PyUnicode_InternFromString(reason_word(static_cast<Reason>(i)));
    reasons[i] = py::handle(reason_words[i]);
  }
  module.attr("REASONS") = reasons; // by the codes that a batch's records hold

  const auto define = [&](const char* name, auto method, const char* doc = "") {
    type.attr(name) = py::cpp_function(method, py::is_method(type), py::name(name), doc);
  };
  type.attr("__doc__") = "The answer for one frame. What was not measured is NaN.";
  define("to_dict", to_dict, "Every field by its name.");
  define("__repr__", short_text);
  define("__reduce__", [type](py::handle self) { return py::make_tuple(type, values(self)); });
  define("__eq__", [type](py::handle self, py::handle other) {
    return py::isinstance(other, type) && exact_text(self).equal(exact_text(other));
  });
  define("__hash__", [](py::handle self) { return py::hash(exact_text(self)); });
  module.attr("Result") = type;
}

} // namespace eigenpose::bindings

// A plain C type with its numbers inline: one small allocation, which the collector need not see.
// A pybind11 class or a named tuple would add a tenth to the time of a query.
#include "result.hpp"

#include <structmember.h>

#include <array>
#include <cstddef>

namespace py = pybind11;

namespace eigenpose::bindings {
namespace {

struct ResultObject {
  PyObject head;
  PyObject* label;
  PyObject* status;
  double angle, sigma, distance;
};

// These live as long as the process.
PyTypeObject* result_type = nullptr;
std::array<PyObject*, 3> status_names{};

PyObject* make(PyObject* label, double angle, double sigma, PyObject* status, double distance) {
  ResultObject* result = PyObject_New(ResultObject, result_type);
  if (result != nullptr) {
    *result = {result->head, Py_NewRef(label), Py_NewRef(status), angle, sigma, distance};
  }
  return reinterpret_cast<PyObject*>(result);
}

PyObject* unpickle(PyTypeObject* /*type*/, PyObject* arguments, PyObject* /*keywords*/) {
  ResultObject given{};
  const int parsed = PyArg_ParseTuple(arguments, "OddUd", &given.label, &given.angle, &given.sigma,
                                      &given.status, &given.distance);
  return parsed != 0 ? make(given.label, given.angle, given.sigma, given.status, given.distance)
                     : nullptr;
}

void destroy(PyObject* self) {
  Py_DECREF(reinterpret_cast<ResultObject*>(self)->label);
  Py_DECREF(reinterpret_cast<ResultObject*>(self)->status);
  PyObject_Free(self);
  Py_DECREF(result_type);
}

py::tuple fields(py::handle self) {
  return py::make_tuple(self.attr("label"), self.attr("angle"), self.attr("sigma"),
                        self.attr("status"), self.attr("distance"));
}

py::str text(py::handle self) {
  return py::str("Result(label={!r}, angle={!r}, sigma={!r}, status={!r}, distance={!r})")
      .format(*fields(self));
}

} // namespace

py::object to_python(const Result& result, py::handle labels) {
  PyObject* label = result.index < 0 ? Py_None : PyTuple_GetItem(labels.ptr(), result.index);
  PyObject* status = status_names[static_cast<std::size_t>(result.status)];
  PyObject* made =
      label != nullptr ? make(label, result.angle, result.sigma, status, result.distance) : nullptr;
  if (made == nullptr) {
    throw py::error_already_set();
  }
  return py::reinterpret_steal<py::object>(made);
}

void bind_result(py::module_& module) {
  static std::array<PyMemberDef, 6> members = {{
      {"label", T_OBJECT, offsetof(ResultObject, label), READONLY, "The object; None if unknown."},
      {"angle", T_DOUBLE, offsetof(ResultObject, angle), READONLY, "Degrees; NaN if unknown."},
      {"sigma", T_DOUBLE, offsetof(ResultObject, sigma), READONLY, "The angle's standard error."},
      {"status", T_OBJECT, offsetof(ResultObject, status), READONLY, "ok, ambiguous or unknown."},
      {"distance", T_DOUBLE, offsetof(ResultObject, distance), READONLY,
       "The misfit; 1 is the limit."},
      {},
  }};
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
  status_names = {PyUnicode_InternFromString("ok"), PyUnicode_InternFromString("ambiguous"),
                  PyUnicode_InternFromString("unknown")};

  const auto define = [&](const char* name, auto method) {
    type.attr(name) = py::cpp_function(method, py::is_method(type), py::name(name));
  };
  type.attr("__doc__") = "The answer for one frame.";
  define("__repr__", text);
  define("__reduce__", [type](py::handle self) { return py::make_tuple(type, fields(self)); });
  // Through the text, so that two refusals, whose angles are NaN, are equal.
  define("__eq__", [type](py::handle self, py::handle other) {
    return py::isinstance(other, type) && text(self).equal(text(other));
  });
  define("__hash__", [](py::handle self) { return py::hash(text(self)); });
  module.attr("Result") = type;
}

} // namespace eigenpose::bindings

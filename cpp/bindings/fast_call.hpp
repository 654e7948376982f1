// pybind11's dispatch and casts cost a tenth of a query, so a method that is called for each frame
// is a plain C one. It answers its usual call itself, and leaves every other call, and every error,
// to a general method.
#pragma once

#include <pybind11/pybind11.h>

namespace eigenpose::bindings {

// A `Call` has the members
//   Self: the bound C++ class
//   kName, kGeneral: the names of the fast and the general method; kDoc; kArguments: how many
//   usual(Self&, arguments): the result, or a null object if the call is not the usual one
template <class Call> class FastCall {
  using Self = typename Call::Self;

public:
  // Binds the class, with room in each instance for the address of its C++ object.
  static pybind11::class_<Self> bind(pybind11::module_& module, const char* name) {
    pybind11::class_<Self> type(module, name,
                                pybind11::custom_type_setup([](PyHeapTypeObject* heap) {
                                  offset = heap->ht_type.tp_basicsize;
                                  heap->ht_type.tp_basicsize += sizeof(Self*);
                                }));
    static PyMethodDef method = {Call::kName,
                                 reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call)),
                                 METH_FASTCALL | METH_KEYWORDS, Call::kDoc};
    type.attr(Call::kName) = pybind11::reinterpret_steal<pybind11::object>(
        PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(type.ptr()), &method));
    return type;
  }

private:
  // The method's descriptor has checked the type of `self`.
  static PyObject* call(PyObject* self, PyObject* const* arguments, Py_ssize_t count,
                        PyObject* keywords) {
    Self*& address = *reinterpret_cast<Self**>(reinterpret_cast<char*>(self) + offset);
    try {
      if (address != nullptr && count == Call::kArguments && keywords == nullptr) {
        if (pybind11::object result = Call::usual(*address, arguments)) {
          return result.release().ptr();
        }
      }
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): raised again below
    }
    const auto general =
        pybind11::reinterpret_steal<pybind11::object>(PyObject_GetAttrString(self, Call::kGeneral));
    PyObject* result =
        general ? PyObject_Vectorcall(general.ptr(), arguments, count, keywords) : nullptr;
    // An answer shows that the C++ object has been constructed.
    if (result != nullptr && address == nullptr) {
      address = pybind11::handle(self).cast<Self*>();
    }
    return result;
  }

  static inline Py_ssize_t offset = 0;
};

} // namespace eigenpose::bindings

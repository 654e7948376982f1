// eigenpose.Result.
#pragma once

#include <pybind11/pybind11.h>

#include "eigenpose/eigenpose.hpp"

namespace eigenpose::bindings {

void bind_result(pybind11::module_& module);

// `labels` is a tuple with an entry for each object.
pybind11::object to_python(const Result& result, pybind11::handle labels);

} // namespace eigenpose::bindings

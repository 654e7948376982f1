// eigenpose._core
#include <pybind11/numpy.h>

#include <array>

#include "engine.hpp"
#include "model/migration.hpp"
#include "result.hpp"

namespace py = pybind11;

namespace eigenpose::bindings {
namespace {

const std::uint8_t* data_of(std::string_view bytes) {
  return reinterpret_cast<const std::uint8_t*>(bytes.data());
}

// The shared sections and then each object's, in the current format and read-only.
py::list sections(const py::bytes& file) {
  constexpr std::array<const char*, 4> kTypes = {"u1", "<i2", "<i4", "<f4"};
  const std::string_view bytes = file;
  py::list groups;
  for (const detail::Group& group : detail::current_groups(data_of(bytes), bytes.size())) {
    py::dict arrays;
    for (const detail::Section& section : group.sections) {
      const py::dtype type(kTypes[static_cast<std::size_t>(section.element)]);
      // With no base, the data is copied.
      py::array array(type, static_cast<py::ssize_t>(section.count), section.data,
                      section.own ? py::handle() : py::handle(file));
      array.attr("flags").attr("writeable") = false;
      arrays[py::cast(section.tag)] = array;
    }
    groups.append(arrays);
  }
  return groups;
}

} // namespace
} // namespace eigenpose::bindings

PYBIND11_MODULE(_core, module) {
  using namespace eigenpose;
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      py::set_error(PyExc_ValueError, error.what());
    }
  });
  module.def("simd", simd, "The instruction set in use: 'avx512', 'avx2', 'neon' or 'scalar'.");
  module.def("sections", bindings::sections);
  module.def("check_header", [](std::string_view header, std::uint64_t size) {
    detail::check_header(bindings::data_of(header),
                         header.size() < detail::kHeaderBytes ? header.size() : size);
  });
  module.attr("FORMAT_VERSION") = detail::kFormatVersion;
  bindings::bind_result(module);
  bindings::bind_engine(module);
  bindings::bind_training(module);
}

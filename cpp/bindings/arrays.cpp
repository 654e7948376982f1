#include "arrays.hpp"

#include "image/vectorize.hpp"

namespace py = pybind11;

namespace eigenpose::bindings {
namespace {

std::optional<detail::Sample> sample_of(const py::dtype& type) {
  if (type.byteorder() == '>') {
    return std::nullopt;
  }
  switch (type.char_()) {
  case 'B':
    return detail::Sample::u8;
  case 'H':
    return detail::Sample::u16;
  case 'f':
    return detail::Sample::f32;
  case 'd':
    return detail::Sample::f64;
  default:
    return std::nullopt;
  }
}

} // namespace

EIGENPOSE_HOT std::optional<detail::Pixels> pixels_of(const py::array& array, int first_axis,
                                                      bool blue_first) {
  const std::optional<detail::Sample> sample = sample_of(array.dtype());
  if (!sample) {
    return std::nullopt;
  }
  const py::ssize_t axes = array.ndim() - first_axis;
  const py::ssize_t* shape = array.shape() + first_axis;
  const py::ssize_t* strides = array.strides() + first_axis;
  if (axes != 2 && (axes != 3 || shape[2] < 1 || shape[2] > 4)) {
    throw py::value_error(std::string(first_axis == 0 ? "an image" : "each image of a stack") +
                          " has the shape (height, width) or (height, width, 1 to 4 channels), "
                          "but this array has " +
                          std::string(py::str(array.attr("shape"))));
  }
  detail::check_size(shape[1], shape[0]);
  const bool colour = axes == 3 && shape[2] >= 3;
  return detail::Pixels{static_cast<const std::uint8_t*>(array.data()),
                        static_cast<int>(shape[1]),
                        static_cast<int>(shape[0]),
                        colour ? 3 : 1,
                        strides[0],
                        strides[1],
                        colour ? strides[2] : 0,
                        *sample,
                        blue_first,
                        axes == 3 ? static_cast<int>(shape[2]) : 1};
}

EIGENPOSE_HOT std::optional<detail::Pixels> pixels_if_array(py::handle frame, bool blue_first) {
  return py::isinstance<py::array>(frame)
             ? pixels_of(py::reinterpret_borrow<py::array>(frame), 0, blue_first)
             : std::nullopt;
}

detail::Pixels readable_pixels(const py::array& array, int first_axis, bool blue_first) {
  const std::optional<detail::Pixels> pixels = pixels_of(array, first_axis, blue_first);
  if (!pixels) {
    throw py::type_error("the array must be uint8, uint16, float32 or float64");
  }
  return *pixels;
}

} // namespace eigenpose::bindings

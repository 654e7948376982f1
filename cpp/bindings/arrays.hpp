// NumPy arrays as the core's images, without a copy.
#pragma once

#include <pybind11/numpy.h>

#include <optional>

#include "simd/kernels.hpp"

namespace eigenpose::bindings {

// The image in the axes from `first_axis` on. Nothing if the array's type of number needs
// converting first. Throws for a shape that is no image.
std::optional<detail::Pixels> pixels_of(const pybind11::array& array, int first_axis,
                                        bool blue_first);

// As pixels_of, for one frame that may be no array at all.
std::optional<detail::Pixels> pixels_if_array(pybind11::handle frame, bool blue_first);

// As pixels_of, for callers that have converted already.
detail::Pixels readable_pixels(const pybind11::array& array, int first_axis, bool blue_first);

} // namespace eigenpose::bindings

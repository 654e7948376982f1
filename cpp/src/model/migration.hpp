// Files of earlier formats, as the sections of the current one.
#pragma once

#include "model/file.hpp"

namespace eigenpose::detail {

// The shared group, then one for each object. They may point into `bytes`.
std::vector<Group> current_groups(const std::uint8_t* bytes, std::size_t size);

} // namespace eigenpose::detail

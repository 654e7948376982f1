// From the sections of a file to the typed model.
#pragma once

#include "model/catalogue.hpp"

namespace eigenpose::detail {

// Throws ErrorCode::bad_model for anything but a whole, valid file of any released format.
StoredModel read_model(const std::uint8_t* bytes, std::size_t size);

} // namespace eigenpose::detail

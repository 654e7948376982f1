// Many frames on several threads.
#pragma once

#include <memory>

#include "query/query.hpp"

namespace eigenpose::detail {

// One for each thread. It grows as needed, and can serve call after call.
using Scratches = std::vector<std::unique_ptr<Scratch>>;

// Spreads frames over no more threads than there are cores. They live for this call only, so a fork
// finds none. If frames are bad, throws for the first of them, with its number, counted from
// `first_number`.
void predict_many(const Tables& tables, const Pixels* frames, std::size_t count,
                  std::size_t first_number, std::size_t threads, Scratches& scratches,
                  Result* results);

} // namespace eigenpose::detail

// What a C++ programmer would write in Eigen, for 128x128 8-bit frames. It returns a row's index.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

using Peer = std::function<int(const std::uint8_t* frame)>;

// `basis` has 32 rows of 1,024, and `points` a row of 32 for each view.
[[gnu::visibility("default")]] Peer nearest_view(const std::vector<float>& basis,
                                                 const std::vector<float>& points);

// Files that follow docs/format.md answer as it says, and any other is refused with a reason.
#include <cmath>
#include <filesystem>

#include "check.hpp"
#include "fixtures.hpp"

using namespace eigenpose;
namespace fs = std::filesystem;

namespace {

std::string refusal_of(const Bytes& file) {
  return refusal(ErrorCode::bad_model, [&] { Model::from_memory(file.data(), file.size()); });
}

void check_whole(const fs::path& path) {
  about(path.string());
  // The bytes need no alignment, and need not outlive the call.
  Bytes file = read_bytes(path.string());
  file.insert(file.begin(), 0);
  const Model model = Model::from_memory(file.data() + 1, file.size() - 1);
  file = Bytes();

  Workspace workspace(model);
  for (const double degrees : {17.0, 45.0, 82.0}) {
    const double radians = degrees * std::atan(1.0) / 45;
    Bytes pixels;
    for (int y = -40; y < 40; ++y) {
      for (int x = -40; x < 40; ++x) {
        const double level = 128 + 2 * (x * std::cos(radians) + y * std::sin(radians));
        pixels.insert(pixels.end(), 3, static_cast<std::uint8_t>(level));
      }
    }
    const Result result = model.predict({pixels.data(), 80, 80, 0, PixelFormat::rgb}, workspace);
    CHECK(result.status == Status::ok && model.label(result.index) == "ramp");
    CHECK_NEAR(result.angle, degrees, 0.2);
  }
}

void check_accidents(const Bytes& file) {
  for (std::size_t at = 0; at < file.size(); ++at) {
    about("byte " + std::to_string(at));
    CHECK_HOLDS(refusal_of(Bytes(file.data(), file.data() + at)), at < 8 ? "not an" : "cut short");
    Bytes changed = file;
    changed[at] ^= 0x10U;
    CHECK_HOLDS(refusal_of(changed), at < 24 ? "model" : "checksum");
  }
  Bytes longer = file;
  longer.push_back(0);
  CHECK_HOLDS(refusal_of(longer), "longer than its header says");
}

} // namespace

void run() {
  for (const auto& entry : fs::directory_iterator(fixture_path("crafted/whole"))) {
    check_whole(entry.path());
  }
  check_accidents(read_bytes(fixture_path("crafted/whole/plain.epose")));

  int damaged = 0;
  for (const auto& entry : fs::directory_iterator(fixture_path("crafted/damaged"))) {
    about(entry.path().string());
    CHECK_HOLDS(refusal_of(read_bytes(entry.path().string())), entry.path().stem().string());
    ++damaged;
  }
  CHECK(damaged > 100);
}

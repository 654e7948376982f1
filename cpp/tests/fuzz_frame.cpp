// Any frame is either refused or answered soundly, and leaves no trace in the workspace.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>
#include <cstring>

#include "fixtures.hpp"

using namespace eigenpose;

namespace {

constexpr int kMaxPixels = 1 << 15;

struct Target {
  explicit Target(const std::string& name)
      : model(Model::load(fixture_path(name))), workspace(model) {
    for (int i = 0; i < 3 * 8 * 8; ++i) {
      ramp.push_back(static_cast<std::uint8_t>(i));
    }
    first = answer_ramp();
  }

  Result answer_ramp() {
    return model.predict({ramp.data(), 8, 8, 0, PixelFormat::rgb}, workspace);
  }

  Model model;
  Workspace workspace;
  Bytes ramp;
  Result first{};
};

std::vector<Target> load_targets() {
  std::vector<Target> targets;
  for (const std::string name : kTrained) {
    targets.emplace_back("trained/" + name + "/model.epose");
  }
  // These take any aspect ratio.
  for (const std::string name : {"wide", "cropped", "colour", "open-blocks"}) {
    targets.emplace_back("crafted/whole/" + name + ".epose");
  }
  return targets;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static std::vector<Target> targets = load_targets();
  FuzzedDataProvider input(data, size);
  Target& target = targets[input.ConsumeIntegralInRange<std::size_t>(0, targets.size() - 1)];
  const int format = input.ConsumeIntegralInRange(0, 9);
  const int width = input.ConsumeIntegralInRange(1, input.ConsumeBool() ? kMaxPixels / 4 : 180);
  const int height = input.ConsumeBool() && width <= 180
                         ? width
                         : input.ConsumeIntegralInRange(1, kMaxPixels / width);
  const std::ptrdiff_t row = width * std::array{1, 2, 4, 3, 3, 4, 4, 2, 2, 1}[format];
  const std::ptrdiff_t pitch =
      std::max<std::ptrdiff_t>(row + input.ConsumeIntegralInRange(-1, 9), 1);
  const bool bottom_up = input.ConsumeBool();

  // Exactly the frame's bytes, so that the sanitizer sees any read beyond them.
  Bytes pixels(pitch * (height - 1) + row);
  const Bytes pattern = input.ConsumeRemainingBytes<std::uint8_t>();
  for (std::size_t at = 0; !pattern.empty() && at < pixels.size(); at += pattern.size()) {
    std::memcpy(&pixels[at], pattern.data(), std::min(pattern.size(), pixels.size() - at));
  }
  const Frame frame = {&pixels[bottom_up ? pitch * (height - 1) : 0], width, height,
                       bottom_up ? -pitch : pitch, PixelFormat(format)};
  try {
    query_soundly(target.model, frame, target.workspace);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::bad_frame) {
      std::abort();
    }
  }
  if (!identical(target.answer_ramp(), target.first)) {
    std::abort();
  }
  return 0;
}

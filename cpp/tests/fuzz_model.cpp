// Any file is either refused, or is a model that answers soundly.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <random>

#include "fixtures.hpp"
#include "model/file.hpp"

using namespace eigenpose;

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

constexpr int kSide = 40;

// Without a valid size and checksum, no mutation would get past the header.
Bytes sealed(const std::uint8_t* data, std::uint64_t size) {
  Bytes file(data, data + size);
  if (size >= detail::kHeaderBytes) {
    const std::uint32_t checksum =
        detail::crc32(file.data() + detail::kHeaderBytes, size - detail::kHeaderBytes);
    std::memcpy(&file[12], &checksum, sizeof checksum);
    std::memcpy(&file[16], &size, sizeof size);
  }
  return file;
}

// Two ramps, which the seeds know; one with a corner hidden, which sends them on to
// `occlusion`; and a texture.
std::vector<Bytes> pictures() {
  std::vector<Bytes> all;
  for (const auto& [across, down, hidden] :
       {std::array{1, 2, 0}, {-2, 0, 0}, {2, 1, kSide / 3}, {101, 67, 0}}) {
    Bytes& pixels = all.emplace_back();
    for (int i = 0; i < kSide * kSide; ++i) {
      const int y = i / kSide, x = i % kSide;
      const int level = x < hidden && y < hidden ? 255 : 90 + x * across + y * down;
      pixels.insert(pixels.end(), 3, static_cast<std::uint8_t>(level));
    }
  }
  return all;
}

void predict(const Model& model) {
  Workspace workspace(model);
  std::vector<Result> first;
  const std::vector<Bytes> all = pictures();
  std::vector<Frame> frames;
  for (const Bytes& pixels : all) {
    frames.push_back({pixels.data(), kSide, kSide, 0, PixelFormat::rgb});
    first.push_back(model.predict(frames.back(), workspace));
    query_soundly(model, frames.back(), workspace);
  }
  // No frame leaves a trace in the workspace.
  std::vector<Result> again(frames.size());
  model.predict_batch(frames.data(), frames.size(), workspace, again.data());
  if (!std::equal(first.begin(), first.end(), again.begin(), identical)) {
    std::abort();
  }
}

void find(const Model& model) {
  std::optional<Finder> finder;
  try {
    finder.emplace(model, kSide, kSide);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::bad_model) { // it has no outlines
      return;
    }
    throw;
  }
  for (const Bytes& pixels : pictures()) {
    std::array<Result, 4> results{};
    const std::size_t count = finder->find({pixels.data(), kSide, kSide, 0, PixelFormat::rgb},
                                           results.data(), results.size());
    for (std::size_t i = 0; i < count; ++i) {
      const Result& found = results.at(i);
      if (found.index < 0 || found.status == Status::unknown || !(found.distance <= 1) ||
          !std::isfinite(found.angle + found.sigma + found.x + found.y + found.scale)) {
        std::abort();
      }
    }
  }
}

// Half the time, one at an edge of what some section allows.
float changed(float value, std::minstd_rand& random) {
  constexpr std::array<float, 18> kEdges = {0, 1e-30F, 2e-9F, 2e-6F, 2e-4F, 0.05F, 0.4F, 1,   2, 4,
                                            8, 160,    360,   1e3F,  4096,  1e5F,  1e6F, 1e9F};
  const float sign = random() % 5 == 0 ? -1 : 1;
  return sign * (random() % 2 == 0 ? kEdges.at(random() % kEdges.size())
                                   : value * std::exp2(static_cast<float>(random() % 13) / 2 - 3));
}

} // namespace

// Most of a file is in a few large sections, so blind changes would seldom reach the small ones
// that size and place everything.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  const Bytes file = sealed(data, size);
  try {
    const std::vector<detail::Group> groups = detail::parse_file(file.data(), size);
    const auto& sections = groups[random() % groups.size()].sections;
    if (!sections.empty() && random() % 8 != 0) {
      const detail::Section& section = sections[random() % sections.size()];
      std::uint8_t* const first = data + (section.data - file.data());
      if (section.count > 0 && section.element == detail::Element::f32) {
        std::uint8_t* const at = first + random() % section.count * sizeof(float);
        float value = 0;
        std::memcpy(&value, at, sizeof value);
        value = changed(value, random);
        std::memcpy(at, &value, sizeof value);
      } else if (section.count > 0) {
        const std::size_t bytes = section.count << static_cast<unsigned>(section.element);
        LLVMFuzzerMutate(first, bytes, bytes);
      }
      return size;
    }
  } catch (const Error&) { // NOLINT(bugprone-empty-catch): it has no sections to choose from
  }
  return LLVMFuzzerMutate(data, size, most);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Bytes file = sealed(data, size);
  std::optional<Model> model;
  try {
    model = Model::from_memory(file.data(), file.size());
    file = Bytes();
    find(*model);
    predict(*model);
  } catch (const Error& error) {
    if (error.code() != (model ? ErrorCode::bad_frame : ErrorCode::bad_model)) {
      std::abort();
    }
  }
  return 0;
}

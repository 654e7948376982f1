// Any file is either refused, or is a model that answers soundly.
#include <cstdlib>
#include <cstring>
#include <optional>

#include "fixtures.hpp"
#include "model/file.hpp"

using namespace eigenpose;

namespace {

// Without a valid size and checksum, no mutation would get past the header.
void seal(Bytes& file) {
  if (file.size() >= detail::kHeaderBytes) {
    const std::uint64_t size = file.size();
    const std::uint32_t checksum =
        detail::crc32(file.data() + detail::kHeaderBytes, size - detail::kHeaderBytes);
    std::memcpy(&file[12], &checksum, sizeof checksum);
    std::memcpy(&file[16], &size, sizeof size);
  }
}

// Two ramps, which the seeds know, and a texture, which sends them on to their blocks.
void query(const Model& model) {
  constexpr int kSide = 12;
  Workspace workspace(model);
  for (const auto& [across, down] : {std::pair{5, 9}, {-7, -1}, {101, 67}}) {
    Bytes pixels(3 * kSide * kSide);
    for (int i = 0; i < 3 * kSide * kSide; ++i) {
      pixels[i] = static_cast<std::uint8_t>(90 + i / 3 % kSide * across + i / 3 / kSide * down);
    }
    const std::vector<Frame> batch(5, {pixels.data(), kSide, kSide, 0, PixelFormat::rgb});
    query_soundly(model, batch[0], workspace);
    std::vector<Result> results(batch.size());
    model.predict_batch(batch.data(), batch.size(), workspace, results.data());
    if (!identical(results.front(), results.back())) {
      std::abort();
    }
  }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Bytes file(data, data + size);
  seal(file);
  std::optional<Model> model;
  try {
    model = Model::from_memory(file.data(), file.size());
    file = Bytes();
    query(*model);
  } catch (const Error& error) {
    if (error.code() != (model ? ErrorCode::bad_frame : ErrorCode::bad_model)) {
      std::abort();
    }
  }
  return 0;
}

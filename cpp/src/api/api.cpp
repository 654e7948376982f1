// The public C++ API: it checks arguments, and hands them to the query.
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "api/batch.hpp"
#include "find/find.hpp"
#include "model/file.hpp"
#include "query/query.hpp"
#include "query/track.hpp"

namespace eigenpose {
namespace {

using detail::pixels_of;
using detail::Sample;

struct Layout {
  Sample sample;
  int sample_bytes, samples;
  bool blue_first;
  int first = 0; // the sample of a pixel that is read first
};

// In the order of PixelFormat.
constexpr std::array<Layout, 9> kLayouts = {{{Sample::u8, 1, 1, false},
                                             {Sample::u16, 2, 1, false},
                                             {Sample::f32, 4, 1, false},
                                             {Sample::u8, 1, 3, false},
                                             {Sample::u8, 1, 3, true},
                                             {Sample::u8, 1, 4, false},
                                             {Sample::u8, 1, 4, true},
                                             {Sample::u8, 1, 2, false},
                                             {Sample::u8, 1, 2, false, 1}}};

const detail::Object& object_at(const detail::Tables& tables, int index) {
  const auto& objects = tables.catalogue.objects;
  if (index < 0 || index >= static_cast<int>(objects.size())) {
    throw Error(ErrorCode::bad_argument, "there is no object " + std::to_string(index) +
                                             " among the model's " +
                                             std::to_string(objects.size()));
  }
  return objects[index];
}

std::vector<std::uint8_t> read_file(const std::string& utf8_path) {
  const std::filesystem::path path = std::filesystem::u8path(utf8_path);
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(path, failure);
  if (failure) {
    throw Error(ErrorCode::io, failure.message());
  }
  std::ifstream file(path, std::ios::binary);
  std::vector<std::uint8_t> bytes;
  const auto read_up_to = [&](std::uintmax_t end) {
    const std::size_t done = bytes.size();
    bytes.resize(end);
    if (!file.read(reinterpret_cast<char*>(bytes.data() + done),
                   static_cast<std::streamsize>(end - done))) {
      throw Error(ErrorCode::io, "the file cannot be read");
    }
  };
  read_up_to(std::min<std::uintmax_t>(size, detail::kHeaderBytes));
  detail::check_header(bytes.data(), size);
  read_up_to(size);
  return bytes;
}

} // namespace

detail::Pixels detail::pixels_of(const Frame& frame, const void* next) {
  if (static_cast<std::size_t>(frame.format) >= kLayouts.size()) {
    throw Error(ErrorCode::bad_frame, "the frame's pixel format is unknown");
  }
  if (frame.data == nullptr) {
    throw Error(ErrorCode::bad_frame, "the frame's data pointer is null");
  }
  check_size(frame.width, frame.height);
  const Layout& layout = kLayouts[static_cast<std::size_t>(frame.format)];
  const std::ptrdiff_t pixel = std::ptrdiff_t{layout.sample_bytes} * layout.samples;
  const std::ptrdiff_t row = pixel * frame.width;
  if (frame.stride != 0 && frame.stride < row && frame.stride > -row) {
    throw Error(ErrorCode::bad_frame, "the frame's stride is shorter than a row; give it in bytes");
  }
  return {static_cast<const std::uint8_t*>(frame.data) + layout.first,
          frame.width,
          frame.height,
          layout.samples < 3 ? 1 : 3,
          frame.stride != 0 ? frame.stride : row,
          pixel,
          layout.sample_bytes,
          layout.sample,
          layout.blue_first,
          layout.samples,
          static_cast<const std::uint8_t*>(next)};
}

Model::Model(std::shared_ptr<const detail::Tables> tables) : tables_(std::move(tables)) {}

Model Model::load(const std::string& utf8_path) {
  try {
    const std::vector<std::uint8_t> bytes = read_file(utf8_path);
    return from_memory(bytes.data(), bytes.size());
  } catch (const Error& error) {
    throw Error(error.code(), utf8_path + ": " + error.what());
  }
}

Model Model::from_memory(const void* bytes, std::size_t size) {
  if (bytes == nullptr && size > 0) {
    throw Error(ErrorCode::bad_argument, "the pointer to the model's bytes is null");
  }
  return Model(
      std::make_shared<const detail::Tables>(static_cast<const std::uint8_t*>(bytes), size));
}

int Model::size() const noexcept { return static_cast<int>(tables_->catalogue.objects.size()); }
const std::string& Model::label(int index) const { return object_at(*tables_, index).label; }
double Model::period(int index) const { return object_at(*tables_, index).period; }

detail::Scratch& Model::scratch_of(Workspace& workspace) const {
  if (workspace.tables_ != tables_) {
    throw Error(ErrorCode::bad_argument, "the workspace was made from another model");
  }
  return *workspace.scratch_;
}

Result Model::predict(const Frame& frame, Workspace& workspace, int object) const {
  if (object != kAnyObject) {
    object_at(*tables_, object);
  }
  return detail::predict(*tables_, pixels_of(frame), object, scratch_of(workspace));
}

void Model::predict_batch(const Frame* frames, std::size_t count, Workspace& workspace,
                          Result* results) const {
  const auto read = [&](std::size_t i) {
    return pixels_of(frames[i], i + 1 < count ? frames[i + 1].data : nullptr);
  };
  detail::Batching::predict(*this, workspace, count, read,
                            [&](std::size_t i, const Result& result) { results[i] = result; });
}

std::size_t Model::candidates(const Frame& frame, Workspace& workspace, Result* results,
                              std::size_t capacity) const {
  return detail::candidates(*tables_, pixels_of(frame), scratch_of(workspace), results, capacity);
}

Workspace::Workspace(const Model& model)
    : tables_(model.tables_), scratch_(std::make_unique<detail::Scratch>(*tables_)) {}
Workspace::Workspace(Workspace&& other) noexcept = default;
Workspace& Workspace::operator=(Workspace&& other) noexcept = default;
Workspace::~Workspace() = default;

Finder::Finder(Model model, int most_width, int most_height)
    : model_(std::move(model)),
      memory_(std::make_unique<detail::Finder>(*model_.tables_, most_width, most_height)) {}
Finder::Finder(Finder&& other) noexcept = default;
Finder& Finder::operator=(Finder&& other) noexcept = default;
Finder::~Finder() = default;

std::size_t Finder::find(const Frame& frame, Result* results, std::size_t capacity,
                         const FindOptions& options) {
  const auto& [least_scale, most_scale, object, left, top, right, bottom] = options;
  if (object != kAnyObject) {
    object_at(*model_.tables_, object);
  }
  const detail::Pixels pixels = pixels_of(frame);
  const detail::Window region =
      left == 0 && top == 0 && right == 0 && bottom == 0
          ? detail::window_of({0, 0, 1, 1}, pixels)
          : detail::Window{double(left), double(top), double(right), double(bottom)};
  return memory_->find(pixels, {least_scale, most_scale, object}, region, results, capacity);
}

Tracker::Tracker(Model model)
    : model_(std::move(model)), state_(std::make_unique<detail::Tracker>()) {}
Tracker::Tracker(Tracker&& other) noexcept = default;
Tracker& Tracker::operator=(Tracker&& other) noexcept = default;
Tracker::~Tracker() = default;

Result Tracker::update(const Frame& frame, double seconds, Workspace& workspace) {
  return state_->update(*model_.tables_, pixels_of(frame), seconds, model_.scratch_of(workspace));
}

void Tracker::reset() noexcept { *state_ = {}; }

const char* abi2::reason_word(Reason reason) noexcept {
  constexpr std::array kWords = {"",       "blank",    "unfamiliar", "detail",
                                 "colour", "outside",  "lookalike",  "symmetry",
                                 "vague",  "coasting", "lost"};
  static_assert(kWords.size() == static_cast<std::size_t>(Reason::lost) + 1);
  const auto index = static_cast<std::size_t>(reason);
  return index < kWords.size() ? kWords[index] : "";
}

const char* abi2::simd() { return detail::active_kernels().name; }

} // namespace eigenpose

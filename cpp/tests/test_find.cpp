// Finding through C and C++.
#include <algorithm>
#include <cmath>

#include "check.hpp"
#include "fixtures.hpp"

using namespace eigenpose;

namespace {

constexpr int kWidth = 320;
constexpr int kHeight = 200;

void paste(const Sample& sample, int left, int top, Bytes& scene) {
  for (std::ptrdiff_t y = 0; y < sample.height; ++y) {
    std::copy_n(&sample.pixels[y * sample.width], sample.width, &scene[(top + y) * kWidth + left]);
  }
}

} // namespace

void run() {
  const Trained trained = load_trained("default");
  // The first object at -24.5 degrees and at the training photos' size, twice.
  Bytes scene(std::size_t{kWidth} * kHeight);
  paste(trained.samples[1], 30, 20, scene);
  paste(trained.samples[1], 200, 110, scene);
  const Frame frame = {scene.data(), kWidth, kHeight};
  const eigenpose_frame in = to_c(frame);

  std::array<Result, 4> expected{};
  CHECK(Finder(trained.model, kWidth, kHeight).find(frame, expected.data(), expected.size()) == 2);

  eigenpose_error error;
  eigenpose_model* model = nullptr;
  eigenpose_finder* finder = nullptr;
  CHECK(!eigenpose_model_load(trained.path.c_str(), &model, &error));
  CHECK(eigenpose_finder_create(model, -1, 100, &finder, &error) == EIGENPOSE_ERROR_FRAME);
  CHECK(!eigenpose_finder_create(model, kWidth, kHeight, &finder, &error));
  eigenpose_model_free(model);

  eigenpose_result results[4] = {EIGENPOSE_RESULT_INIT};
  eigenpose_find_options options = EIGENPOSE_FIND_OPTIONS_INIT;
  std::size_t count = 0;
  const auto find = [&](const eigenpose_find_options* given, std::size_t capacity = 4) {
    return eigenpose_find(finder, &in, given, results, capacity, &count, &error);
  };
  for (const auto* given : std::array<const eigenpose_find_options*, 2>{nullptr, &options}) {
    CHECK(!find(given) && count == 2);
    CHECK(identical(from_c(results[0]), expected[0]) && identical(from_c(results[1]), expected[1]));
  }
  CHECK(!find(nullptr, 1) && count == 1);

  options = {sizeof options, 0, 0.9, 1.1, 150, 0, kWidth, kHeight};
  CHECK(!find(&options) && count == 1 && results[0].index == 0);
  CHECK_NEAR(results[0].x, 231.5, 1);
  CHECK_NEAR(results[0].y, 141.5, 1);
  CHECK_NEAR(results[0].angle, 335.5, 2);

  options.right = kWidth + 1;
  CHECK(find(&options) == EIGENPOSE_ERROR_ARGUMENT && count == 0);
  CHECK_HOLDS(error.message, "region");
  options.object = 3;
  CHECK(find(&options) == EIGENPOSE_ERROR_ARGUMENT);
  CHECK_HOLDS(error.message, "no object 3");
  options.struct_size = 0;
  CHECK(find(&options) == EIGENPOSE_ERROR_ARGUMENT);
  CHECK_HOLDS(error.message, "struct_size of `options`");
  eigenpose_finder_free(finder);

  Finder small(trained.model, kWidth, kHeight - 1);
  CHECK_HOLDS(refusal(ErrorCode::bad_frame, [&] { small.find(frame, expected.data(), 1); }),
              "at most 320 by 199");
  const Model released = Model::load(fixture_path("released/free.epose"));
  CHECK_HOLDS(refusal(ErrorCode::bad_model, [&] { Finder(released, kWidth, kHeight); }),
              "train the model again");
}

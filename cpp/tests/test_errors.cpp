// The C++ API refuses bad arguments and frames with a code and a message, and works on afterwards.
#include <limits>

#include "check.hpp"
#include "fixtures.hpp"

using namespace eigenpose;

namespace {

void check_frames(const Trained& trained) {
  about("bad frames");
  const Model& model = trained.model;
  Workspace workspace(model);
  const Frame good = trained.samples[0].frame();
  const Result before = model.predict(good, workspace);
  const auto refused = [&](const Frame& frame) {
    const std::string message =
        refusal(ErrorCode::bad_frame, [&] { model.predict(frame, workspace); });
    Result result{};
    CHECK(refusal(ErrorCode::bad_frame, [&] { model.candidates(frame, workspace, &result, 1); }) ==
          message);
    const Frame batch[] = {good, frame, good};
    Result results[3] = {};
    CHECK(refusal(ErrorCode::bad_frame, [&] {
            model.predict_batch(batch, 3, workspace, results);
          }) == "frame 1: " + message);
    CHECK(identical(results[0], before) && identical(results[2], Result{}));
    CHECK(identical(model.predict(good, workspace), before));
    return message;
  };

  constexpr int kMost = std::numeric_limits<int>::max();
  const std::pair<Frame, const char*> cases[] = {
      {{nullptr, 64, 64}, "null"},
      {{good.data, 0, 0}, "too small"},
      {{good.data, 3, 3}, "too small"},
      {{good.data, -64, -64}, "too small"},
      {{good.data, 11586, 11586}, "too large"},
      {{good.data, kMost, kMost}, "too large"},
      {{good.data, 64, 32}, "aspect ratio of 2.00"},
      {{good.data, 64, 64, 63}, "stride"},
      {{good.data, 64, 64, -63}, "stride"},
      {{good.data, 64, 64, 64, PixelFormat::gray16}, "stride"},
      // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the fault under test
      {{good.data, 64, 64, 0, PixelFormat(9)}, "format"}};
  for (const auto& [frame, part] : cases) {
    CHECK_HOLDS(refused(frame), part);
  }

  using Limits = std::numeric_limits<float>;
  for (const float bad : {Limits::quiet_NaN(), Limits::infinity(), -Limits::max()}) {
    std::vector<float> pixels(64 * 64, 1);
    pixels[32 * 64 + 32] = bad;
    CHECK_HOLDS(refused({pixels.data(), 64, 64, 0, PixelFormat::gray32f}), "NaN, infinite");
    pixels.assign(pixels.size(), bad);
    CHECK_HOLDS(refused({pixels.data(), 64, 64, 0, PixelFormat::gray32f}), "NaN, infinite");
  }
}

void check_arguments(const Trained& trained) {
  about("bad arguments");
  const Model& model = trained.model;
  const Frame frame = trained.samples[0].frame();
  Workspace workspace(model);
  const auto refused = [](auto call) { return refusal(ErrorCode::bad_argument, call); };
  CHECK_HOLDS(refused([&] { return model.label(3); }), "no object 3");
  CHECK_HOLDS(refused([&] { return model.period(-1); }), "no object -1");
  CHECK_HOLDS(refused([&] { model.predict(frame, workspace, -2); }), "no object -2");
  CHECK_HOLDS(refused([&] { Model::from_memory(nullptr, 8); }), "null");
  CHECK_HOLDS(refused([&] { Model::load(trained.path).predict(frame, workspace); }), "another");

  Workspace moved = std::move(workspace);
  // NOLINTNEXTLINE(bugprone-use-after-move): the fault under test
  CHECK_HOLDS(refused([&] { model.predict(frame, workspace); }), "workspace");
  CHECK(Model(model).predict(frame, moved).index == 0);

  const Model colour = load_trained("colour").model;
  Workspace for_colour(colour);
  CHECK_HOLDS(refusal(ErrorCode::bad_frame, [&] { colour.predict(frame, for_colour); }), "grey");
}

void check_paths() {
  about("bad paths");
  CHECK_HOLDS(refusal(ErrorCode::io, [] { Model::load("missing.epose"); }), "missing.epose: ");
  CHECK_HOLDS(refusal(ErrorCode::io, [] { Model::load(fixture_path("trained")); }), "trained: ");
  const std::string text = fixture_path("trained/default/answers.txt");
  CHECK_HOLDS(refusal(ErrorCode::bad_model, [&] { Model::load(text); }),
              "answers.txt: this is not an eigenpose model");
}

} // namespace

void run() {
  // This model's grid is padded on every instruction set, and NaN must not linger there.
  check_frames(load_trained("arc"));
  const Trained trained = load_trained("default");
  check_frames(trained);
  check_arguments(trained);
  check_paths();
}

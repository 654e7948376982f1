// The tracker through C and C++. test_tracker_rules.cpp has what it decides.
#include <cmath>

#include "check.hpp"
#include "fixtures.hpp"

using namespace eigenpose;

void run() {
  const Trained trained = load_trained("default");
  // These show the first object at 0.2, 33.3 and 33.3 degrees, with a blank between.
  const Frame frames[] = {trained.samples[2].frame(), trained.samples[0].frame(),
                          trained.samples.back().frame(), trained.samples[0].frame()};
  Workspace scratch(trained.model);
  Tracker follower(trained.model);

  eigenpose_error error;
  eigenpose_model* model = nullptr;
  eigenpose_workspace* workspace = nullptr;
  eigenpose_tracker* tracker = nullptr;
  CHECK(!eigenpose_model_load(trained.path.c_str(), &model, &error));
  CHECK(!eigenpose_workspace_create(model, &workspace, &error));
  CHECK(!eigenpose_tracker_create(model, &tracker, &error));
  eigenpose_model_free(model);

  eigenpose_result result = EIGENPOSE_RESULT_INIT;
  const auto update = [&](int frame, double seconds) {
    const eigenpose_frame in = to_c(frames[frame]);
    return eigenpose_tracker_update(tracker, &in, seconds, workspace, &result, &error);
  };
  for (int i = 0; i < 4; ++i) {
    CHECK(!update(i, i));
    CHECK(identical(from_c(result), follower.update(frames[i], i, scratch)));
    CHECK_NEAR(result.turned, (std::array{0.2, 33.3, 66.4, 33.3}[i]), 3);
    CHECK(std::string(eigenpose_reason_word(result.reason)) == (i == 2 ? "coasting" : ""));
  }
  CHECK(update(0, 2) == EIGENPOSE_ERROR_ARGUMENT);
  CHECK_HOLDS(error.message, "time runs backwards");
  CHECK(!update(0, 1000) && result.reason == EIGENPOSE_REASON_LOST && std::isnan(result.turned));
  eigenpose_tracker_reset(tracker);
  CHECK(!update(1, 0));
  CHECK_NEAR(result.turned, 33.3, 3);
  CHECK(std::string(eigenpose_reason_word(257)).empty());

  eigenpose_tracker_free(tracker);
  CHECK(eigenpose_tracker_create(nullptr, &tracker, &error) == EIGENPOSE_ERROR_ARGUMENT);
  CHECK(tracker == nullptr && update(0, 0) == EIGENPOSE_ERROR_ARGUMENT);
  eigenpose_tracker_reset(nullptr);
  eigenpose_workspace_free(workspace);
}

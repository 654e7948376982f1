// The C++ API answers as Python did, though Python may have run on another instruction set.
#include <cmath>

#include "check.hpp"
#include "fixtures.hpp"

using namespace eigenpose;

namespace {

// Instruction sets add in different orders, so a fixed-point value can round the other way.
constexpr double kDegrees = 0.05;
constexpr double kShare = 0.02; // of sigma and of distance

void check_agrees(const Result& result, const Result& expected) {
  CHECK(result.index == expected.index);
  CHECK(result.status == expected.status);
  if (expected.status != Status::unknown) {
    CHECK_NEAR(std::remainder(result.angle - expected.angle, 360), 0, kDegrees);
    CHECK_NEAR(result.sigma, expected.sigma, kShare * expected.sigma);
  }
  CHECK(std::isnan(result.angle) == (expected.index < 0));
  CHECK_NEAR(result.distance, expected.distance, kShare * std::fmin(expected.distance, 1e9));
}

void check_model(const Trained& trained) {
  const Model& model = trained.model;
  about(trained.path);
  CHECK(model.size() == (trained.path.find("/many/") == std::string::npos ? 3 : 8));
  CHECK(model.label(1) == "Gehäuse 2" && model.label(2) == "歯車");
  CHECK(model.period(0) == 360);

  Workspace workspace(model);
  std::vector<Frame> frames;
  frames.reserve(trained.samples.size());
  for (const Sample& sample : trained.samples) {
    frames.push_back(sample.frame());
  }
  std::vector<Result> batch(frames.size());
  model.predict_batch(frames.data(), frames.size(), workspace, batch.data());

  for (std::size_t i = 0; i < frames.size(); ++i) {
    const Sample& sample = trained.samples[i];
    about(sample.name);
    check_agrees(batch[i], sample.answer);
    Workspace fresh(model);
    CHECK(identical(model.predict(frames[i], fresh), batch[i]));
    check_agrees(model.predict(frames[i], workspace, 0), sample.as_first_object);

    std::array<Result, kCandidates> found{};
    const std::size_t count = model.candidates(frames[i], workspace, found.data(), found.size());
    CHECK(count == sample.candidates.size());
    for (std::size_t rank = 0; rank < sample.candidates.size(); ++rank) {
      check_agrees(found.at(rank), sample.candidates[rank]);
    }
  }
}

} // namespace

void run() {
  for (const char* name : kTrained) {
    check_model(load_trained(name));
  }
}

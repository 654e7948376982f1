// Eight threads on one model give exactly the answers that one gives.
#include <future>

#include "check.hpp"
#include "fixtures.hpp"

using namespace eigenpose;

namespace {

// Each thread starts at another frame, so that they are in different steps at once.
std::vector<Result> answer_all(const Trained& trained, std::size_t start) {
  const std::size_t count = trained.samples.size();
  std::vector<Result> results(2 * count);
  Workspace workspace(trained.model);
  for (std::size_t done = 0; done < count; ++done) {
    const std::size_t i = (start + done) % count;
    const Frame frame = trained.samples[i].frame();
    results[2 * i] = trained.model.predict(frame, workspace);
    trained.model.candidates(frame, workspace, &results[2 * i + 1], 1);
  }
  return results;
}

} // namespace

void run() {
  for (const char* name : kTrained) {
    about(name);
    const Trained trained = load_trained(name);
    std::vector<std::future<std::vector<Result>>> threads;
    threads.reserve(8);
    for (std::size_t i = 0; i < 8; ++i) {
      threads.push_back(std::async(std::launch::async, answer_all, std::cref(trained), 3 * i));
    }
    const std::vector<Result> alone = answer_all(trained, 0);
    for (auto& thread : threads) {
      const std::vector<Result> results = thread.get();
      CHECK(std::equal(results.begin(), results.end(), alone.begin(), identical));
    }
  }
}

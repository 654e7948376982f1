// Times the library from C++. bench/native.py writes the files that this reads, and prints the
// tables.
#include <eigenpose/eigenpose.hpp>
#include <numeric>
#include <thread>

#include "peers.hpp"
#include "timing.hpp"

namespace {

using Bytes = std::vector<std::uint8_t>;

void race(const Peer& ours, const Peer& peer, const std::string& name, const Bytes& frames,
          int rounds) {
  std::vector<double> our_times;
  std::vector<double> peer_times;
  const auto time = [&](const Peer& job) {
    return mean_time(frames.size() / kFrameBytes,
                     [&](std::size_t i) { job(&frames[i * kFrameBytes]); });
  };
  for (int round = 0; round < rounds; ++round) {
    our_times.push_back(time(ours));
    peer_times.push_back(time(peer));
  }
  report(name, quantile(peer_times, 0.5));
  report("ours against " + name, quantile(our_times, 0.5));
}

void time_batch(const eigenpose::Model& model, eigenpose::Workspace& workspace,
                const Bytes& pixels) {
  std::vector<eigenpose::Frame> frames;
  for (std::size_t at = 0; at < pixels.size(); at += kFrameBytes) {
    frames.push_back({&pixels[at], kSide, kSide});
  }
  std::vector<eigenpose::Result> results(frames.size());
  std::vector<double> alone;
  std::vector<double> together;
  for (int round = 0; round < 101; ++round) {
    alone.push_back(mean_time(
        frames.size(), [&](std::size_t i) { results[i] = model.predict(frames[i], workspace); }));
    together.push_back(microseconds([&] {
                         model.predict_batch(frames.data(), frames.size(), workspace,
                                             results.data());
                       }) /
                       static_cast<double>(frames.size()));
  }
  report("one by one", quantile(alone, 0.5));
  report("batch", quantile(together, 0.5));
}

template <class Between>
void latency(const Peer& ours, const std::string& name, const Bytes& frames, std::size_t calls,
             const Between& between) {
  std::vector<double> times(calls);
  for (std::size_t i = 0; i < calls; ++i) {
    between();
    times[i] = microseconds([&] { ours(&frames[i * kFrameBytes % frames.size()]); });
  }
  for (const auto& [label, share] : {std::pair{" p50", 0.5}, {" p99", 0.99}, {" worst", 1.0}}) {
    report(name + label, quantile(times, share));
  }
}

} // namespace

int main(int argc, char** argv) try {
  const eigenpose::Model model = eigenpose::Model::load("model.epose");
  eigenpose::Workspace workspace(model);
  const Peer ours = [&](const std::uint8_t* frame) {
    return model.predict({frame, kSide, kSide}, workspace).index;
  };
  const Bytes known = read_all<std::uint8_t>("known");
  const Bytes everything = read_all<std::uint8_t>("everything");
  const auto floats = [](const char* name) { return read_all<float>(name); };

  race(ours, nearest_view(floats("pca_basis"), floats("pca_points")), "nearest", known, 31);
  const std::string mode = argc > 1 ? argv[1] : "full";
  const std::size_t fewer = mode == "tiny" ? 100 : 1;
  if (mode == "quick") {
    return 0;
  }
  time_batch(model, workspace, known);

  latency(ours, "warm", everything, 1'000'000 / fewer, [] {});
  // A window of the same length with no query in it shows what the machine's interruptions cost.
  const double median =
      microseconds([&] { mean_time(1000, [&](std::size_t) { ours(known.data()); }); }) / 1000;
  const Peer spin = [&](const std::uint8_t*) {
    const auto end =
        std::chrono::steady_clock::now() + std::chrono::duration<double, std::micro>(median);
    while (std::chrono::steady_clock::now() < end) {
    }
    return 0;
  };
  latency(spin, "idle", everything, 1'000'000 / fewer, [] {});
  std::vector<std::uint64_t> flood((std::size_t{64} << 20U) / 8);
  latency(ours, "cold", everything, 2000 / fewer,
          [&] { std::iota(flood.begin(), flood.end(), flood.back()); });
  latency(ours, "paced", everything, 200 / fewer,
          [] { std::this_thread::sleep_for(std::chrono::milliseconds(33)); });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

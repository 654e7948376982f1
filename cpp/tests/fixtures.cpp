#include "fixtures.hpp"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iterator>

using namespace eigenpose;

namespace {

Result read_result(std::istream& in) {
  // As text, because streams do not read "nan" and "inf".
  std::string angle, sigma, distance;
  int index = 0;
  int status = 0;
  in >> index >> status >> angle >> sigma >> distance;
  return {index, static_cast<Status>(status), std::stod(angle), std::stod(sigma),
          std::stod(distance)};
}

bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

void insist_on_sound(const Model& model, const Result& result) {
  const bool refused = result.index == -1 && result.status == Status::unknown &&
                       std::isnan(result.angle) && std::isnan(result.sigma);
  const bool named = result.index >= 0 && result.index < model.size() &&
                     std::isfinite(result.angle) && std::isfinite(result.sigma) &&
                     result.sigma >= 0;
  if (!(refused || named) || !(result.distance >= 0) ||
      (result.status == Status::ok && result.distance > 1)) {
    std::abort();
  }
}

} // namespace

Frame Sample::frame() const {
  return {pixels.data(), width, height, 0, channels == 1 ? PixelFormat::gray8 : PixelFormat::rgb};
}

std::string fixture_path(const std::string& name) { return EIGENPOSE_FIXTURES "/" + name; }

Bytes read_bytes(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit);
  return {std::istreambuf_iterator<char>(file), {}};
}

Trained load_trained(const std::string& name) {
  const std::string folder = fixture_path("trained/" + name + "/");
  Trained trained = {folder + "model.epose", Model::load(folder + "model.epose"), {}};
  std::ifstream answers(folder + "answers.txt");
  for (std::string file; answers >> file;) {
    Sample& sample = trained.samples.emplace_back();
    sample.name.append(name).append("/").append(file);
    std::size_t count = 0;
    answers >> sample.width >> sample.height >> sample.channels >> count;
    const Bytes image = read_bytes(folder + file);
    sample.pixels.assign(image.end() - sample.width * sample.height * sample.channels, image.end());
    sample.answer = read_result(answers);
    sample.as_first_object = read_result(answers);
    while (sample.candidates.size() < count) {
      sample.candidates.push_back(read_result(answers));
    }
  }
  if (trained.samples.empty()) {
    throw std::runtime_error(folder + " has no answers");
  }
  return trained;
}

eigenpose_frame to_c(const Frame& frame) {
  return {sizeof(eigenpose_frame),
          int(frame.format),
          frame.width,
          frame.height,
          frame.stride,
          frame.data};
}

Result from_c(const eigenpose_result& result) {
  return {result.index,    static_cast<Status>(result.status),
          result.angle,    result.sigma,
          result.distance, static_cast<Reason>(result.reason),
          result.x,        result.y,
          result.scale,    result.roll,
          result.tilt,     result.turned,
          result.speed};
}

bool identical(const Result& a, const Result& b) {
  return a.index == b.index && a.status == b.status && same(a.angle, b.angle) &&
         same(a.sigma, b.sigma) && same(a.distance, b.distance) && a.reason == b.reason &&
         same(a.x, b.x) && same(a.y, b.y) && same(a.scale, b.scale) && same(a.roll, b.roll) &&
         same(a.tilt, b.tilt) && same(a.turned, b.turned) && same(a.speed, b.speed);
}

void query_soundly(const Model& model, const Frame& frame, Workspace& workspace) {
  insist_on_sound(model, model.predict(frame, workspace));
  insist_on_sound(model, model.predict(frame, workspace, model.size() - 1));
  std::array<Result, 8> results{};
  const std::size_t count = model.candidates(frame, workspace, results.data(), results.size());
  for (std::size_t i = 0; i < count; ++i) {
    insist_on_sound(model, results.at(i));
  }
}

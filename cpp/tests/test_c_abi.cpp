// The C interface answers as the C++ one, takes any null, and serves callers with larger structs.
#include <cmath>
#include <cstddef>
#include <cstring>

#include "check.hpp"
#include "fixtures.hpp"

using eigenpose::Result;

// The first release's layout, which every later one must begin with.
static_assert(sizeof(void*) != 8 ||
              (offsetof(eigenpose_frame, format) == 4 && offsetof(eigenpose_frame, width) == 8 &&
               offsetof(eigenpose_frame, height) == 12 && offsetof(eigenpose_frame, stride) == 16 &&
               offsetof(eigenpose_frame, data) == 24 && offsetof(eigenpose_result, index) == 4 &&
               offsetof(eigenpose_result, status) == 8 && offsetof(eigenpose_result, angle) == 16 &&
               offsetof(eigenpose_result, sigma) == 24 &&
               offsetof(eigenpose_result, distance) == 32 && sizeof(eigenpose_error) == 1024));

namespace {

eigenpose_error error;
eigenpose_model* model = nullptr;
eigenpose_workspace* workspace = nullptr;

#define CHECK_FAILS(call, code, part)                                                              \
  error = {};                                                                                      \
  CHECK((call) == EIGENPOSE_ERROR_##code);                                                         \
  CHECK_HOLDS(error.message, part)

// A struct as a later version's header might have it.
template <class Struct> struct Grown {
  Struct known;
  std::int64_t added;
};

void check_answers(const Trained& trained) {
  eigenpose::Workspace scratch(trained.model);
  for (const Sample& sample : trained.samples) {
    about(sample.name);
    const eigenpose_frame frame = to_c(sample.frame());
    eigenpose_result results[kCandidates] = {EIGENPOSE_RESULT_INIT};
    CHECK(eigenpose_predict(model, &frame, workspace, results, &error) == EIGENPOSE_SUCCESS);
    CHECK(identical(from_c(results[0]), trained.model.predict(sample.frame(), scratch)));
    CHECK(!eigenpose_predict_object(model, &frame, workspace, 2, results, nullptr));
    CHECK(identical(from_c(results[0]), trained.model.predict(sample.frame(), scratch, 2)));

    Result expected[kCandidates];
    std::size_t count = 99;
    CHECK(!eigenpose_candidates(model, &frame, workspace, results, kCandidates, &count, &error));
    CHECK(count == trained.model.candidates(sample.frame(), scratch, expected, kCandidates));
    for (std::size_t i = 0; i < count; ++i) {
      CHECK(identical(from_c(results[i]), expected[i]));
    }
  }
}

void check_batch(const Trained& trained) {
  about("a long batch");
  constexpr std::size_t kCount = 1100;
  std::vector<eigenpose_frame> frames;
  std::vector<eigenpose_result> expected(kCount, EIGENPOSE_RESULT_INIT);
  for (std::size_t i = 0; i < kCount; ++i) {
    frames.push_back(to_c(trained.samples[i % trained.samples.size()].frame()));
    CHECK(!eigenpose_predict(model, &frames[i], workspace, &expected[i], &error));
  }
  // The code of a batch, in which just the first `answered` frames must have been answered.
  const auto batch = [&](std::size_t answered) {
    const eigenpose_result untouched = EIGENPOSE_RESULT_INIT;
    std::vector<eigenpose_result> results(kCount, untouched);
    const eigenpose_code code =
        eigenpose_predict_batch(model, frames.data(), kCount, workspace, results.data(), &error);
    for (std::size_t i = 0; i < kCount; ++i) {
      CHECK(identical(from_c(results[i]), from_c(i < answered ? expected[i] : untouched)));
    }
    return code;
  };
  CHECK(batch(kCount) == EIGENPOSE_SUCCESS);
  frames[1090].data = nullptr;
  CHECK_FAILS(batch(1090), FRAME, "frame 1090: the frame's data");
  frames[41].width = 40;
  frames[42].data = nullptr;
  CHECK_FAILS(batch(41), FRAME, "frame 41: the image is 40 wide");
}

void check_grown_structs(const Trained& trained) {
  about("larger structs");
  Grown<eigenpose_frame> frames[3] = {};
  Grown<eigenpose_result> results[3] = {};
  for (int i = 0; i < 3; ++i) {
    frames[i].known = to_c(trained.samples[i].frame());
    results[i].added = -1;
  }
  frames[0].known.struct_size = sizeof frames[0];
  results[0].known.struct_size = sizeof results[0];
  const eigenpose_frame* in = &frames[0].known;
  eigenpose_result* out = &results[0].known;

  CHECK(!eigenpose_predict_batch(model, in, 3, workspace, out, &error));
  for (int i = 0; i < 3; ++i) {
    CHECK_NEAR(results[i].known.angle, trained.samples[i].answer.angle, 0.05);
    CHECK(results[i].added == 0 && results[i].known.struct_size == sizeof results[0]);
  }
  std::size_t count = 0;
  CHECK(!eigenpose_candidates(model, in, workspace, out, 3, &count, &error) && count == 3);
  for (int i = 0; i < 3; ++i) {
    CHECK(results[i].known.index == trained.samples[0].candidates[i].index);
    CHECK(results[i].added == 0);
  }
  frames[2].added = 1;
  CHECK_FAILS(eigenpose_predict_batch(model, in, 3, workspace, out, &error), FRAME,
              "frame 2: the frame sets a field");
}

void check_bad_queries(const Trained& trained) {
  about("bad queries");
  eigenpose_frame frame = to_c(trained.samples[0].frame());
  eigenpose_result result = EIGENPOSE_RESULT_INIT;
  std::size_t count = 1;
  for (int null = 0; null < 4; ++null) {
    const char* name = std::array{"`model", "`frame", "`workspace", "`result"}[null];
    const auto* known = null == 0 ? nullptr : model;
    const auto* in = null == 1 ? nullptr : &frame;
    auto* scratch = null == 2 ? nullptr : workspace;
    auto* out = null == 3 ? nullptr : &result;
    CHECK_FAILS(eigenpose_predict(known, in, scratch, out, &error), ARGUMENT, name);
    CHECK_FAILS(eigenpose_predict_batch(known, in, 1, scratch, out, &error), ARGUMENT, name);
    CHECK_FAILS(eigenpose_candidates(known, in, scratch, out, 1, &count, &error), ARGUMENT, name);
    CHECK(eigenpose_predict(known, in, scratch, out, nullptr) == EIGENPOSE_ERROR_ARGUMENT);
    CHECK(count == 0);
  }
  CHECK_FAILS(eigenpose_candidates(model, &frame, workspace, &result, 1, nullptr, &error), ARGUMENT,
              "`count`");
  CHECK(!eigenpose_predict_batch(model, nullptr, 0, workspace, nullptr, &error));
  CHECK(!eigenpose_candidates(model, &frame, workspace, nullptr, 0, &count, &error));
  CHECK_FAILS(eigenpose_predict_object(model, &frame, workspace, 3, &result, &error), ARGUMENT,
              "no object 3");

  const auto predict = [&] { return eigenpose_predict(model, &frame, workspace, &result, &error); };
  for (const int format : {-1, 9, 256}) {
    frame.format = format;
    CHECK_FAILS(predict(), FRAME, "format is unknown");
  }
  CHECK(result.index == -1 && result.angle == 0);
  frame.struct_size = 0;
  CHECK_FAILS(predict(), ARGUMENT, "struct_size of `frame` is 0");
  result.struct_size = 0xCCCCCCCC;
  CHECK_FAILS(predict(), ARGUMENT, "struct_size of `result`");
}

void check_bad_loads(const std::string& path) {
  about("bad loads");
  eigenpose_model* other = model;
  CHECK_FAILS(eigenpose_model_load("missing.epose", &other, &error), IO, "missing.epose");
  CHECK(other == nullptr);
  CHECK_FAILS(eigenpose_model_load(nullptr, &other, &error), ARGUMENT, "`utf8_path`");
  CHECK_FAILS(eigenpose_model_load(path.c_str(), nullptr, &error), ARGUMENT, "`model`");
  CHECK_FAILS(eigenpose_model_from_memory("text", 4, &other, &error), MODEL, "not an eigenpose");
  CHECK_FAILS(eigenpose_model_from_memory(nullptr, 4, &other, &error), ARGUMENT, "null");
  CHECK_FAILS(eigenpose_model_from_memory("text", 4, nullptr, &error), ARGUMENT, "`model`");

  eigenpose_workspace* scratch = workspace;
  CHECK_FAILS(eigenpose_workspace_create(nullptr, &scratch, &error), ARGUMENT, "`model`");
  CHECK(scratch == nullptr);
  CHECK_FAILS(eigenpose_workspace_create(model, nullptr, &error), ARGUMENT, "`workspace`");
  eigenpose_model_free(nullptr);
  eigenpose_workspace_free(nullptr);

  std::string long_path;
  while (long_path.size() < sizeof error.message) {
    long_path += "ä";
  }
  CHECK_FAILS(eigenpose_model_load(long_path.c_str(), &other, &error), IO, "ää");
  CHECK(error.message == long_path.substr(0, sizeof error.message - 2));
}

void check_labels() {
  about("labels");
  CHECK(eigenpose_model_size(model) == 3 && eigenpose_model_size(nullptr) == 0);
  CHECK(std::strcmp(eigenpose_model_label(model, 2), "歯車") == 0);
  CHECK(eigenpose_model_period(model, 2) == 360);
  for (const int index : {-1, 3}) {
    CHECK(eigenpose_model_label(model, index) == nullptr);
    CHECK(std::isnan(eigenpose_model_period(model, index)));
  }
  CHECK(eigenpose_model_label(nullptr, 0) == nullptr);
  CHECK(std::isnan(eigenpose_model_period(nullptr, 0)));
  CHECK(std::strcmp(eigenpose_simd(), eigenpose::simd()) == 0);
}

} // namespace

void run() {
  const Trained trained = load_trained("occlusion");
  const Bytes file = read_bytes(trained.path);
  CHECK(!eigenpose_model_from_memory(file.data(), file.size(), &model, &error));
  CHECK(!eigenpose_workspace_create(model, &workspace, &error));
  check_answers(trained);
  CHECK(error.message[0] == '\0');
  check_batch(trained);
  check_grown_structs(trained);
  check_bad_queries(trained);
  check_bad_loads(trained.path);
  check_labels();
  eigenpose_model_free(model);
  eigenpose_workspace_free(workspace);
}

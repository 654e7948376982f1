// The C ABI: it converts structs and exceptions, and leaves the rest to the C++ API.
#include <algorithm>
#include <cstddef>
#include <cstring>
#include <limits>
#include <new>
#include <vector>

#include "api/batch.hpp"
#include "api/c_structs.hpp"
#include "api/finding.hpp"

using eigenpose::Error;
using eigenpose::Reason;
using eigenpose::Result;
using eigenpose::detail::Frames;
using eigenpose::detail::narrowed;
using eigenpose::detail::non_null;
using eigenpose::detail::options_of;
using eigenpose::detail::Results;

struct eigenpose_model {
  eigenpose::Model model;
};

struct eigenpose_workspace {
  // Distinct angles of one object are 12 degrees apart, so a turn has no more candidates than this.
  static constexpr std::size_t kCandidatesAnObject = 32;

  explicit eigenpose_workspace(const eigenpose::Model& model)
      : workspace(model), results(kCandidatesAnObject * model.size()) {}

  eigenpose::Workspace workspace;
  std::vector<Result> results;
};

struct eigenpose_finder {
  eigenpose_finder(const eigenpose::Model& model, int width, int height)
      : finder(model, width, height), results(eigenpose::detail::most_found(width, height)) {}

  eigenpose::Finder finder;
  std::vector<Result> results;
};

struct eigenpose_tracker {
  eigenpose::Tracker tracker;
};

namespace {

eigenpose_code fail(eigenpose_code code, const char* message, eigenpose_error* error) {
  if (error != nullptr) {
    std::size_t length = std::min(std::strlen(message), sizeof error->message - 1);
    // A cut must not fall inside a UTF-8 character.
    while (length > 0 && (static_cast<unsigned char>(message[length]) & 0xC0U) == 0x80U) {
      --length;
    }
    *std::copy_n(message, length, error->message) = '\0';
  }
  return code;
}

template <class Call> eigenpose_code guarded(eigenpose_error* error, Call call) noexcept {
  try {
    call();
    return EIGENPOSE_SUCCESS;
  } catch (const Error& thrown) {
    return fail(static_cast<eigenpose_code>(thrown.code()), thrown.what(), error);
  } catch (const std::bad_alloc&) {
    return fail(EIGENPOSE_ERROR_MEMORY, "there is not enough memory", error);
  } catch (const std::exception& thrown) {
    return fail(EIGENPOSE_ERROR_INTERNAL, thrown.what(), error);
  } catch (...) {
    return fail(EIGENPOSE_ERROR_INTERNAL, "an unknown exception was thrown", error);
  }
}

bool has_object(const eigenpose_model* model, std::int32_t index) {
  return index >= 0 && index < eigenpose_model_size(model);
}

} // namespace

eigenpose_code eigenpose_model_load(const char* utf8_path, eigenpose_model** model,
                                    eigenpose_error* error) {
  return guarded(error, [&] {
    *non_null(model, "model") = nullptr;
    *model = new eigenpose_model{eigenpose::Model::load(non_null(utf8_path, "utf8_path"))};
  });
}

eigenpose_code eigenpose_model_from_memory(const void* bytes, size_t size, eigenpose_model** model,
                                           eigenpose_error* error) {
  return guarded(error, [&] {
    *non_null(model, "model") = nullptr;
    *model = new eigenpose_model{eigenpose::Model::from_memory(bytes, size)};
  });
}

void eigenpose_model_free(eigenpose_model* model) { delete model; }

int32_t eigenpose_model_size(const eigenpose_model* model) {
  return model != nullptr ? model->model.size() : 0;
}

const char* eigenpose_model_label(const eigenpose_model* model, int32_t index) {
  return has_object(model, index) ? model->model.label(index).c_str() : nullptr;
}

double eigenpose_model_period(const eigenpose_model* model, int32_t index) {
  return has_object(model, index) ? model->model.period(index)
                                  : std::numeric_limits<double>::quiet_NaN();
}

eigenpose_code eigenpose_workspace_create(const eigenpose_model* model,
                                          eigenpose_workspace** workspace, eigenpose_error* error) {
  return guarded(error, [&] {
    *non_null(workspace, "workspace") = nullptr;
    *workspace = new eigenpose_workspace(non_null(model, "model")->model);
  });
}

void eigenpose_workspace_free(eigenpose_workspace* workspace) { delete workspace; }

eigenpose_code eigenpose_predict(const eigenpose_model* model, const eigenpose_frame* frame,
                                 eigenpose_workspace* workspace, eigenpose_result* result,
                                 eigenpose_error* error) {
  return eigenpose_predict_object(model, frame, workspace, eigenpose::kAnyObject, result, error);
}

eigenpose_code eigenpose_predict_object(const eigenpose_model* model, const eigenpose_frame* frame,
                                        eigenpose_workspace* workspace, int32_t object,
                                        eigenpose_result* result, eigenpose_error* error) {
  return guarded(error, [&] {
    const auto& known = non_null(model, "model")->model;
    auto& scratch = non_null(workspace, "workspace")->workspace;
    const Results out(result, "result");
    out.set(0, known.predict(Frames(frame, "frame")[0], scratch, object));
  });
}

eigenpose_code eigenpose_predict_batch(const eigenpose_model* model, const eigenpose_frame* frames,
                                       size_t count, eigenpose_workspace* workspace,
                                       eigenpose_result* results, eigenpose_error* error) {
  return guarded(error, [&] {
    const auto& known = non_null(model, "model")->model;
    auto& scratch = non_null(workspace, "workspace")->workspace;
    if (count == 0) {
      return;
    }
    const Frames in(frames, "frames");
    const Results out(results, "results");
    const auto read = [&](std::size_t i) {
      return eigenpose::detail::pixels_of(in[i], i + 1 < count ? in.data(i + 1) : nullptr);
    };
    eigenpose::detail::Batching::predict(
        known, scratch, count, read, [&](std::size_t i, const Result& own) { out.set(i, own); });
  });
}

eigenpose_code eigenpose_candidates(const eigenpose_model* model, const eigenpose_frame* frame,
                                    eigenpose_workspace* workspace, eigenpose_result* results,
                                    size_t capacity, size_t* count, eigenpose_error* error) {
  return guarded(error, [&] {
    *non_null(count, "count") = 0;
    const auto& known = non_null(model, "model")->model;
    auto& scratch = non_null(workspace, "workspace")->workspace;
    if (capacity == 0) {
      return;
    }
    const Results out(results, "results");
    std::vector<Result>& found = workspace->results;
    *count = known.candidates(Frames(frame, "frame")[0], scratch, found.data(),
                              std::min(capacity, found.size()));
    out.set_first(*count, found.data());
  });
}

eigenpose_code eigenpose_finder_create(const eigenpose_model* model, int32_t most_width,
                                       int32_t most_height, eigenpose_finder** finder,
                                       eigenpose_error* error) {
  return guarded(error, [&] {
    *non_null(finder, "finder") = nullptr;
    *finder = new eigenpose_finder(non_null(model, "model")->model, most_width, most_height);
  });
}

void eigenpose_finder_free(eigenpose_finder* finder) { delete finder; }

eigenpose_code eigenpose_find(eigenpose_finder* finder, const eigenpose_frame* frame,
                              const eigenpose_find_options* options, eigenpose_result* results,
                              size_t capacity, size_t* count, eigenpose_error* error) {
  return guarded(error, [&] {
    *non_null(count, "count") = 0;
    std::vector<Result>& found = non_null(finder, "finder")->results;
    if (capacity == 0) {
      return;
    }
    const Results out(results, "results");
    *count = finder->finder.find(Frames(frame, "frame")[0], found.data(),
                                 std::min(capacity, found.size()), options_of(options));
    out.set_first(*count, found.data());
  });
}

eigenpose_code eigenpose_tracker_create(const eigenpose_model* model, eigenpose_tracker** tracker,
                                        eigenpose_error* error) {
  return guarded(error, [&] {
    *non_null(tracker, "tracker") = nullptr;
    *tracker = new eigenpose_tracker{eigenpose::Tracker(non_null(model, "model")->model)};
  });
}

void eigenpose_tracker_free(eigenpose_tracker* tracker) { delete tracker; }

void eigenpose_tracker_reset(eigenpose_tracker* tracker) {
  if (tracker != nullptr) {
    tracker->tracker.reset();
  }
}

eigenpose_code eigenpose_tracker_update(eigenpose_tracker* tracker, const eigenpose_frame* frame,
                                        double seconds, eigenpose_workspace* workspace,
                                        eigenpose_result* result, eigenpose_error* error) {
  return guarded(error, [&] {
    auto& follower = non_null(tracker, "tracker")->tracker;
    auto& scratch = non_null(workspace, "workspace")->workspace;
    const Results out(result, "result");
    out.set(0, follower.update(Frames(frame, "frame")[0], seconds, scratch));
  });
}

const char* eigenpose_reason_word(int32_t reason) {
  return eigenpose::reason_word(narrowed<Reason>(reason));
}

const char* eigenpose_simd(void) {
  const char* name = nullptr;
  guarded(nullptr, [&] { name = eigenpose::simd(); });
  return name;
}

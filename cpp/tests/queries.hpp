// Every query of the C and C++ interfaces on every frame of a model, for the real-time tests.
#pragma once

#include <algorithm>

#include "fixtures.hpp"

class Queries {
public:
  // All that may allocate happens here, and no query is made.
  explicit Queries(const std::string& name)
      : trained_(load_trained(name)), workspace_(trained_.model), tracker_(trained_.model),
        finder_(trained_.model, kFoundSide, kFoundSide), results_(trained_.samples.size()),
        c_results_(results_.size(), EIGENPOSE_RESULT_INIT) {
    eigenpose_model_load(trained_.path.c_str(), &c_model_, nullptr);
    eigenpose_workspace_create(c_model_, &c_workspace_, nullptr);
    eigenpose_finder_create(c_model_, kFoundSide, kFoundSide, &c_finder_, nullptr);
    eigenpose_tracker_create(c_model_, &c_tracker_, nullptr);
    for (const Sample& sample : trained_.samples) {
      frames_.push_back(sample.frame());
      c_frames_.push_back(to_c(sample.frame()));
    }
  }
  Queries(const Queries&) = delete;
  Queries& operator=(const Queries&) = delete;
  ~Queries() {
    eigenpose_finder_free(c_finder_);
    eigenpose_tracker_free(c_tracker_);
    eigenpose_workspace_free(c_workspace_);
    eigenpose_model_free(c_model_);
  }

  // Whether each frame was named as in Python.
  bool run() {
    const eigenpose::Model& model = trained_.model;
    eigenpose_result* out = c_results_.data();
    const std::size_t count = frames_.size();
    bool right = true;
    for (std::size_t i = 0; i < count; ++i) {
      const Sample& sample = trained_.samples[i];
      right &= model.predict(frames_[i], workspace_).index == sample.answer.index;
      right &= model.predict(frames_[i], workspace_, 0).index == sample.as_first_object.index;
      const std::size_t found = model.candidates(frames_[i], workspace_, results_.data(), count);

      const eigenpose_frame* in = &c_frames_[i];
      std::size_t c_found = 0;
      right &= !eigenpose_candidates(c_model_, in, c_workspace_, out, count, &c_found, nullptr) &&
               !eigenpose_predict_object(c_model_, in, c_workspace_, 0, out, nullptr) &&
               !eigenpose_predict(c_model_, in, c_workspace_, out, nullptr);
      right &= c_found == found && out->index == sample.answer.index;
      right &= (eigenpose_model_label(c_model_, out->index) != nullptr) == (out->index >= 0);
      ++seconds_;
      right &= !eigenpose_tracker_update(c_tracker_, in, seconds_, c_workspace_, out, nullptr) &&
               tracker_.update(frames_[i], seconds_, workspace_).index == out->index;
      if (std::max(sample.width, sample.height) <= kFoundSide) {
        right &= !eigenpose_find(c_finder_, in, nullptr, out, count, &c_found, nullptr) &&
                 finder_.find(frames_[i], results_.data(), count) == c_found;
      }
    }
    model.predict_batch(frames_.data(), count, workspace_, results_.data());
    return !eigenpose_predict_batch(c_model_, c_frames_.data(), count, c_workspace_, out,
                                    nullptr) &&
           right;
  }

private:
  static constexpr int kFoundSide = 128; // pixels

  Trained trained_;
  eigenpose::Workspace workspace_;
  eigenpose::Tracker tracker_;
  eigenpose::Finder finder_;
  eigenpose_finder* c_finder_ = nullptr;
  double seconds_ = 0;
  eigenpose_tracker* c_tracker_ = nullptr;
  eigenpose_model* c_model_ = nullptr;
  eigenpose_workspace* c_workspace_ = nullptr;
  std::vector<eigenpose::Frame> frames_;
  std::vector<eigenpose_frame> c_frames_;
  std::vector<eigenpose::Result> results_;
  std::vector<eigenpose_result> c_results_;
};

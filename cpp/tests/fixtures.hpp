// The files that make_trained.py and make_crafted.py write.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "eigenpose/eigenpose.h"
#include "eigenpose/eigenpose.hpp"

using Bytes = std::vector<std::uint8_t>;

// A frame, and Python's answers to it.
struct Sample {
  std::string name;
  int width, height, channels;
  Bytes pixels;
  eigenpose::Result answer;
  eigenpose::Result as_first_object;
  std::vector<eigenpose::Result> candidates;

  [[nodiscard]] eigenpose::Frame frame() const;
};

struct Trained {
  std::string path;
  eigenpose::Model model;
  std::vector<Sample> samples;
};

inline constexpr std::array kTrained = {"default", "circle", "colour", "occlusion", "arc", "many"};
constexpr std::size_t kCandidates = 3;

std::string fixture_path(const std::string& name);
Bytes read_bytes(const std::string& path);
Trained load_trained(const std::string& name);

eigenpose_frame to_c(const eigenpose::Frame& frame);
eigenpose::Result from_c(const eigenpose_result& result);

// Exactly the same, with NaN equal to NaN.
bool identical(const eigenpose::Result& a, const eigenpose::Result& b);

// Asks every kind of query about a frame, and aborts unless the answers keep the API's promises.
void query_soundly(const eigenpose::Model& model, const eigenpose::Frame& frame,
                   eigenpose::Workspace& workspace);

// Files of frames, a clock, and lines for bench/native.py.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

constexpr int kSide = 128;
constexpr std::size_t kFrameBytes = std::size_t{kSide} * kSide;

template <class T> std::vector<T> read_all(const std::filesystem::path& path) {
  std::vector<T> values(std::filesystem::file_size(path) / sizeof(T));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()), std::streamsize(values.size() * sizeof(T)));
  return values;
}

template <class Job> double microseconds(const Job& job) {
  const auto start = std::chrono::steady_clock::now();
  job();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

inline double quantile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  return values[std::size_t(share * double(values.size() - 1))];
}

// The mean time of job(0) to job(count - 1).
template <class Job> double mean_time(std::size_t count, const Job& job) {
  const auto all = [&] {
    for (std::size_t i = 0; i < count; ++i) {
      job(i);
    }
  };
  return microseconds(all) / double(count);
}

inline void report(const std::string& name, double value) {
  std::cout << name << '\t' << value << '\n';
}

// Every pixel format and row layout gives the packed frame's answer, and reads only its own bytes.
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <cstring>

#include "check.hpp"
#include "fixtures.hpp"

using namespace eigenpose;

namespace {

// Bytes that touch an unreadable page at one end. They start as 0xFF, which as a float is NaN.
class Fenced {
public:
  Fenced(std::size_t size, bool fence_at_end) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t inside = (size + page - 1) / page * page;
    length_ = inside + 2 * page;
    pages_ = mmap(nullptr, length_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    data = static_cast<std::uint8_t*>(pages_) + page;
    mprotect(data, inside, PROT_READ | PROT_WRITE);
    std::memset(data, 0xFF, inside);
    data += fence_at_end ? inside - size : 0;
  }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() { munmap(pages_, length_); }

  std::uint8_t* data;

private:
  void* pages_;
  std::size_t length_;
};

template <class T> void append(Bytes& bytes, T value) {
  bytes.resize(bytes.size() + sizeof value);
  std::memcpy(&bytes[bytes.size() - sizeof value], &value, sizeof value);
}

// Deeper formats get a gain and an offset, which must not matter.
Bytes converted(const Sample& sample, PixelFormat format) {
  const bool blue_first = format == PixelFormat::bgr || format == PixelFormat::bgra;
  Bytes bytes;
  for (std::size_t at = 0; at < sample.pixels.size(); at += sample.channels) {
    const std::uint8_t* pixel = &sample.pixels[at];
    if (format == PixelFormat::gray8) {
      append(bytes, *pixel);
    } else if (format == PixelFormat::gray16) {
      append(bytes, static_cast<std::uint16_t>(*pixel * 250 + 1000));
    } else if (format == PixelFormat::gray32f) {
      append(bytes, static_cast<float>(*pixel) / 255 - 0.5F);
    } else if (format >= PixelFormat::yuyv) {
      const auto chroma = static_cast<std::uint8_t>(at * 37);
      append(bytes, format == PixelFormat::yuyv ? *pixel : chroma);
      append(bytes, format == PixelFormat::yuyv ? chroma : *pixel);
    } else {
      for (int channel = 0; channel < 3; ++channel) {
        append(bytes, pixel[(blue_first ? 2 - channel : channel) % sample.channels]);
      }
      if (format >= PixelFormat::rgba) {
        append(bytes, static_cast<std::uint8_t>(at / 7));
      }
    }
  }
  return bytes;
}

void check_layouts(const Model& model, Workspace& workspace, Frame frame, const Bytes& packed) {
  const Result expected = model.predict(frame, workspace);
  const auto row = static_cast<std::ptrdiff_t>(packed.size()) / frame.height;
  // The odd strides leave 16-bit and float rows unaligned.
  for (const std::ptrdiff_t stride : {row, row + 13, -row, -row - 13}) {
    for (const bool fence_at_end : {false, true}) {
      const std::ptrdiff_t last = std::abs(stride) * (frame.height - 1);
      const Fenced buffer(last + row, fence_at_end);
      std::uint8_t* top = buffer.data + (stride < 0 ? last : 0);
      for (int y = 0; y < frame.height; ++y) {
        std::memcpy(top + y * stride, &packed[y * row], row);
      }
      frame.data = top;
      frame.stride = stride;
      CHECK(identical(model.predict(frame, workspace), expected));
    }
  }
}

void check_formats(const Model& model, const Sample& sample) {
  Workspace workspace(model);
  const Result expected = model.predict(sample.frame(), workspace);
  const PixelFormat first = sample.frame().format;
  const PixelFormat last = sample.channels == 1 ? PixelFormat::uyvy : PixelFormat::bgra;
  for (int format = int(first); format <= int(last); ++format) {
    about(sample.name + " in format " + std::to_string(format));
    const Bytes packed = converted(sample, PixelFormat(format));
    const Frame frame = {packed.data(), sample.width, sample.height, 0, PixelFormat(format)};
    const Result result = model.predict(frame, workspace);
    CHECK(result.index == expected.index && result.status == expected.status);
    CHECK(result.index < 0 || std::abs(std::remainder(result.angle - expected.angle, 360)) < 0.05);
    check_layouts(model, workspace, frame, packed);
  }
}

// A ramp that rises at 45 degrees across the frame, whatever its shape.
Sample ramp(int width, int height) {
  Sample sample = {
      std::to_string(width) + "x" + std::to_string(height), width, height, 1, {}, {}, {}, {}};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      sample.pixels.push_back(
          static_cast<std::uint8_t>(128 * (x + 0.5) / width + 128 * (y + 0.5) / height));
    }
  }
  return sample;
}

} // namespace

void run() {
  for (const char* name : {"default", "colour"}) {
    const Trained trained = load_trained(name);
    for (std::size_t i = 0; i < 3; ++i) {
      check_formats(trained.model, trained.samples.at(i));
    }
  }
  // The smallest frame, both fast paths for bytes, and rows around the resampler's strip length.
  const std::pair<int, int> sizes[] = {{4, 4},    {5, 301},  {128, 128}, {256, 37}, {513, 9},
                                       {683, 11}, {2048, 8}, {2049, 9},  {8320, 8}};
  for (const std::string name : {"wide", "cropped"}) {
    const Model model = Model::load(fixture_path("crafted/whole/" + name + ".epose"));
    Workspace workspace(model);
    for (const auto& [width, height] : sizes) {
      const Sample sample = ramp(width, height);
      check_formats(model, sample);
      CHECK_NEAR(model.predict(sample.frame(), workspace).angle, 45, 5);
    }
  }
}

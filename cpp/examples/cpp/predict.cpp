// Prints the status, angle and label of an 8-bit binary PGM: predict MODEL IMAGE
#include <cstdio>
#include <eigenpose/eigenpose.hpp>
#include <fstream>
#include <vector>

namespace {

struct Image {
  int width = 0, height = 0;
  std::vector<char> pixels;
};

// The header may hold no comments.
Image read_pgm(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string magic;
  Image image;
  int white = 0;
  (file >> magic >> image.width >> image.height >> white).ignore();
  if (magic == "P5" && white == 255 && image.width > 0 && image.height > 0) {
    image.pixels.resize(std::size_t(image.width) * image.height);
    if (file.read(image.pixels.data(), std::streamsize(image.pixels.size()))) {
      return image;
    }
  }
  throw std::runtime_error(path + " is not an 8-bit binary PGM");
}

} // namespace

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::fputs("usage: predict MODEL IMAGE\n", stderr);
    return 2;
  }
  const auto model = eigenpose::Model::load(argv[1]);
  eigenpose::Workspace workspace(model);

  const Image image = read_pgm(argv[2]);
  const eigenpose::Result result =
      model.predict({image.pixels.data(), image.width, image.height}, workspace);
  if (result.status == eigenpose::Status::unknown) {
    std::puts("unknown");
  } else {
    std::printf("%s %.3f %s\n", result.status == eigenpose::Status::ok ? "ok" : "ambiguous",
                result.angle, model.label(result.index).c_str());
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

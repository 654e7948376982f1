#include "peers.hpp"

#include <Eigen/Core>
#include <array>

namespace {

constexpr Eigen::Index kCells = 1024;
using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Cells = Eigen::Matrix<float, kCells, 1>;

Rows rows_of(const std::vector<float>& values, Eigen::Index columns) {
  return Eigen::Map<const Rows>(values.data(), Eigen::Index(values.size()) / columns, columns);
}

// Rows first and in 16 bits, which the compiler vectorises.
Cells shrink(const std::uint8_t* frame) {
  Cells cells;
  for (Eigen::Index row = 0; row < 32; ++row, frame += 512) {
    std::array<std::uint16_t, 128> sums{};
    for (int x = 0; x < 128; ++x) {
      sums[x] = std::uint16_t(frame[x] + frame[128 + x] + frame[256 + x] + frame[384 + x]);
    }
    for (Eigen::Index x = 0; x < 32; ++x) {
      cells[32 * row + x] =
          float(sums[4 * x] + sums[4 * x + 1] + sums[4 * x + 2] + sums[4 * x + 3]) / 16;
    }
  }
  return cells;
}

} // namespace

Peer nearest_view(const std::vector<float>& basis, const std::vector<float>& points) {
  const Eigen::MatrixXf views = rows_of(points, 32);
  return [rows = rows_of(basis, kCells), views,
          halves = Eigen::VectorXf(views.rowwise().squaredNorm() / 2),
          scores = Eigen::VectorXf(views.rows())](const std::uint8_t* frame) mutable {
    const Eigen::Matrix<float, 32, 1> point = rows * shrink(frame);
    scores = halves;
    scores.noalias() -= views * point;
    int best = 0;
    scores.minCoeff(&best);
    return best;
  };
}

#include "query.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <limits>

#include "circle.hpp"
#include "judge.hpp"

namespace eigenpose::detail {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

[[noreturn]] void refuse_aspect(const Tables& tables, const Pixels& pixels) {
  std::array<char, 256> message{};
  static_cast<void>(std::snprintf(
      message.data(), message.size(),
      "the image is %d wide and %d high, an aspect ratio of %.2f, but the model was trained on "
      "%.2f to %.2f; crop or turn it to match",
      pixels.width, pixels.height, static_cast<double>(pixels.width) / pixels.height,
      tables.narrowest, tables.widest));
  throw Error(ErrorCode::bad_frame, message.data());
}

Result refusal(double distance) { return {-1, Status::unknown, kNaN, kNaN, distance}; }

Result search_and_judge(const Tables& tables, Search search, int object, Scratch& scratch) {
  find_matches(tables, search, object, scratch);
  const Judge judge(tables.catalogue, search == Search::blocks ? &Object::hidden : &Object::plain);
  return scratch.matches.empty() ? refusal(kInfinity) : judge.verdict(scratch.matches);
}

} // namespace

Scratch::Scratch(const Tables& tables)
    : vectorizer(*tables.kernels, tables.view),
      point(std::max(tables.projection.rows(), Shortlist::kLocatorDims)),
      residuals(4 * Index{tables.manifolds.size()}), scores(tables.shortlist.scratch_size()),
      fixed_point(tables.manifolds.size()), blocks(tables.blocks.make_scratch()),
      matches(tables.catalogue.knots + Blocks::kMaxMatches) {}

bool look(const Tables& tables, const Pixels& pixels, Scratch& scratch) {
  if (pixels.width * kAspectTolerance < tables.narrowest * pixels.height ||
      pixels.width > tables.widest * kAspectTolerance * pixels.height) {
    refuse_aspect(tables, pixels);
  }
  if (pixels.channels < tables.view.planes()) {
    throw Error(ErrorCode::bad_frame,
                "the image is grey, but the model was trained with colour; pass a colour image");
  }
  return scratch.vectorizer.vectorize(pixels);
}

void find_matches(const Tables& tables, Search search, int object, Scratch& scratch) {
  scratch.matches.clear();
  if (search == Search::blocks) {
    tables.blocks.search(scratch.vectorizer.fixed(), object, scratch.blocks, scratch.matches);
    return;
  }
  const Manifolds& manifolds = tables.manifolds;
  float* point = scratch.point.data();
  tables.projection.apply(scratch.vectorizer.fixed(), point);
  tables.kernels->quantize(point, manifolds.size(), scratch.fixed_point.data());
  const Manifolds::Probe probe = {scratch.fixed_point.data(), scratch.residuals.data(), 0};
  if (tables.circle) {
    match_circles(tables.catalogue, manifolds, point + manifolds.size(), probe, object,
                  search == Search::exhaustive, scratch.matches);
  } else if (search == Search::exhaustive) {
    search_exhaustively(tables.catalogue, manifolds, probe, object, scratch.matches);
  } else {
    tables.shortlist.search(manifolds, point, probe, object, scratch.scores.data(),
                            scratch.matches);
  }
}

Result predict(const Tables& tables, const Pixels& pixels, int object, Scratch& scratch) {
  if (!look(tables, pixels, scratch)) {
    return refusal(kInfinity);
  }
  Result whole = search_and_judge(tables, Search::shortlist, object, scratch);
  if (whole.status != Status::unknown) {
    return whole;
  }
  if (tables.blocks.present()) {
    const Result partial = search_and_judge(tables, Search::blocks, object, scratch);
    if (partial.status != Status::unknown) {
      return partial;
    }
  }
  if (tables.may_refuse || whole.index < 0) {
    return refusal(whole.distance);
  }
  whole.status = Status::ambiguous;
  return whole;
}

std::size_t candidates(const Tables& tables, const Pixels& pixels, Scratch& scratch,
                       Result* results, std::size_t capacity) {
  if (!look(tables, pixels, scratch)) {
    return 0;
  }
  if (tables.blocks.present() &&
      search_and_judge(tables, Search::shortlist, kAnyObject, scratch).status == Status::unknown &&
      search_and_judge(tables, Search::blocks, kAnyObject, scratch).status != Status::unknown) {
    return Judge(tables.catalogue, &Object::hidden).rank(scratch.matches, results, capacity);
  }
  find_matches(tables, Search::exhaustive, kAnyObject, scratch);
  return Judge(tables.catalogue, &Object::plain).rank(scratch.matches, results, capacity);
}

} // namespace eigenpose::detail

#include "query/query.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <limits>

#include "query/judge.hpp"
#include "search/circle.hpp"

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

Result verdict(const Tables& tables, Calibration Object::* fit, Scratch& scratch) {
  return scratch.matches.empty() ? refusal(kInfinity)
                                 : Judge(tables.catalogue, fit).verdict(scratch.matches);
}

Result fit_whole(const Tables& tables, const Sight& sight, int object, Scratch& scratch) {
  find_matches(tables, sight, Search::shortlist, object, scratch);
  advance(scratch.ahead);
  return verdict(tables, &Object::plain, scratch);
}

// Whatever hides part of an object also throws the whole-image fit far out. A frame that only just
// misses it, and still has few blocks that agree, is more likely a similar stranger.
Result fit_blocks(const Tables& tables, const Sight& sight, const Result& whole, int object,
                  Scratch& scratch) {
  find_matches(tables, sight, Search::blocks, object, scratch);
  const auto credit = static_cast<float>(std::sqrt(std::clamp(whole.distance, 1.0, 4.0)));
  for (Match& match : scratch.matches) {
    match.misfit /= credit;
  }
  return verdict(tables, &Object::hidden, scratch);
}

Result after_refusal(const Tables& tables, const Sight& sight, Result whole, int object,
                     Scratch& scratch) {
  if (tables.blocks.present()) {
    const Result partial = fit_blocks(tables, sight, whole, object, scratch);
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

} // namespace

Result answer(const Tables& tables, const Sight& sight, int object, Scratch& scratch) {
  Result result = fit_whole(tables, sight, object, scratch);
  if (result.status == Status::unknown) {
    result = after_refusal(tables, sight, result, object, scratch);
  }
  return result;
}

// The shortlist reads kLocatorDims of a point, with zero weights past the components.
Scratch::Scratch(const Tables& tables)
    : vectorizer(*tables.kernels, tables.view), cells(tables.view.padded_cells()),
      fixed_point(tables.manifolds.size()),
      point(tables.projection.rows() + Shortlist::kLocatorDims),
      residuals(4 * Index{tables.manifolds.size()}), scores(tables.shortlist.scratch_size()),
      starts(most_starts(tables)), blocks(tables.blocks.make_scratch()),
      matches(tables.catalogue.knots + Blocks::kMaxTried) {}

bool look(const Tables& tables, const Pixels& pixels, Scratch& scratch, std::int16_t* cells) {
  if (pixels.width * kAspectTolerance < tables.narrowest * pixels.height ||
      pixels.width > tables.widest * kAspectTolerance * pixels.height) {
    refuse_aspect(tables, pixels);
  }
  if (pixels.channels < tables.view.planes()) {
    throw Error(ErrorCode::bad_frame,
                "the image is grey, but the model was trained with colour; pass a colour image");
  }
  return scratch.vectorizer.vectorize(pixels, cells);
}

Result blank() { return refusal(kInfinity); }

int most_starts(const Tables& tables) {
  return tables.circle ? static_cast<int>(tables.catalogue.objects.size()) : Shortlist::kMostStarts;
}

int propose(const Tables& tables, const float* point, int object, Scratch& scratch,
            std::int16_t* fixed_point, Start* starts) {
  tables.kernels->quantize(point, tables.manifolds.size(), kUnit, fixed_point);
  return tables.circle
             ? propose_by_circles(tables.catalogue, point + tables.components, tables.circle_parts,
                                  object, starts)
             : tables.shortlist.propose(point, fixed_point, object, scratch.scores.data(), starts);
}

Sight sight_of(const Tables& tables, int object, Scratch& scratch) {
  tables.projection.apply(scratch.cells.data(), scratch.point.data());
  const int starts = propose(tables, scratch.point.data(), object, scratch,
                             scratch.fixed_point.data(), scratch.starts.data());
  return {scratch.cells.data(), scratch.fixed_point.data(), {scratch.starts.data(), starts}};
}

void find_matches(const Tables& tables, const Sight& sight, Search search, int object,
                  Scratch& scratch) {
  scratch.matches.clear();
  const Manifolds::Probe probe = {sight.point, scratch.residuals.data(), 0, scratch.ahead};
  if (search == Search::blocks) {
    tables.blocks.search(sight.cells, object, scratch.blocks, scratch.matches);
  } else if (tables.circle) {
    evaluate_at(sight.starts, search == Search::exhaustive, tables.manifolds, probe,
                scratch.matches);
  } else if (search == Search::exhaustive) {
    search_exhaustively(tables.manifolds, probe, object, scratch.matches);
  } else {
    descend_from(sight.starts, tables.manifolds, probe, scratch.matches);
  }
}

Result predict(const Tables& tables, const Pixels& pixels, int object, Scratch& scratch) {
  if (!look(tables, pixels, scratch, scratch.cells.data())) {
    return blank();
  }
  return answer(tables, sight_of(tables, object, scratch), object, scratch);
}

std::size_t candidates(const Tables& tables, const Pixels& pixels, Scratch& scratch,
                       Result* results, std::size_t capacity) {
  if (!look(tables, pixels, scratch, scratch.cells.data())) {
    return 0;
  }
  const Sight sight = sight_of(tables, kAnyObject, scratch);
  if (tables.blocks.present()) {
    const Result whole = fit_whole(tables, sight, kAnyObject, scratch);
    if (whole.status == Status::unknown &&
        fit_blocks(tables, sight, whole, kAnyObject, scratch).status != Status::unknown) {
      return Judge(tables.catalogue, &Object::hidden).rank(scratch.matches, results, capacity);
    }
  }
  find_matches(tables, sight, Search::exhaustive, kAnyObject, scratch);
  return Judge(tables.catalogue, &Object::plain).rank(scratch.matches, results, capacity);
}

} // namespace eigenpose::detail

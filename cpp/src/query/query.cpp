#include "query/query.hpp"

#include <cstdio>
#include <limits>

#include "model/poses.hpp"
#include "query/judge.hpp"

namespace eigenpose::detail {
namespace {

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

// A frame that surprises the manifolds misleads the shortlist too, and so gets a wider search.
EIGENPOSE_HOT void search_shortlist(const Tables& tables, int object, Scratch& scratch) {
  constexpr float kSurprising = 1.3F, kWider = 6;
  const std::int16_t* const y = scratch.query.y.data();
  Matches& matches = scratch.matches;
  Shortlist::Tiles tiles; // NOLINT(*-member-init): written next
  tables.shortlist.open(y, object, scratch.query.objects.data(), tiles);
  const auto search = [&](float margin) {
    tables.shortlist.propose(tiles, margin, scratch.starts);
    settle_from(scratch.starts, tables.manifolds, y, matches);
  };
  search(Shortlist::kMargin);
  if (!matches.empty() && matches[0].surprise > kSurprising &&
      matches[0].misfit < tables.catalogue.objects[matches[0].pose.object].calibration.limit) {
    search(kWider * Shortlist::kMargin);
  }
}

// The manifolds' answer, checked against the drawn view unless it is clear-cut.
Result judge(const Tables& tables, const Pixels& pixels, Scratch& scratch) {
  const Match& best = scratch.matches[0];
  const Object& object = tables.catalogue.objects[best.pose.object];
  const std::int16_t* const y = scratch.query.y.data();
  Result result = describe(tables, best);
  const bool known = result.status != Status::unknown;
  if (!known && tables.may_refuse) {
    return result;
  }
  const bool checks = known && object.calibration.clear < 1 && object.outlined;
  // A fit can settle a rival, so one is then worth hearing from further off.
  constexpr float kWorthHearing = 4;
  const Match* const rival =
      known ? rival_of(tables.catalogue, best, scratch.matches, checks ? kWorthHearing : 0)
            : nullptr;
  const Displacement by = tables.manifolds.displacement(best.pose, y);
  if (checks) {
    const bool strained = strains(object, result, by);
    if (rival != nullptr || strained ||
        result.distance > object.calibration.clear * (1 - edge_of(tables, best.pose) / 3)) {
      return scratch.second_look.check(pixels, y, scratch.matches, strained, scratch.rival);
    }
  }
  place(result, tables, by, pixels);
  if (rival != nullptr) {
    contest(result, rival->pose);
    scratch.rival = describe(tables, *rival);
  }
  return result;
}

// The same, or else that of a partly hidden object. It keeps its label even if it is unknown.
EIGENPOSE_HOT Result answer(const Tables& tables, const Pixels& pixels, int object,
                            Scratch& scratch) {
  Result result = scratch.matches.empty() ? refusal(Reason::unfamiliar, kInfinity)
                                          : judge(tables, pixels, scratch);
  if (result.status == Status::unknown && scratch.uncoverer) {
    const Result hidden = scratch.uncoverer->uncover(pixels, scratch.cells.data(), object,
                                                     result.distance, scratch.rival);
    result = hidden.status == Status::unknown ? result : hidden;
  }
  return result;
}

} // namespace

Scratch::Scratch(const Tables& tables)
    : hot(tables.kernels->hot_code), vectorizer(*tables.kernels, tables.view),
      cells(tables.view.padded_cells()),
      point(std::max(tables.projection.rows(), tables.manifolds.size())),
      query{Buffer<std::int16_t>(tables.manifolds.size()),
            Buffer<float>(tables.circle ? 2 * tables.catalogue.objects.size()
                                        : tables.shortlist.object_slots())},
      starts(Shortlist::kMostStarts), matches(tables.catalogue.knots + 2 * Shortlist::kMostStarts),
      second_look(tables), queue(query, tables.occlusion) {
  if (tables.occlusion) {
    uncoverer.emplace(tables);
  }
  hot.add(cells, point, query.y, query.objects, tables.catalogue.objects);
  vectorizer.list(hot);
  tables.projection.list(hot);
  tables.shortlist.list(hot);
  tables.manifolds.list(hot);
}

EIGENPOSE_HOT bool look(const Tables& tables, const Pixels& pixels, Scratch& scratch,
                        std::int16_t* cells) {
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

EIGENPOSE_HOT void prepare(const Tables& tables, int object, Scratch& scratch) {
  auto& [y, objects] = scratch.query;
  tables.kernels->quantize(scratch.point.data(), tables.manifolds.size(), kUnit, y.data());
  if (tables.circle) {
    std::copy_n(&scratch.point[tables.components], objects.size(), objects.begin());
  } else if (object == kAnyObject) {
    tables.shortlist.score_objects(y.data(), objects.data());
  }
}

EIGENPOSE_HOT bool project(const Tables& tables, const Pixels& pixels, int object,
                           Scratch& scratch) {
  if (!look(tables, pixels, scratch, scratch.cells.data())) {
    return false;
  }
  tables.projection.apply(scratch.cells.data(), scratch.point.data());
  prepare(tables, object, scratch);
  return true;
}

Result blank() { return refusal(Reason::blank, kInfinity); }

int likeliest(const Tables& tables, const Query& query) {
  return tables.circle
             ? 0
             : tables.kernels->argmin(query.objects.data(), tables.shortlist.object_slots());
}

EIGENPOSE_HOT void find_matches(const Tables& tables, Search search, int object, Scratch& scratch) {
  const std::int16_t* const y = scratch.query.y.data();
  Matches& matches = scratch.matches;
  matches.clear();
  if (tables.circle) {
    match_circles(tables.manifolds, y, scratch.query.objects.data(), object,
                  search == Search::exhaustive, matches);
  } else if (search == Search::exhaustive) {
    search_exhaustively(tables.manifolds, y, object, matches);
  } else {
    search_shortlist(tables, object, scratch);
  }
}

EIGENPOSE_HOT Result conclude(const Tables& tables, const Pixels& pixels, int object,
                              Scratch& scratch) {
  scratch.rival.index = -1;
  find_matches(tables, Search::shortlist, object, scratch);
  Result result = answer(tables, pixels, object, scratch);
  if (result.status != Status::ambiguous) {
    scratch.rival.index = -1;
  }
  if (result.status == Status::unknown) {
    if (tables.may_refuse || result.index < 0) {
      result = refusal(result.reason, result.distance);
    } else {
      result.status = Status::ambiguous;
    }
  }
  return result;
}

EIGENPOSE_HOT Result predict(const Tables& tables, const Pixels& pixels, int object,
                             Scratch& scratch) {
  scratch.hot.fetch_if_cold();
  if (!project(tables, pixels, object, scratch)) {
    scratch.rival.index = -1;
    return blank();
  }
  return conclude(tables, pixels, object, scratch);
}

std::size_t candidates(const Tables& tables, const Pixels& pixels, Scratch& scratch,
                       Result* results, std::size_t capacity) {
  if (capacity == 0 || !project(tables, pixels, kAnyObject, scratch)) {
    return 0;
  }
  find_matches(tables, Search::exhaustive, kAnyObject, scratch);
  const Catalogue& catalogue = tables.catalogue;
  const Result first = results[0] = answer(tables, pixels, kAnyObject, scratch);
  if (first.index < 0) {
    return 0;
  }
  const Pose answered = pose_of(catalogue, first);
  std::size_t count = 1;
  Matches& matches = scratch.matches;
  for (Match* match = matches.begin(); match != matches.end() && count < capacity; ++match) {
    const auto apart = [&](const Match& better) {
      return distinct(catalogue, better.pose, match->pose);
    };
    if (distinct(catalogue, answered, match->pose) && std::all_of(matches.begin(), match, apart)) {
      Result& result = results[count++] = describe(tables, *match);
      place(result, tables, tables.manifolds.displacement(match->pose, scratch.query.y.data()),
            pixels);
      contest(result, answered);
    }
  }
  return count;
}

} // namespace eigenpose::detail

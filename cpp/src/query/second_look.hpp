// An answer that is not clear-cut, checked against the drawn views of it and of its rivals.
#pragma once

#include "fit/verdict.hpp"
#include "query/tables.hpp"

namespace eigenpose::detail {

class SecondLook {
public:
  explicit SecondLook(const Tables& tables);

  // `matches` are sorted, and the best is of an outlined object. `strained` is as in judge.hpp.
  // `rival` is set to what makes the answer ambiguous, if anything does.
  Result check(const Pixels& frame, const std::int16_t* y, Matches& matches, bool strained,
               Result& rival);

private:
  [[nodiscard]] bool is_new(const Pose& pose);
  const Match* hear_rivals(Matches& matches);
  void hear_other_sides();
  void try_opposite();
  void fit(const Match& match, const Placement& start, bool may_stay);
  Verdict weighed();
  Result described(const Verdict& verdict);
  const Match* rival_in(const Verdict& verdict, const Match* unheard, bool spoiled);

  const Tables* tables_;
  Fitter fitter_;
  Matches heard_, sides_;
  Fits fits_; // one for each that was heard
  Starts starts_;

  // The query in progress.
  const Pixels* frame_ = nullptr;
  const std::int16_t* y_ = nullptr;
};

} // namespace eigenpose::detail

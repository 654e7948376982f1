// How well a view that has been drawn and lit agrees with the frame beside it.
#pragma once

#include "fit/canvas.hpp"

namespace eigenpose::detail {

// One minus the correlation of the gradients' directions. Leaves each cell's part of that in the
// canvas's maps.
float misfit_of(const Kernels& kernels, Canvas& canvas, float clutter);

// The share of the view that agrees closely, from the maps. `limit` is the object's for a misfit.
// Where the frame has no value, the view counts for `unseen_weight`, and does not agree.
float support_of(Canvas& canvas, float limit, float unseen_weight);

// The misfit of the colours, or 0 for a grey frame.
float chroma_misfit(const ChromaSums& sums);

} // namespace eigenpose::detail

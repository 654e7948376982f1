// Between places on an object's sheets and angles in degrees.
#pragma once

#include "eigenpose/eigenpose.hpp"
#include "model/catalogue.hpp"

namespace eigenpose::detail {

// In [lowest, lowest + period).
double angle_of(const Catalogue& catalogue, const Pose& pose);

// NaN for an object with one angle.
double tilt_of(const Catalogue& catalogue, const Pose& pose);

// The learned pose of an object whose turn is nearest to `degrees`. `overshoot` is set to
// the degrees between the two.
Pose pose_at(const Catalogue& catalogue, int object, double degrees, float& overshoot);

// The learned pose that is nearest to a result's. The result must have an object.
Pose pose_of(const Catalogue& catalogue, const Result& result);

// Of arc, between two poses of one object.
double degrees_apart(const Catalogue& catalogue, const Pose& a, const Pose& b);

// Poses this many degrees of arc apart are different explanations.
double distinct_degrees(const Object& object);
bool distinct(const Catalogue& catalogue, const Pose& a, const Pose& b);

} // namespace eigenpose::detail

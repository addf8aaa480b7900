#pragma once

#include "reference/forces/law.h"

namespace buoylab::reference {

// Holds the locked motions of a body at their starting speeds. See Locks in model/body.h.
class Carriage {
  public:
    Carriage(const Locks& locks, const State& start);

    // The wrench that it applies, given the body's mass matrix and its acceleration without one.
    // Those three are in body axes.
    [[nodiscard]] Vector6d wrench(const Motion& motion, const Matrix6d& masses,
                                  const Vector6d& acceleration) const;

  private:
    // Each row gives one motion's speed from the twist, in world axes.
    [[nodiscard]] Matrix6d speeds(const Matrix3d& world_from_body) const;

    Locks locks_;
    double heading_;   // rad, at the start
    Vector3d forward_; // in body axes, along it
    bool turns_;
};

} // namespace buoylab::reference

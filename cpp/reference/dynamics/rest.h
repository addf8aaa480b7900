#pragma once

#include <array>
#include <optional>

#include "model/body.h"
#include "model/buoyancy.h"
#include "model/interrupt.h"
#include "model/water.h"

namespace buoylab::reference {

// Equilibrium in calm water, and the linear model about it, in world axes at the center of mass.
struct Rest {
    State state;                         // no yaw, with the center of mass over the origin
    std::array<Triple, 3> stiffness{};   // heave, roll, pitch
    Matrix6 damping{};                   // velocity, angular velocity
    std::array<double, 2> own_damping{}; // 1/s, the body's linear and angular part of that
    // N m/rad: the part of the stiffness in roll and in pitch that is never late, since a late lift
    // acts at its element's present position.
    double lever_stiffness = 0;
    // A neutrally buoyant body rests at any depth. `state` holds one that is well under the water.
    bool is_submerged = false;
    double volume = 0; // m³, under the water
};

// The stable equilibrium that the body reaches by rolling downhill from upright, as far as its
// locks allow. None if it sinks. The damping leaves out the body's Damping.
std::optional<Rest> find_rest(const Water& water, const Buoyancy& buoyancy, const Body& body,
                              const Checkpoint& checkpoint);

} // namespace buoylab::reference

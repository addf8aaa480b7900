#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "model/geometry.h"

namespace buoylab {

// In body axes about the center of mass: three translations, then three rotations.
using Matrix6 = std::array<std::array<double, 6>, 6>;

// What each wet pontoon feels beside its lift.
struct PontoonDrag {
    double damping = 0;       // N s/m, vertical
    double damping2 = 0;      // N s²/m²
    bool only_rising = false; // for those two
    double linear = 0;        // N s/m, horizontal
    double quadratic = 0;     // N s²/m²
    double angular = 0;       // N m s
};

// Force and steering are linear between the times, and constant outside them.
struct Thruster {
    Triple at{};                  // m, in the shape's frame
    std::vector<double> times;    // s
    std::vector<double> force;    // N
    std::vector<double> steering; // rad, from the body's x axis toward its y axis
    bool needs_water = true;
};

// The rigid body's own damping, as a linear and an angular setting (1/s) for each time that it
// acts.
struct BodyDamping {
    std::array<double, 2> always{};
    std::array<double, 2> wet{};      // while any part is wet
    std::array<double, 2> by_share{}; // in proportion to the wet share
    double full_volume = 1;           // m³, the wet volume at which that share is 1

    bool operator==(const BodyDamping&) const = default;
};

// For surge, sway, heave, roll, pitch and yaw, in body axes. It acts while the body is wet.
struct Damping {
    std::array<double, 6> linear{};    // N s/m or N m s
    std::array<double, 6> quadratic{}; // N s²/m² or N m s²

    bool operator==(const Damping&) const = default;
};

// Where a body feels the water's own motion. The rigid motion that best fits the water's velocities
// at the stations is the water's twist. Damping acts relative to that, and so may the constant
// added mass and radiation damping. With no stations the water counts as still.
//
// Sine and Gerstner waves count as having circular orbits, as real water has however it is drawn.
struct MovingWater {
    std::vector<Triple> stations; // m, from the center of mass in body axes; at most max_stations
    std::vector<double> weights;  // They sum to 1.
    bool carries_radiation = false;
    // The displaced water, whose acceleration the body feels. Its spread is that of the stations. A
    // law that pushes sideways itself leaves less mass for the horizontal part.
    double mass = 0, sideways_mass = 0; // kg
    Triple center{};                    // m, as the stations
    double full_volume = 1; // m³; below this wet volume, the water's push fades in proportion
    // The waves' part fades out as the center of mass sinks from this depth under the level to
    // twice that. A current does not.
    double wave_depth = 1; // m
};
constexpr std::size_t max_stations = 16;

// The motions that keep their starting velocity, as on a towing carriage.
//
// Surge and sway are along and across the starting heading. Roll and pitch are about horizontal
// axes along and across the heading, which they follow if the body can turn. Yaw is the rate of
// heading.
struct Locks {
    int motions = 0; // bit 0 for surge, up to bit 5 for yaw
    // These place the rest, where those motions are locked.
    double roll = 0, pitch = 0;   // rad
    std::optional<double> height; // m, of the center of mass over the water; or else it floats
};

class RadiationTable; // in model/radiation.h

struct Body {
    double mass = 0;                 // kg
    Triple center_of_mass{};         // m, in the shape's frame
    std::array<Triple, 3> inertia{}; // kg m², about the center of mass, body axes
    double drag_rate = 0;            // 1/s
    PontoonDrag pontoon_drag;
    BodyDamping damping;
    // How many times in each physics step, on average, the game adds buoyancy, drag and thrust.
    double force_gain = 1;
    std::vector<Thruster> thrusters;
    Matrix6 added_mass{};
    Matrix6 radiation_damping{};
    Damping wet_damping;
    MovingWater moving_water;
    Locks locks;
    std::shared_ptr<const RadiationTable> radiation; // if any; for the reference only
    double mooring_frequency = 0;                    // rad/s; likewise
};

struct State {
    Triple center{};                              // m, the center of mass in the world
    std::array<double, 4> quaternion{1, 0, 0, 0}; // w x y z, world_from_body
    Triple velocity{};                            // m/s
    Triple angular_velocity{};                    // rad/s, world axes
    double time = 0;                              // s
};

} // namespace buoylab

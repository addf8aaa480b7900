#pragma once

#include <memory>

#include "model/body.h"
#include "model/buoyancy.h"
#include "reference/algebra.h"
#include "reference/water/sea.h"

namespace buoylab::reference {

struct Motion {
    Vector3d center = Vector3d::Zero(); // m, the center of mass
    Matrix3d world_from_body = Matrix3d::Identity();
    Vector3d velocity = Vector3d::Zero();         // m/s
    Vector3d angular_velocity = Vector3d::Zero(); // rad/s, world axes
};

inline bool is_locked(const Locks& locks, int motion) { return (locks.motions >> motion & 1) != 0; }

// The motion some time later (s), if its velocities stay as they are.
inline Motion carried_on(Motion motion, double later) {
    const Vector3d turn = later * motion.angular_velocity;
    motion.center += later * motion.velocity;
    motion.world_from_body =
        Eigen::AngleAxisd(turn.norm(), turn.normalized()) * motion.world_from_body;
    return motion;
}

// Each six-vector is a force (N), then a torque about the center of mass (N m), in world axes.
struct Load {
    double volume = 0; // m³
    Vector6d buoyancy = Vector6d::Zero();
    Vector6d drag = Vector6d::Zero();
    Vector6d thrust = Vector6d::Zero();
    double potential = 0; // J; it has a meaning in calm water only
    Vector6d beyond_potential =
        Vector6d::Zero(); // the part of that buoyancy which it does not give
    // N m, Σ lift × height above the center of mass, for lifts that are read back one by one.
    double lift_times_height = 0;
};

// A buoyancy model on one body. One thread may use it at once.
class Law {
  public:
    virtual ~Law() = default;

    [[nodiscard]] virtual Load load(const Motion& motion, const Sea& sea, double time) const = 0;

    // m. With its center of mass this far under the water, the model lifts all that it ever will,
    // and this far above it, nothing.
    [[nodiscard]] virtual double reach() const = 0;

    // False for a model that pushes at the center of mass, however the body is turned.
    [[nodiscard]] virtual bool gives_torque() const { return true; }

    // False if a body at rest in calm water may feel anything that Load::potential does not give.
    [[nodiscard]] virtual bool has_potential() const { return true; }
};

std::unique_ptr<Law> make_law(const Hull& hull, const Body& body);
std::unique_ptr<Law> make_law(const Pontoons& pontoons, const Body& body);
std::unique_ptr<Law> make_law(const Probes& probes, const Body& body);
std::unique_ptr<Law> make_law(const Plane& plane, const Body& body);
std::unique_ptr<Law> make_law(const Triangles& triangles, const Body& body);
std::unique_ptr<Law> make_law(const Custom& custom, const Body& body);
std::unique_ptr<Law> make_law(const Cloud& cloud, const Body& body);
std::unique_ptr<Law> make_law(const Tetrahedra& tetrahedra, const Body& body);
std::unique_ptr<Law> make_law(const ExactVolume& exact, const Body& body);
std::unique_ptr<Law> make_law(const Pressure& pressure, const Body& body);

// With the body's own damping, its thrust and its force gain. The law refers to `buoyancy`, which
// must outlive it.
std::unique_ptr<Law> make_law(const Buoyancy& buoyancy, const Body& body);

// The law, with the body's Damping and what it feels of the water's own motion.
std::unique_ptr<Law> in_moving_water(std::unique_ptr<Law> law, const Body& body);

// The body's own linear and angular damping when this volume is wet (1/s).
Vector2d damping_rates(const BodyDamping& damping, double wet_volume);

// The velocity of a point of the body through the current.
inline Vector3d slip_at(const Vector3d& arm, const Motion& motion, const Sea& sea) {
    return motion.velocity + motion.angular_velocity.cross(arm) - sea.current(motion.center + arm);
}

inline Vector6d force_at(const Vector3d& arm, const Vector3d& force) {
    return (Vector6d() << force, arm.cross(force)).finished();
}

} // namespace buoylab::reference

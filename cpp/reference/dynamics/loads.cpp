#include "reference/dynamics/loads.h"

#include "reference/forces/law.h"

namespace buoylab::reference {

void measure_loads(const Water& water, const Buoyancy& buoyancy, const Body& body,
                   std::span<const State> states, std::span<double> fields,
                   const Checkpoint& checkpoint) {
    const Sea sea(water);
    const Sea calm = sea.calm();
    const std::unique_ptr<Law> law = in_moving_water(make_law(buoyancy, body), body);
    const Matrix3d inertia = inertia_of(body);
    for (std::size_t row = 0; row < states.size(); ++row) {
        checkpoint();
        const State& state = states[row];
        const Motion motion{to_vector(state.center),
                            to_quaternion(state.quaternion).toRotationMatrix(),
                            to_vector(state.velocity), to_vector(state.angular_velocity)};
        const Load load = law->load(motion, sea, state.time);
        const Load at_calm = law->load(motion, calm, state.time);
        const Vector3d spin = motion.world_from_body.transpose() * motion.angular_velocity;
        const double kinetic =
            (body.mass * motion.velocity.squaredNorm() + spin.dot(inertia * spin)) / 2;
        const double gravitational = body.mass * water.gravity * (motion.center.z() - water.level);
        Eigen::Map<Eigen::Matrix<double, load_fields, 1>>(&fields[row * load_fields])
            << load.volume,
            kinetic + gravitational + at_calm.potential, load.buoyancy - at_calm.buoyancy,
            load.drag, load.thrust;
    }
}

} // namespace buoylab::reference

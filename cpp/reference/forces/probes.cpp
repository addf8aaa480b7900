#include "reference/forces/points.h"

namespace buoylab::reference {
namespace {

class ProbeLaw final : public Law {
  public:
    ProbeLaw(const Probes& probes, const Body& body)
        : probes_(probes), points_(probes.points, body), body_(body) {}

    [[nodiscard]] Load load(const Motion& motion, const Sea& sea, double time) const override {
        const std::span points = points_.with_depths(motion, sea, time);
        const Water& water = sea.water();
        Load load;
        for (std::size_t index = 0; index < points.size(); ++index) {
            const double depth = points[index].w();
            if (depth <= 0) {
                continue;
            }
            // A capped spring is a whole one, less another that starts where the cap is reached.
            const double stiffness = water.density * water.gravity * probes_.areas[index];
            const double beyond = std::max(depth - probes_.max_force / stiffness, 0.0);
            const double lift = stiffness * (depth - beyond);
            const double volume = probes_.areas[index] * depth;
            const Vector3d arm = points[index].head<3>();
            load.volume += volume;
            load.potential += stiffness * (depth * depth - beyond * beyond) / 2;
            load.buoyancy += force_at(arm, lift * Vector3d::UnitZ());
            load.lift_times_height += lift * arm.z();
            load.drag += force_at(arm, -body_.drag_rate * water.density * volume *
                                           slip_at(arm, motion, sea));
        }
        load.drag += body_drag(motion, sea, time);
        return load;
    }

    [[nodiscard]] double reach() const override { return points_.reach() + probes_.size; }

  private:
    [[nodiscard]] Vector6d body_drag(const Motion& motion, const Sea& sea, double time) const {
        Matrix3d axes = motion.world_from_body;
        axes.col(2) = Vector3d::UnitZ();
        const Matrix3d rates = axes * to_vector(probes_.drag).asDiagonal() * axes.transpose();
        const Vector3d arm = probes_.drag_height * Vector3d::UnitZ() -
                             motion.world_from_body * to_vector(body_.center_of_mass);
        const std::array<Vector3d, 1> place{motion.center + arm};
        Vector3d flow = sea.current(place[0]);
        if (probes_.drags_against_surface && probes_.drag != Triple{}) {
            flow += sea.velocities(place, time)[0];
        }
        return force_at(arm, body_.mass * rates * (flow - motion.velocity));
    }

    const Probes& probes_;
    BodyPoints points_;
    Body body_;
};

} // namespace

std::unique_ptr<Law> make_law(const Probes& probes, const Body& body) {
    return std::make_unique<ProbeLaw>(probes, body);
}

} // namespace buoylab::reference

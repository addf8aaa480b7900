// What a body feels of the water's own motion, and its Damping. See MovingWater in model/body.h.

#include <Eigen/QR>

#include <algorithm>
#include <utility>

#include "reference/forces/radiation.h"

namespace buoylab::reference {
namespace {

// Half the time over which the water's acceleration is taken (s). A texture's velocity jumps from
// frame to frame, and the solver must not step over the spike that a short time would make of that.
double time_difference(const Water& water) {
    const auto has_frames = [](const Layer& layer) {
        return std::holds_alternative<std::shared_ptr<const Frames>>(layer.source);
    };
    const bool may_jump =
        water.sampler || !water.flows.empty() || std::ranges::any_of(water.layers, has_frames);
    return may_jump ? 0.025 : 1e-3;
}

Vector6d turned(const Matrix3d& turn, const Vector6d& six) {
    return (Vector6d() << turn * six.head<3>(), turn * six.tail<3>()).finished();
}

class InMovingWater final : public Law {
  public:
    InMovingWater(std::unique_ptr<Law> law, const Body& body)
        : law_(std::move(law)), water_(body.moving_water), linear_(body.wet_damping.linear.data()),
          quadratic_(body.wet_damping.quadratic.data()) {
        if (water_.carries_radiation) {
            added_mass_ = to_matrix(body.added_mass);
            damping_ = to_matrix(body.radiation_damping);
        }
        for (std::size_t index = 0; index < water_.stations.size(); ++index) {
            middle_ += water_.weights[index] * to_vector(water_.stations[index]);
        }
        for (std::size_t index = 0; index < water_.stations.size(); ++index) {
            const Vector3d arm = to_vector(water_.stations[index]) - middle_;
            spread_ += water_.weights[index] *
                       (arm.squaredNorm() * Matrix3d::Identity() - arm * arm.transpose());
        }
        if (spread_.trace() > 1e-18) {
            Eigen::CompleteOrthogonalDecomposition<Matrix3d> solver;
            inverse_spread_ = solver.setThreshold(1e-7).compute(spread_).pseudoInverse();
        }
    }

    [[nodiscard]] Load load(const Motion& motion, const Sea& sea, double time) const override {
        Load load = law_->load(motion, sea, time);
        if (!(load.volume > 0)) {
            return load;
        }
        Vector6d relative = twist_in_body(motion);
        if (!water_.stations.empty() && !(sea.is_calm() && sea.water().flows.empty())) {
            const Vector6d water = twist_at(motion, sea, time);
            if (water_.carries_radiation) {
                load.buoyancy += std::min(load.volume / water_.full_volume, 1.0) *
                                 push(motion, sea, time, water);
            }
            relative -= water;
        }
        const Vector6d gains = linear_ + quadratic_.cwiseProduct(relative.cwiseAbs());
        load.drag -= turned(motion.world_from_body, gains.cwiseProduct(relative));
        return load;
    }

    [[nodiscard]] double reach() const override { return law_->reach(); }
    [[nodiscard]] bool gives_torque() const override { return law_->gives_torque(); }
    [[nodiscard]] bool has_potential() const override { return law_->has_potential(); }

  private:
    // The rigid motion that best fits the water at the stations, in body axes.
    [[nodiscard]] Vector6d twist_at(const Motion& motion, const Sea& sea, double time) const {
        std::vector<Vector3d> places;
        places.reserve(water_.stations.size());
        for (const Triple& station : water_.stations) {
            places.emplace_back(motion.center + motion.world_from_body * to_vector(station));
        }
        const std::vector<Vector3d> velocities = sea.orbital_velocities(places, time);
        const double depth = sea.water().level - motion.center.z();
        const double felt = std::clamp(2 - depth / water_.wave_depth, 0.0, 1.0);
        Vector3d mean = Vector3d::Zero();
        Vector3d moment = Vector3d::Zero();
        for (std::size_t index = 0; index < places.size(); ++index) {
            const Vector3d share = water_.weights[index] * motion.world_from_body.transpose() *
                                   (felt * velocities[index] + sea.current(places[index]));
            mean += share;
            moment += (to_vector(water_.stations[index]) - middle_).cross(share);
        }
        const Vector3d spin = inverse_spread_ * moment;
        return (Vector6d() << mean + middle_.cross(spin), spin).finished();
    }

    // In world axes. `water` is the twist now.
    [[nodiscard]] Vector6d push(const Motion& motion, const Sea& sea, double time,
                                const Vector6d& water) const {
        const double step = time_difference(sea.water());
        Vector6d rate = Vector6d::Zero();         // of the twist in body axes
        Vector6d acceleration = Vector6d::Zero(); // in world axes
        for (const double later : {-step, step}) {
            const Motion moved = carried_on(motion, later);
            const Vector6d twist = twist_at(moved, sea, time + later) / (2 * later);
            rate += twist;
            acceleration += turned(moved.world_from_body, twist);
        }
        // Kirchhoff's terms for the relative twist take the place of those for the body's own.
        const Vector6d own = twist_in_body(motion);
        const Vector3d spin = own.tail<3>();
        const auto carried = [&](const Vector6d& twist) {
            const Vector6d impulse = added_mass_ * twist;
            return (Vector6d() << spin.cross(impulse.head<3>()),
                    spin.cross(impulse.tail<3>()) + twist.head<3>().cross(impulse.head<3>()))
                .finished();
        };
        const Matrix3d& turn = motion.world_from_body;
        Vector6d wrench = turned(turn, added_mass_ * rate + damping_ * water + carried(own) -
                                           carried(own - water));

        // The differences followed the body. The displaced water passes it, up or down the slope of
        // w.
        const Vector6d passing = turned(turn, water);
        acceleration.z() += passing.tail<3>().cross(passing.head<3>() - motion.velocity).z();
        const Vector3d center = turn * to_vector(water_.center);
        const Vector3d at_center = acceleration.head<3>() + acceleration.tail<3>().cross(center);
        wrench += force_at(center, at_center.cwiseProduct(Vector3d(
                                       water_.sideways_mass, water_.sideways_mass, water_.mass)));
        wrench.tail<3>() +=
            (turn * spread_ * turn.transpose() * acceleration.tail<3>())
                .cwiseProduct(Vector3d(water_.mass, water_.mass, water_.sideways_mass));
        return wrench;
    }

    std::unique_ptr<Law> law_;
    MovingWater water_;
    Vector6d linear_, quadratic_;
    Matrix6d added_mass_ = Matrix6d::Zero();
    Matrix6d damping_ = Matrix6d::Zero();
    Vector3d middle_ = Vector3d::Zero();
    Matrix3d spread_ = Matrix3d::Zero();
    Matrix3d inverse_spread_ = Matrix3d::Zero();
};

} // namespace

std::unique_ptr<Law> in_moving_water(std::unique_ptr<Law> law, const Body& body) {
    if (body.moving_water.stations.empty() && body.wet_damping == Damping{}) {
        return law;
    }
    return std::make_unique<InMovingWater>(std::move(law), body);
}

} // namespace buoylab::reference

#include "reference/dynamics/carriage.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace buoylab::reference {
namespace {

constexpr int roll = 3, pitch = 4, yaw = 5;
constexpr double time_difference = 1e-5; // s

double heading_of(const Matrix3d& world_from_body) {
    const bool is_vertical = world_from_body.col(0).head<2>().norm() <= 1e-6;
    const Vector3d axis = world_from_body.col(is_vertical ? 1 : 0);
    return std::atan2(axis.y(), axis.x()) - (is_vertical ? std::numbers::pi / 2 : 0);
}

} // namespace

Carriage::Carriage(const Locks& locks, const State& start)
    : locks_(locks), heading_(heading_of(to_quaternion(start.quaternion).toRotationMatrix())),
      forward_(to_quaternion(start.quaternion).conjugate() *
               Vector3d(std::cos(heading_), std::sin(heading_), 0)),
      turns_(!is_locked(locks, yaw) || start.angular_velocity[2] != 0) {}

Matrix6d Carriage::speeds(const Matrix3d& world_from_body) const {
    const auto level_axes = [](double heading) -> Matrix3d {
        return Eigen::AngleAxisd(-heading, Vector3d::UnitZ()).toRotationMatrix();
    };
    const Vector3d forward = world_from_body * forward_;
    Matrix6d rows = Matrix6d::Zero();
    rows.topLeftCorner<3, 3>() = level_axes(heading_);
    rows.bottomRightCorner<3, 3>() =
        level_axes(turns_ ? std::atan2(forward.y(), forward.x()) : heading_);
    if (!is_locked(locks_, roll) &&
        !is_locked(locks_, pitch)) { // Roll with pitch would change the heading.
        rows.block<1, 2>(yaw, roll) =
            -forward.z() * forward.head<2>() / std::max(forward.head<2>().squaredNorm(), 1e-6);
    }
    return rows;
}

// With J the locked rows, d(J ν)/dt = 0 gives Lagrange's multipliers: J M⁻¹ Jᵀ λ = −J a − (dJ/dt)
// ν.
Vector6d Carriage::wrench(const Motion& motion, const Matrix6d& masses,
                          const Vector6d& acceleration) const {
    const Vector6d twist = (Vector6d() << motion.velocity, motion.angular_velocity).finished();
    const auto speeds_at = [&](double later) -> Vector6d {
        return speeds(carried_on(motion, later).world_from_body) * twist;
    };
    Vector6d drift =
        (speeds_at(time_difference) - speeds_at(-time_difference)) / (2 * time_difference);
    Matrix6d rows = speeds(motion.world_from_body);
    rows.leftCols<3>() *= motion.world_from_body;
    rows.rightCols<3>() *= motion.world_from_body;

    Vector6d is_free = Vector6d::Zero();
    for (int index = 0; index < 6; ++index) {
        if (!is_locked(locks_, index)) {
            rows.row(index).setZero();
            drift[index] = 0;
            is_free[index] = 1;
        }
    }
    Matrix6d system = rows * masses.llt().solve(rows.transpose());
    system.diagonal() += is_free;
    return -rows.transpose() * system.llt().solve(rows * acceleration + drift);
}

} // namespace buoylab::reference

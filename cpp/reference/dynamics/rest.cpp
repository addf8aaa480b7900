#include "reference/dynamics/rest.h"

#include <Eigen/Eigenvalues>
#include <boost/math/tools/toms748_solve.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>

#include "reference/forces/law.h"

namespace buoylab::reference {
namespace {

// Torques, energies and angular stiffnesses are in units of weight × reach.
constexpr double balanced_torque = 1e-14; // a little above rounding
constexpr double tolerable_torque = 1e-9; // when no step improves on it
constexpr double energy_rounding = 1e-14;
constexpr double flat_stiffness = 1e-8;  // the noise of the differences below
constexpr double difference_step = 1e-6; // rad, or reaches
constexpr double longest_turn = 0.05;    // rad: short, so as to stay in the nearest valley
constexpr int max_turns = 400;

// A body is neutrally buoyant when its lift under water is within this share of its weight, which
// covers the rounding of a float32 mesh.
constexpr double neutral_share = 1e-6;

Matrix3d tilted(const Matrix3d& world_from_body, const Vector2d& turn) {
    const Vector3d axis = Vector3d(turn.x(), turn.y(), 0).normalized();
    return Eigen::AngleAxisd(turn.norm(), axis) * world_from_body;
}

// The same tilt, as Ry(pitch) Rx(roll).
Matrix3d without_yaw(const Matrix3d& world_from_body) {
    const Vector3d up = world_from_body.row(2);
    const double pitch = std::atan2(-up.x(), std::hypot(up.y(), up.z()));
    return (Eigen::AngleAxisd(pitch, Vector3d::UnitY()) *
            Eigen::AngleAxisd(std::atan2(up.y(), up.z()), Vector3d::UnitX()))
        .toRotationMatrix();
}

// A body held at some tilt in calm water of level 0, free to heave.
struct Afloat {
    Motion motion;
    Vector2d torque;
    double energy;
};

class Basin {
  public:
    Basin(const Water& water, const Buoyancy& buoyancy, const Body& body)
        : sea_(flat_water(water, 0)), law_(make_law(buoyancy, body)), locks_(body.locks),
          weight_(body.mass * water.gravity), unit_(weight_ * law_->reach()),
          shallowness_(water.density * std::pow(law_->reach(), 3) / body.mass) {
        Motion sunk;
        sunk.center.z() = -2 * law_->reach();
        spare_lift_ = at_rest(load(sunk)).z() / weight_ - 1;
    }

    // Rounding in depth is a share of the reach, so a very shallow draft has noisier torques.
    [[nodiscard]] bool is_balanced(const Afloat& at) const {
        return at.torque.norm() < tolerable_torque + balanced_torque * shallowness_;
    }

    [[nodiscard]] bool sinks() const { return !is_held() && !(spare_lift_ >= -neutral_share); }
    [[nodiscard]] bool is_neutral() const {
        return !is_held() && std::abs(spare_lift_) <= neutral_share;
    }

    [[nodiscard]] Afloat afloat(const Matrix3d& world_from_body) const {
        Motion motion;
        motion.world_from_body =
            free_tilts().all() ? without_yaw(world_from_body) : world_from_body;
        motion.center.z() = locks_.height.value_or(-2 * law_->reach());
        if (!is_held() && !is_neutral()) {
            motion.center.z() = floating_height(motion);
        }
        const Load found = load(motion);
        return {motion, at_rest(found).segment<2>(3).cwiseProduct(free_tilts()) / unit_,
                (weight_ * motion.center.z() + found.potential) / unit_};
    }

    // −∂(lift, roll torque, pitch torque)/∂(heave, roll, pitch), by central differences.
    [[nodiscard]] Matrix3d stiffness(const Motion& motion) const {
        Matrix3d result;
        for (int mode = 0; mode < 3; ++mode) {
            const double step =
                std::min(difference_step, 1e-4 / shallowness_) * (mode == 0 ? law_->reach() : 1);
            const auto restoring = [&](double sign) -> Vector3d {
                const Vector3d shift = sign * step * Vector3d::Unit(mode);
                Motion moved = motion;
                moved.center.z() += shift.x();
                moved.world_from_body = tilted(motion.world_from_body, shift.tail<2>());
                return at_rest(load(moved)).segment<3>(2);
            };
            result.col(mode) = (restoring(-1) - restoring(1)) / (2 * step);
        }
        if (is_neutral()) { // Under water the lift is constant, so these terms are only rounding.
            result.row(0).setZero();
            result.col(0).setZero();
        }
        return result;
    }

    // By central differences, so slow that quadratic drag and clamps play no part.
    [[nodiscard]] Vector6d damping(Motion motion, int mode) const {
        const auto drag = [&](double speed) {
            const Vector6d twist = speed * Vector6d::Unit(mode);
            motion.velocity = twist.head<3>();
            motion.angular_velocity = twist.tail<3>();
            return load(motion).drag;
        };
        return (drag(-difference_step) - drag(difference_step)) / (2 * difference_step);
    }

    [[nodiscard]] Load load(const Motion& motion) const { return law_->load(motion, sea_, 0); }

    // The energy that a turn from one to the other takes. With no potential, it is the turn's work.
    [[nodiscard]] double rise(const Afloat& from, const Afloat& to, const Vector2d& turn) const {
        return law_->has_potential() ? to.energy - from.energy
                                     : -(from.torque + to.torque).dot(turn) / 2;
    }

    // Newton's turn along directions that curve upward; downhill along the others, which also
    // tips a body off a balance that is unstable. Zero at a stable or neutral equilibrium.
    [[nodiscard]] Vector2d next_turn(const Afloat& at) const {
        if (!law_->gives_torque()) {
            return Vector2d::Zero();
        }
        const Matrix3d held = stiffness(at.motion);
        Matrix2d curvature = held.bottomRightCorner<2, 2>();
        if (held(0, 0) > 0 && !is_held()) {
            curvature -= held.col(0).tail<2>() * held.row(0).tail<2>() / held(0, 0);
        }
        // A locked tilt is given a stiffness of its own, and has no torque.
        const Matrix2d free = free_tilts().asDiagonal();
        curvature = free * curvature * free + unit_ * (Matrix2d::Identity() - free);
        const Eigen::SelfAdjointEigenSolver<Matrix2d> modes(curvature / unit_);
        Vector2d turn = Vector2d::Zero();
        for (int mode = 0; mode < 2; ++mode) {
            Vector2d direction = modes.eigenvectors().col(mode);
            direction *= direction.sum() < 0 ? -1 : 1;
            const double torque = direction.dot(at.torque);
            const double curve = modes.eigenvalues()[mode];
            if (std::abs(torque) > balanced_torque) {
                const double newton = torque / std::max(curve, flat_stiffness);
                const double downhill = std::copysign(longest_turn, torque);
                turn += direction * (curve < -flat_stiffness
                                         ? downhill
                                         : std::clamp(newton, -longest_turn, longest_turn));
            } else if (curve < -flat_stiffness) {
                turn += direction * longest_turn;
            }
        }
        return free * turn;
    }

  private:
    [[nodiscard]] bool is_held() const { return locks_.height.has_value(); }
    // It is 1 for each of roll and pitch that is free.
    [[nodiscard]] Vector2d free_tilts() const {
        return {is_locked(locks_, 3) ? 0 : 1, is_locked(locks_, 4) ? 0 : 1};
    }

    // A law with no potential may push a still body through its drag too.
    [[nodiscard]] Vector6d at_rest(const Load& still) const {
        return law_->has_potential() ? still.buoyancy : (still.buoyancy + still.drag).eval();
    }

    // The height of the center of mass at which the lift equals the weight (m).
    [[nodiscard]] double floating_height(Motion motion) const {
        const auto excess_lift = [&](double z) {
            motion.center.z() = z;
            return at_rest(load(motion)).z() - weight_;
        };
        const double reach = law_->reach();
        const double sunk = excess_lift(-2 * reach);
        const double clear = excess_lift(2 * reach);
        if (!(sunk > 0 && clear < 0)) {
            throw std::invalid_argument(
                "no rest pose can be resolved: buoyancy must exceed the weight under the water, "
                "and not above it. Check the force law, and the body's proportions");
        }
        std::uintmax_t max_steps = 200;
        const auto [low, high] = boost::math::tools::toms748_solve(
            excess_lift, -2 * reach, 2 * reach, sunk, clear,
            [reach](double a, double b) {
                return std::abs(a - b) < 1e-16 * reach + 5e-16 * std::abs(a);
            },
            max_steps);
        return (low + high) / 2;
    }

    Sea sea_;
    std::unique_ptr<Law> law_;
    Locks locks_;
    double weight_;         // N
    double unit_;           // N m
    double shallowness_;    // about the reach over the mean draft, at most
    double spare_lift_ = 0; // under water, as a share of the weight
};

// The first of turn, turn/2, turn/4… that lowers the energy or, where rounding hides that, the
// torque.
std::optional<Afloat> descend(const Basin& basin, const Afloat& from, Vector2d turn) {
    for (; turn.norm() > 1e-14; turn /= 2) {
        Afloat next = basin.afloat(tilted(from.motion.world_from_body, turn));
        const double rise = basin.rise(from, next, turn);
        if (rise < -energy_rounding ||
            (rise < energy_rounding && next.torque.norm() < 0.9 * from.torque.norm())) {
            return next;
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<Rest> find_rest(const Water& water, const Buoyancy& buoyancy, const Body& body,
                              const Checkpoint& checkpoint) {
    const Basin basin(water, buoyancy, body);
    if (basin.sinks()) {
        return std::nullopt;
    }
    Afloat at = basin.afloat((Eigen::AngleAxisd(body.locks.pitch, Vector3d::UnitY()) *
                              Eigen::AngleAxisd(body.locks.roll, Vector3d::UnitX()))
                                 .toRotationMatrix());
    for (int turn = 0; turn < max_turns; ++turn) {
        checkpoint();
        const std::optional<Afloat> next = descend(basin, at, basin.next_turn(at));
        if (!next) {
            break;
        }
        at = *next;
    }
    if (!basin.is_balanced(at)) {
        throw std::invalid_argument("no rest pose can be resolved for this mass: the body barely "
                                    "touches the water, or is within rounding of sinking");
    }

    Rest rest;
    const Quaterniond turn(at.motion.world_from_body);
    rest.state.center = {0, 0, water.level + at.motion.center.z()};
    rest.state.quaternion = {turn.w(), turn.x(), turn.y(), turn.z()};
    rest.is_submerged = basin.is_neutral();
    const Load load = basin.load(at.motion);
    const Vector2d own_damping = damping_rates(body.damping, load.volume);
    rest.volume = load.volume;
    rest.lever_stiffness = load.lift_times_height;
    rest.own_damping = {own_damping[0], own_damping[1]};
    const Matrix3d stiffness = basin.stiffness(at.motion);
    for (int row = 0; row < 3; ++row) {
        rest.stiffness[row] = to_triple(stiffness.row(row));
    }
    for (int column = 0; column < 6; ++column) {
        const Vector6d damping = basin.damping(at.motion, column);
        for (int row = 0; row < 6; ++row) {
            rest.damping[row][column] = damping[row];
        }
    }
    return rest;
}

} // namespace buoylab::reference

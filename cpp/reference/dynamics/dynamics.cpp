#include "reference/dynamics/dynamics.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include <algorithm>

namespace buoylab::reference {
namespace {

enum Place {
    SHIFT = 0,
    TURN = 3,
    VELOCITY = 7,
    SPIN = 10,
    WAVE_WORK = 13,
    DRAG_LOSS = 14,
    THRUST_WORK = 15,
    RADIATED_ENERGY = 16,
    MEMORY = 17
};

using OwnVariables = Eigen::Matrix<double, MEMORY, 1>;

Vector3d vector_at(const Dynamics::Variables& variables, Place place) {
    return Vector3d(&variables[place]);
}

Quaterniond orientation(const Dynamics::Variables& variables) {
    return Quaterniond(&variables[TURN]).normalized();
}

} // namespace

Dynamics::Dynamics(const Water& water, const Buoyancy& buoyancy, const Body& body,
                   const State& start, bool with_ledger)
    : sea_(water), ledger_sea_(sea_), calm_(sea_.calm()),
      law_(in_moving_water(make_law(buoyancy, body), body)), start_(start),
      with_ledger_(with_ledger), mooring_frequency_(body.mooring_frequency), mass_(body.mass),
      inertia_(inertia_of(body)), inverse_inertia_(inertia_.inverse()) {
    if (Radiator::is_needed(body)) {
        radiator_ = std::make_unique<Radiator>(body, water);
    }
    if (body.locks.motions != 0) {
        carriage_.emplace(body.locks, start);
    }
}

Dynamics::Variables Dynamics::initial() const {
    const Quaterniond turn = to_quaternion(start_.quaternion);
    Variables variables(MEMORY + (radiator_ ? radiator_->memory_size() : 0));
    OwnVariables::Map(variables.data()) << Vector3d::Zero(), turn.coeffs(),
        to_vector(start_.velocity), turn.conjugate() * to_vector(start_.angular_velocity), 0, 0, 0,
        0;
    return variables;
}

Motion Dynamics::motion_of(const Variables& variables) const {
    const Matrix3d world_from_body = orientation(variables).toRotationMatrix();
    return {to_vector(start_.center) + vector_at(variables, SHIFT), world_from_body,
            vector_at(variables, VELOCITY), world_from_body * vector_at(variables, SPIN)};
}

// Critically damped springs toward the start, in surge, sway and yaw.
Vector6d Dynamics::mooring(const Motion& motion, const Variables& variables) const {
    const Quaterniond turned =
        orientation(variables) * to_quaternion(start_.quaternion).conjugate();
    const Vector3d away(variables[SHIFT], variables[SHIFT + 1], 2 * turned.w() * turned.z());
    const Vector3d speed(motion.velocity.x(), motion.velocity.y(), motion.angular_velocity.z());
    const Vector3d pull = -mooring_frequency_ * (mooring_frequency_ * away + 2 * speed);
    const Vector3d up = motion.world_from_body.row(2);
    return (Vector6d() << mass_ * pull.head<2>(), 0, 0, 0, up.dot(inertia_ * up) * pull.z())
        .finished();
}

void Dynamics::rates(const Variables& variables, Variables& rates, double time) const {
    const Motion motion = motion_of(variables);
    Load load = law_->load(motion, sea_, time);
    if (mooring_frequency_ > 0) {
        load.drag += mooring(motion, variables);
    }
    // The ledger books as the waves' work all the lift that the potential does not give.
    const Load calm = sea_.is_calm() || !with_ledger_ ? load : law_->load(motion, calm_, time);
    const Vector6d of_waves = load.buoyancy - calm.buoyancy + calm.beyond_potential;
    const Vector6d total = load.buoyancy + load.drag + load.thrust;
    const Vector6d twist = (Vector6d() << motion.velocity, motion.angular_velocity).finished();

    // Newton's and Euler's equations, and dq/dt = q ω / 2 with ω in body axes.
    const Vector3d spin = vector_at(variables, SPIN);
    const Vector3d torque = motion.world_from_body.transpose() * total.tail<3>();
    const Quaterniond turning =
        Quaterniond(&variables[TURN]) * Quaterniond(0, spin.x(), spin.y(), spin.z());
    OwnVariables::Map(rates.data()) << motion.velocity, turning.coeffs() / 2,
        total.head<3>() / mass_ - sea_.water().gravity * Vector3d::UnitZ(),
        inverse_inertia_ * (torque - spin.cross(inertia_ * spin)), of_waves.dot(twist) / mass_,
        -load.drag.dot(twist) / mass_, load.thrust.dot(twist) / mass_, 0;
    if (radiator_ || carriage_) {
        const Matrix6d added_mass =
            radiator_ ? add_reaction(motion, variables, rates, time) : Matrix6d::Zero();
        add_carriage(motion, added_mass, rates);
    }
}

Matrix6d Dynamics::with_own_mass(Matrix6d added_mass) const {
    added_mass.diagonal().head<3>().array() += mass_;
    added_mass.bottomRightCorner<3, 3>() += inertia_;
    return added_mass;
}

// Its work counts as thrust.
void Dynamics::add_carriage(const Motion& motion, const Matrix6d& added_mass,
                            Variables& rates) const {
    if (!carriage_) {
        return;
    }
    const Matrix6d masses = with_own_mass(added_mass);
    Vector6d acceleration;
    acceleration << motion.world_from_body.transpose() * vector_at(rates, VELOCITY),
        vector_at(rates, SPIN);
    const Vector6d wrench = carriage_->wrench(motion, masses, acceleration);
    const Vector6d change = masses.llt().solve(wrench);
    Vector3d::Map(&rates[VELOCITY]) += motion.world_from_body * change.head<3>();
    Vector3d::Map(&rates[SPIN]) += change.tail<3>();
    rates[THRUST_WORK] += wrench.dot(twist_in_body(motion)) / mass_;
}

// Kirchhoff's equations in body axes, (M + A) dν/dt + ν ×* (M + A) ν = wrench, less those of the
// bare body. What is left is linear in the change that the water makes to dν/dt.
Matrix6d Dynamics::add_reaction(const Motion& motion, const Variables& variables, Variables& rates,
                                double time) const {
    const Reaction reaction = radiator_->react(
        motion, sea_, time, std::span(variables).subspan(MEMORY), std::span(rates).subspan(MEMORY));
    const Vector6d twist = twist_in_body(motion);
    const Vector3d velocity = twist.head<3>();
    const Vector3d spin = twist.tail<3>();
    const Vector6d impulse = reaction.added_mass * twist;
    Vector6d bare_rate;
    bare_rate << motion.world_from_body.transpose() * vector_at(rates, VELOCITY) -
                     spin.cross(velocity),
        vector_at(rates, SPIN);
    Vector6d carried;
    carried << spin.cross(impulse.head<3>()),
        spin.cross(impulse.tail<3>()) + velocity.cross(impulse.head<3>());

    const Matrix6d masses = with_own_mass(reaction.added_mass);
    const Vector6d change =
        masses.llt().solve(reaction.radiation + reaction.diffraction + reaction.of_draft - carried -
                           reaction.added_mass * bare_rate);
    Vector3d::Map(&rates[VELOCITY]) += motion.world_from_body * change.head<3>();
    Vector3d::Map(&rates[SPIN]) += change.tail<3>();
    rates[WAVE_WORK] += (reaction.diffraction.dot(twist) + reaction.draft_power) / mass_;
    rates[RADIATED_ENERGY] = -reaction.radiation.dot(twist) / mass_;
    return reaction.added_mass;
}

std::array<double, state_fields> Dynamics::state(const Variables& variables) const {
    std::array<double, state_fields> fields{};
    std::ranges::copy(pose(std::span(variables).first<pose_fields>()), fields.begin());
    const Quaterniond turn(fields[3], fields[4], fields[5], fields[6]);
    Vector6d::Map(&fields[pose_fields]) << vector_at(variables, VELOCITY),
        turn * vector_at(variables, SPIN);
    return fields;
}

std::array<double, ledger_fields> Dynamics::ledger(const Variables& variables, double time) const {
    const Motion motion = motion_of(variables);
    const Vector3d spin = vector_at(variables, SPIN);
    const Water& water = sea_.water();
    double kinetic = (mass_ * motion.velocity.squaredNorm() + spin.dot(inertia_ * spin)) / 2;
    if (radiator_) {
        const Vector6d twist = twist_in_body(motion);
        kinetic += twist.dot(radiator_->added_mass(motion, sea_, time) * twist) / 2;
    }
    const double gravitational = mass_ * water.gravity * (motion.center.z() - water.level);
    return {law_->load(motion, ledger_sea_, time).volume,
            kinetic + gravitational + law_->load(motion, calm_, time).potential,
            mass_ * variables[WAVE_WORK],
            mass_ * variables[DRAG_LOSS],
            mass_ * variables[THRUST_WORK],
            mass_ * variables[RADIATED_ENERGY]};
}

} // namespace buoylab::reference

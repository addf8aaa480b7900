#pragma once

#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "reference/dynamics/carriage.h"
#include "reference/dynamics/trajectory.h"
#include "reference/forces/law.h"
#include "reference/forces/radiation.h"

namespace buoylab::reference {

// The equations of motion of a floating rigid body, with the ledger's integrals.
class Dynamics {
  public:
    // Center of mass less its start, quaternion (x y z w), velocity, angular velocity in body axes,
    // then wave work, drag loss, thrust work and radiated energy per unit mass, then the
    // radiation's memory. All are of order one, so one tolerance fits.
    using Variables = std::vector<double>;

    // Without the ledger the waves' work is left out, which saves a force evaluation in each call.
    Dynamics(const Water& water, const Buoyancy& buoyancy, const Body& body, const State& start,
             bool with_ledger);

    [[nodiscard]] Variables initial() const;
    void rates(const Variables& variables, Variables& rates, double time) const;

    // The pose, from the leading variables. It is inline because a sweep takes millions.
    [[nodiscard]] std::array<double, pose_fields>
    pose(std::span<const double, pose_fields> leading) const {
        const double x = leading[3], y = leading[4], z = leading[5], w = leading[6];
        const double scale = 1 / std::sqrt((w * w + x * x) + (y * y + z * z));
        const Triple& from = start_.center;
        return {from[0] + leading[0],
                from[1] + leading[1],
                from[2] + leading[2],
                scale * w,
                scale * x,
                scale * y,
                scale * z};
    }
    [[nodiscard]] std::array<double, state_fields> state(const Variables& variables) const;
    [[nodiscard]] std::array<double, ledger_fields> ledger(const Variables& variables,
                                                           double time) const;

  private:
    [[nodiscard]] Motion motion_of(const Variables& variables) const;

    [[nodiscard]] Vector6d mooring(const Motion& motion, const Variables& variables) const;

    // What the disturbed water changes in the rates of a bare body. Returns the added mass.
    Matrix6d add_reaction(const Motion& motion, const Variables& variables, Variables& rates,
                          double time) const;
    void add_carriage(const Motion& motion, const Matrix6d& added_mass, Variables& rates) const;
    [[nodiscard]] Matrix6d with_own_mass(Matrix6d added_mass) const;

    Sea sea_;
    Sea ledger_sea_; // A copy keeps the samples from changing the motion's last bits.
    Sea calm_;
    std::unique_ptr<Law> law_;
    std::unique_ptr<const Radiator> radiator_;
    std::optional<Carriage> carriage_;
    State start_;
    bool with_ledger_;
    double mooring_frequency_;
    double mass_;
    Matrix3d inertia_;
    Matrix3d inverse_inertia_;
};

} // namespace buoylab::reference

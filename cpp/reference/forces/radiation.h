#pragma once

#include <span>
#include <vector>

#include "reference/forces/diffraction.h"
#include "reference/forces/law.h"

namespace buoylab::reference {

// What the water that a body disturbs does to it, in body axes about the center of mass.
struct Reaction {
    Matrix6d added_mass;
    Vector6d radiation; // of damping and memory; its work is radiated
    Vector6d diffraction = Vector6d::Zero();
    Vector6d of_draft = Vector6d::Zero(); // from the added mass's change with draft
    double draft_power = 0;               // W, that the waves give by changing it
};

// Cummins' equation, for a body's constant coefficients and its table.
class Radiator {
  public:
    Radiator(const Body& body, const Water& water);

    [[nodiscard]] static bool is_needed(const Body& body);

    // How many numbers the memory holds. They are velocities, and 0 at the start.
    [[nodiscard]] std::size_t memory_size() const { return 12 * memory_.size(); }

    [[nodiscard]] Matrix6d added_mass(const Motion& motion, const Sea& sea, double time) const;

    // It fills the memory's `rates` too.
    Reaction react(const Motion& motion, const Sea& sea, double time,
                   std::span<const double> memory, std::span<double> rates) const;

  private:
    struct Section {
        double frequency, damping_ratio;
        Matrix6d rate_gain, gain;
    };
    struct Immersed;

    [[nodiscard]] bool changes_mass() const { return table_.drafts.size() > 1; }
    [[nodiscard]] Immersed at_height(double height) const;

    Radiation table_;
    Matrix6d table_from_body_;
    Matrix6d constant_mass_; // with the table's, unless that depends on draft
    Matrix6d damping_;
    std::vector<Section> memory_;
    Vector6d remembered_ = Vector6d::Zero(); // 1 for each motion that the memory needs
    Scattering scattering_;
};

// The velocity, then the angular velocity, in body axes.
inline Vector6d twist_in_body(const Motion& motion) {
    const Matrix3d body_from_world = motion.world_from_body.transpose();
    return (Vector6d() << body_from_world * motion.velocity,
            body_from_world * motion.angular_velocity)
        .finished();
}

} // namespace buoylab::reference

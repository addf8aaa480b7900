#include "reference/forces/radiation.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace buoylab::reference {
namespace {

constexpr double time_difference = 1e-4; // s; a wave of 1 s then has its speed to 1e-7

// Of the center of mass over the water, `later` along a straight path (m).
double height_over_water(const Motion& motion, const Sea& sea, double time, double later = 0) {
    const Vector3d center = motion.center + later * motion.velocity;
    return center.z() - sea.heights({&center.x(), 1}, {&center.y(), 1}, time + later)[0];
}

} // namespace

struct Radiator::Immersed {
    Matrix6d added_mass; // body axes
    Matrix6d slope;      // per m of height
    Vector6d strength;   // in the table's frame
};

bool Radiator::is_needed(const Body& body) {
    return body.radiation || body.added_mass != Matrix6{} || body.radiation_damping != Matrix6{};
}

Radiator::Radiator(const Body& body, const Water& water)
    : table_(body.radiation ? body.radiation->in_water(water.density, water.gravity) : Radiation{}),
      table_from_body_(to_matrix(table_.table_from_body)),
      constant_mass_(to_matrix(body.added_mass)), damping_(to_matrix(body.radiation_damping)),
      scattering_(table_.diffraction, water) {
    if (table_.drafts.size() == 1) {
        constant_mass_ += table_from_body_.transpose() * to_matrix(table_.drafts[0].added_mass) *
                          table_from_body_;
    }
    for (const Oscillator& each : table_.memory) {
        memory_.push_back(
            {each.frequency, each.damping_ratio, to_matrix(each.rate_gain), to_matrix(each.gain)});
        remembered_ = (memory_.back().rate_gain.diagonal().array() != 0).select(1, remembered_);
    }
}

Radiator::Immersed Radiator::at_height(double height) const {
    const std::vector<Draft>& drafts = table_.drafts;
    const auto above =
        std::ranges::upper_bound(drafts.begin() + 1, drafts.end() - 1, height, {}, &Draft::height);
    const Draft& low = above[-1];
    const Draft& high = above[0];
    const double span = high.height - low.height;
    const double t = std::clamp((height - low.height) / span, 0.0, 1.0);
    const double u = 1 - t;

    // Hermite's cubic: the weights of the two values and the two slopes, and their derivatives.
    const Eigen::Vector4d weights(u * u * (1 + 2 * t), t * t * (1 + 2 * u), span * t * u * u,
                                  -span * t * t * u);
    const Eigen::Vector4d rates(-6 * t * u / span, 6 * t * u / span, u * (1 - 3 * t),
                                t * (1 - 3 * u));
    const auto mass = [&](const Eigen::Vector4d& w) -> Matrix6d {
        const Matrix6d sum = w[0] * to_matrix(low.added_mass) + w[1] * to_matrix(high.added_mass) +
                             w[2] * to_matrix(low.added_mass_slope) +
                             w[3] * to_matrix(high.added_mass_slope);
        return table_from_body_.transpose() * sum * table_from_body_;
    };
    Eigen::Matrix<double, 6, 4> strengths;
    strengths << Vector6d(low.strength.data()), Vector6d(high.strength.data()),
        Vector6d(low.strength_slope.data()), Vector6d(high.strength_slope.data());
    return {mass(weights), mass(t * u > 0 ? rates : Eigen::Vector4d::Zero()), strengths * weights};
}

Matrix6d Radiator::added_mass(const Motion& motion, const Sea& sea, double time) const {
    if (!changes_mass()) {
        return constant_mass_;
    }
    return constant_mass_ + at_height(height_over_water(motion, sea, time)).added_mass;
}

Reaction Radiator::react(const Motion& motion, const Sea& sea, double time,
                         std::span<const double> memory, std::span<double> rates) const {
    const Vector6d twist = twist_in_body(motion);
    Reaction reaction{constant_mass_, -damping_ * twist};
    Vector6d strength = Vector6d::Ones();
    if (changes_mass()) {
        // Lagrange's equations for the kinetic energy ½ νᵀ A(height) ν.
        const Immersed now = at_height(height_over_water(motion, sea, time));
        const double rising = sea.is_calm()
                                  ? motion.velocity.z()
                                  : (height_over_water(motion, sea, time, time_difference) -
                                     height_over_water(motion, sea, time, -time_difference)) /
                                        (2 * time_difference);
        const double lift = twist.dot(now.slope * twist) / 2;
        reaction.added_mass += now.added_mass;
        reaction.of_draft = -rising * now.slope * twist;
        reaction.of_draft.head<3>() += lift * motion.world_from_body.row(2);
        reaction.draft_power = lift * (motion.velocity.z() - rising);
        strength = now.strength;
    }

    // The strength scales what goes in and what comes out alike, so the memory stays passive.
    const Vector6d input =
        remembered_.cwiseProduct(strength).cwiseProduct(table_from_body_ * twist);
    Vector6d output = Vector6d::Zero();
    std::size_t place = 0;
    for (const auto& [frequency, damping_ratio, rate_gain, gain] : memory_) {
        const Vector6d rate(&memory[place]); // of the value, over the frequency
        const Vector6d value(&memory[place + 6]);
        Vector6d::Map(&rates[place]) = frequency * (input - value - 2 * damping_ratio * rate);
        Vector6d::Map(&rates[place + 6]) = frequency * rate;
        output += rate_gain * rate + gain * value;
        place += 12;
    }
    reaction.radiation -= table_from_body_.transpose() * strength.cwiseProduct(output);

    if (!scattering_.empty()) {
        const Matrix3d& turn = motion.world_from_body;
        const Vector3d origin = motion.center + turn * to_vector(table_.diffraction.origin);
        const Vector3d forward = turn * table_from_body_.row(0).head<3>().transpose();
        const Vector6d wrench =
            scattering_.wrench(origin.head<2>(), std::atan2(forward.y(), forward.x()), time);
        reaction.diffraction = table_from_body_.transpose() * strength.cwiseProduct(wrench);
    }
    return reaction;
}

} // namespace buoylab::reference

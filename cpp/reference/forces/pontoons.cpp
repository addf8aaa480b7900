#include <array>
#include <cmath>
#include <numbers>

#include "reference/forces/points.h"

namespace buoylab::reference {
namespace {

// Slices of area π (r² − s²), from s = −r up to the water.
double cap_volume(double r, double depth) {
    const double top = std::clamp(depth, -r, r);
    return std::numbers::pi / 3 * (top + r) * (top + r) * (2 * r - top);
}

// The integral of that volume over depth.
double cap_potential(double r, double depth) {
    const double top = std::clamp(depth, -r, r);
    const double slice = r * r - top * top;
    return cap_volume(r, depth) * depth + std::numbers::pi * slice * slice / 4;
}

// The same for the volume held to `most`. The cubic for the depth there has a trigonometric root.
double capped_potential(double r, double depth, double most) {
    if (cap_volume(r, depth) <= most) {
        return cap_potential(r, depth);
    }
    const double reached = 2 * r * std::sin(std::asin(2 * most / cap_volume(r, r) - 1) / 3);
    return cap_potential(r, reached) + most * (depth - reached);
}

// Forces and their torques as six plain numbers. Eigen would load pairs of numbers that were just
// stored one by one, which stalls the processor for half of this law's time.
class WrenchSum {
  public:
    void add(const Vector3d& arm, double x, double y, double z) {
        sums_[0] += x;
        sums_[1] += y;
        sums_[2] += z;
        sums_[3] += arm.y() * z - arm.z() * y;
        sums_[4] += arm.z() * x - arm.x() * z;
        sums_[5] += arm.x() * y - arm.y() * x;
    }
    [[nodiscard]] Vector6d total() const { return Vector6d(sums_.data()); }

  private:
    std::array<double, 6> sums_{};
};

class PontoonLaw final : public Law {
  public:
    PontoonLaw(const Pontoons& pontoons, const Body& body)
        : pontoons_(pontoons), centers_(pontoons.centers, body), drag_rate_(body.drag_rate),
          drag_(body.pontoon_drag) {}

    [[nodiscard]] Load load(const Motion& motion, const Sea& sea, double time) const override {
        const std::span centers = centers_.with_depths(motion, sea, time);
        const Water& water = sea.water();
        const double lift_per_volume = pontoons_.coefficient * water.density * water.gravity;
        const double most = pontoons_.max_force;
        const double most_volume = most / lift_per_volume;
        WrenchSum buoyancy;
        WrenchSum drag;
        double wet_count = 0, wet_volume = 0, potential = 0, lift_times_height = 0;
        for (std::size_t index = 0; index < centers.size(); ++index) {
            const double depth = centers[index].w();
            const double r = pontoons_.radii[index];
            if (depth <= -r) {
                continue;
            }
            const Vector3d arm = centers[index].head<3>();
            const double volume = cap_volume(r, depth);
            const Vector3d slip = slip_at(arm, motion, sea);
            const double rising = drag_.only_rising ? std::max(slip.z(), 0.0) : slip.z();
            const double damping = (drag_.damping + drag_.damping2 * std::abs(rising)) * rising;
            const double lift = std::min(lift_per_volume * volume, most);
            const double damped = std::clamp(lift_per_volume * volume - damping, 0.0, most);
            const Vector3d along = direction(motion.center + arm, sea, time);
            const double resistance = drag_rate_ * water.density * volume; // N s/m
            const double speed = drag_.quadratic == 0 ? 0 : slip.head<2>().norm();
            const double across = resistance + drag_.linear + drag_.quadratic * speed;

            wet_volume += volume;
            potential += lift_per_volume * capped_potential(r, depth, most_volume);
            buoyancy.add(arm, lift * along.x(), lift * along.y(), lift * along.z());
            lift_times_height += lift * arm.z();
            drag.add(arm, (damped - lift) * along.x() - across * slip.x(),
                     (damped - lift) * along.y() - across * slip.y(),
                     (damped - lift) * along.z() - resistance * slip.z());
            ++wet_count;
        }
        Load load{.volume = wet_volume,
                  .buoyancy = buoyancy.total(),
                  .drag = drag.total(),
                  .potential = potential,
                  .lift_times_height = lift_times_height};
        load.drag.tail<3>() -= wet_count * drag_.angular * motion.angular_velocity;
        return load;
    }

    [[nodiscard]] double reach() const override {
        return centers_.reach() + std::ranges::max(pontoons_.radii);
    }

  private:
    [[nodiscard]] Vector3d direction(const Vector3d& at, const Sea& sea, double time) const {
        const double blend = pontoons_.wave_normal;
        if (blend == 0 || sea.is_calm()) {
            return Vector3d::UnitZ();
        }
        return (blend * surface_normal(at, sea, time) + (1 - blend) * Vector3d::UnitZ())
            .normalized();
    }

    const Pontoons& pontoons_;
    BodyPoints centers_;
    double drag_rate_;
    PontoonDrag drag_;
};

} // namespace

std::unique_ptr<Law> make_law(const Pontoons& pontoons, const Body& body) {
    return std::make_unique<PontoonLaw>(pontoons, body);
}

} // namespace buoylab::reference

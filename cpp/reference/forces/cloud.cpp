#include "reference/forces/points.h"

namespace buoylab::reference {
namespace {

// A body that settles on a jump in force chatters ever faster, and no integrator gets past that.
// So a jump is spread over this share of the reach, to either side.
constexpr double jump_spread = 5e-5;

class CloudLaw final : public Law {
  public:
    CloudLaw(const Cloud& cloud, const Body& body)
        : cloud_(cloud), points_(cloud.points, body), drag_rate_(body.drag_rate),
          touches_(cloud.action == Cloud::Action::all_or_nothing),
          ramp_(touches_ || cloud.radius == 0 ? jump_spread * (points_.reach() + cloud.radius)
                                              : cloud.radius) {}

    [[nodiscard]] Load load(const Motion& motion, const Sea& sea, double time) const override {
        std::span points = points_.under_ceiling(motion, sea);
        points_.sample(motion, sea, time, [&](std::size_t index) {
            return points[index].w() > -cloud_.radius - ramp_;
        });
        if (touches_) {
            const auto deepest =
                std::ranges::max_element(points, {}, [](const Corner& at) { return at.w(); });
            deepest->w() += cloud_.radius;
            points = {deepest, 1};
        }

        const Water& water = sea.water();
        Load load;
        for (const Corner& point : points) {
            const double filled = (1 + std::clamp(point.w() / ramp_, -1.0, 1.0)) / 2;
            if (filled > 0) {
                const double volume = filled * cloud_.volume;
                const Vector3d arm = point.head<3>() * (gives_torque() ? 1 : 0);
                add_element(volume, arm, drag_rate_, motion, sea, load);
                // The filled part's own center is (1 − filled) ramps below the point.
                load.potential +=
                    water.density * water.gravity * volume * (point.w() + (1 - filled) * ramp_);
            }
        }
        return load;
    }

    [[nodiscard]] double reach() const override { return points_.reach() + cloud_.radius + ramp_; }
    [[nodiscard]] bool gives_torque() const override {
        return cloud_.action == Cloud::Action::at_each_point;
    }

  private:
    const Cloud& cloud_;
    BodyPoints points_;
    double drag_rate_;
    bool touches_;
    double ramp_; // m
};

} // namespace

std::unique_ptr<Law> make_law(const Cloud& cloud, const Body& body) {
    return std::make_unique<CloudLaw>(cloud, body);
}

} // namespace buoylab::reference

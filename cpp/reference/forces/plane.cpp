#include <Eigen/LU>

#include "reference/forces/points.h"
#include "reference/forces/solid.h"

namespace buoylab::reference {
namespace {

// With no time step there is no overshoot, so the drags have no clamps.
class PlaneLaw final : public Law {
  public:
    PlaneLaw(const Plane& plane, const Body& body)
        : plane_(plane), vertices_(plane.surface.vertices, body), sampled_({&plane.at, 1}, body),
          body_(body) {}

    [[nodiscard]] Load load(const Motion& motion, const Sea& sea, double time) const override {
        const Displaced displaced = under_plane(motion, sea, time);
        Load load = load_on_solid(displaced, body_, reach(), motion, sea);
        const double true_density = sea.water().density;
        const double density =
            plane_.ratio > 0 ? plane_.ratio * body_.mass / plane_.volume : true_density;
        load.buoyancy *= density / true_density;
        load.potential *= density / true_density;
        if (displaced.volume > 0) {
            load.drag += drag(displaced, density, motion, sea);
        }
        return load;
    }

    [[nodiscard]] double reach() const override { return vertices_.reach(); }

  private:
    // Cones over the wet parts of the faces. Their apex is on the plane, which so adds nothing.
    [[nodiscard]] Displaced under_plane(const Motion& motion, const Sea& sea, double time) const {
        const Corner sampled = sampled_.with_depths(motion, sea, time).front();
        const Vector3d on_plane = sampled.head<3>() + sampled.w() * Vector3d::UnitZ();
        const Vector3d normal = plane_.tilts && !sea.is_calm()
                                    ? surface_normal(motion.center + on_plane, sea, time)
                                    : Vector3d::UnitZ();
        const std::span corners = vertices_.under_ceiling(motion, sea);
        for (Corner& corner : corners) {
            corner.w() = normal.dot(on_plane - corner.head<3>());
        }
        // A body that is all under has no cut, and any of its own points will do as the apex.
        const auto [highest, deepest] =
            std::ranges::minmax_element(corners, {}, [](const Corner& at) { return at.w(); });
        Displaced sum;
        if (deepest->w() <= 0) {
            return sum;
        }
        const Corner apex = highest->w() > 0 ? *highest : waterline_between(*deepest, *highest);
        for (const auto& [first, second, third] : plane_.surface.faces) {
            for_wet_part({corners[first], corners[second], corners[third]},
                         [&](const Corner& a, const Corner& b, const Corner& c) {
                             Matrix3d edges;
                             edges << (a - apex).head<3>(), (b - apex).head<3>(),
                                 (c - apex).head<3>();
                             const double volume = edges.determinant() / 6;
                             sum.volume += volume;
                             sum.moment += volume * (apex + a + b + c).head<3>() / 4;
                         });
        }
        return sum;
    }

    [[nodiscard]] Vector6d drag(const Displaced& displaced, double density, const Motion& motion,
                                const Sea& sea) const {
        const Vector3d box = to_vector(plane_.box);
        const Vector3d arm = displaced.moment / displaced.volume;
        const Vector3d slip = slip_at(arm, motion, sea);
        const Vector3d heading = motion.world_from_body.transpose() * slip.normalized();
        const double shadow = box.prod() * heading.cwiseAbs().cwiseQuotient(box).sum(); // m²
        Vector6d drag =
            force_at(arm, -density / 2 * plane_.linear_drag * shadow * slip.norm() * slip);
        drag.tail<3>() -= plane_.angular_drag * body_.mass * displaced.volume / plane_.volume *
                          box.mean() * box.mean() * motion.angular_velocity;
        return drag;
    }

    const Plane& plane_;
    BodyPoints vertices_;
    BodyPoints sampled_;
    Body body_;
};

} // namespace

std::unique_ptr<Law> make_law(const Plane& plane, const Body& body) {
    return std::make_unique<PlaneLaw>(plane, body);
}

} // namespace buoylab::reference

#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "reference/forces/law.h"
#include "reference/volume/clipping.h"

namespace buoylab::reference {

// Points fixed in a body. The corners that it gives are its own, and last until the next call.
class BodyPoints {
  public:
    BodyPoints(std::span<const Triple> points, const Body& body)
        : x_(points.size()), y_(points.size()), heights_(points.size()), corners_(points.size()) {
        for (const Triple& point : points) {
            arms_.emplace_back(to_vector(point) - to_vector(body.center_of_mass));
            reach_ = std::max(reach_, arms_.back().norm());
        }
    }

    // Each point's arm in world axes, and its depth under the highest that the water can be.
    [[nodiscard]] std::span<Corner> under_ceiling(const Motion& motion, const Sea& sea) const {
        const Matrix3d turn = motion.world_from_body;
        const double depth = sea.ceiling() - motion.center.z();
        for (std::size_t index = 0; index < arms_.size(); ++index) {
            const Vector3d arm = turn * arms_[index];
            corners_[index] = Corner(arm.x(), arm.y(), arm.z(), depth - arm.z());
        }
        return corners_;
    }

    // Gives the true depth to those of these corners for whose index `matters` holds.
    template <class Predicate>
    void sample(const Motion& motion, const Sea& sea, double time, Predicate matters) const {
        if (sea.is_calm()) {
            return;
        }
        std::size_t count = 0;
        for (std::size_t index = 0; index < corners_.size(); ++index) {
            if (matters(index)) {
                x_[count] = motion.center.x() + corners_[index].x();
                y_[count++] = motion.center.y() + corners_[index].y();
            }
        }
        sea.follow_heights({x_.data(), count}, {y_.data(), count}, time, {heights_.data(), count});
        for (std::size_t index = 0, place = 0; place < count; ++index) {
            if (matters(index)) {
                corners_[index].w() = heights_[place++] - motion.center.z() - corners_[index].z();
            }
        }
    }

    [[nodiscard]] std::span<const Corner> with_depths(const Motion& motion, const Sea& sea,
                                                      double time) const {
        const std::span<const Corner> corners = under_ceiling(motion, sea);
        sample(motion, sea, time, [](std::size_t) { return true; });
        return corners;
    }

    [[nodiscard]] double reach() const { return reach_; }

  private:
    std::vector<Vector3d> arms_; // m, from the center of mass, body axes
    double reach_ = 0;
    mutable std::vector<double> x_, y_, heights_; // m, of the points that are sampled
    mutable std::vector<Corner> corners_;
};

// By central differences, whose error is about 1e-9 on a wave 10 m long.
inline Vector3d surface_normal(const Vector3d& at, const Sea& sea, double time) {
    constexpr double step = 1e-4; // m
    const std::array x{at.x() - step, at.x() + step, at.x(), at.x()};
    const std::array y{at.y(), at.y(), at.y() - step, at.y() + step};
    const std::vector<double> heights = sea.heights(x, y, time);
    return Vector3d((heights[0] - heights[1]) / (x[1] - x[0]),
                    (heights[2] - heights[3]) / (y[3] - y[2]), 1)
        .normalized();
}

// Lift and linear drag on a volume that acts at one point.
inline void add_element(double volume, const Vector3d& arm, double drag_rate, const Motion& motion,
                        const Sea& sea, Load& load) {
    const Water& water = sea.water();
    const double displaced = water.density * volume; // kg
    load.volume += volume;
    load.buoyancy += force_at(arm, displaced * water.gravity * Vector3d::UnitZ());
    load.lift_times_height += displaced * water.gravity * arm.z();
    load.drag += force_at(arm, -drag_rate * displaced * slip_at(arm, motion, sea));
}

} // namespace buoylab::reference

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/water.h"
#include "reference/water/layers.h"
#include "reference/water/wave_sum.h"

namespace buoylab::reference {

inline Water flat_water(const Water& like, double level) {
    Water flat;
    flat.level = level;
    flat.density = like.density;
    flat.gravity = like.gravity;
    return flat;
}

// A water's surface, to rounding. One thread may use it at once.
class Sea {
  public:
    explicit Sea(Water water);

    // The same water without waves or current.
    [[nodiscard]] Sea calm() const;

    [[nodiscard]] const Water& water() const { return water_; }
    [[nodiscard]] bool is_calm() const {
        return !water_.sampler && waves_.empty() && layers_.empty();
    }

    // No crest is higher (m); infinite for a sampler.
    [[nodiscard]] double ceiling() const { return ceiling_; }

    [[nodiscard]] Vector3d current(const Vector3d& at) const {
        return water_.flows.empty() ? Vector3d::Zero() : layers_.current(at.head<2>());
    } // m/s

    // m; 0 if unknown.
    [[nodiscard]] double shortest_wave() const;

    [[nodiscard]] std::vector<double> heights(std::span<const double> x, std::span<const double> y,
                                              double time) const;

    // The same to rounding, for points of a body, which move little from one call to the next. The
    // last bits depend on the earlier calls.
    void follow_heights(std::span<const double> x, std::span<const double> y, double time,
                        std::span<double> found) const;

    // The label of the water over a point, unless the water is a sampler.
    [[nodiscard]] Vector2d label_at(const Vector2d& point, double time) const {
        return (layers_.empty() ? waves_as_layer_ : layers_).water_at(point, time).head<2>();
    }

    // The surface water's own velocity over each point, less the current (m/s).
    [[nodiscard]] std::vector<Vector3d> velocities(std::span<const Vector3d> points,
                                                   double time) const;

    // The same, but sine and Gerstner waves count as having circular orbits, whatever their chop.
    [[nodiscard]] std::vector<Vector3d> orbital_velocities(std::span<const Vector3d> points,
                                                           double time) const;

  private:
    // With the labels of this water, and the motion of these layers.
    [[nodiscard]] std::vector<Vector3d>
    velocities_of(const Layers& layers, std::span<const Vector3d> points, double time) const;

    Water water_;
    Layers layers_;
    WaveSum waves_;
    Layers waves_as_layer_;                  // Unlike waves_, it gives the whole displacement.
    mutable std::optional<Layers> orbiting_; // made when it is first needed
    double ceiling_;
};

} // namespace buoylab::reference

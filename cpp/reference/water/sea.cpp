#include "reference/water/sea.h"

#include <algorithm>
#include <limits>
#include <numbers>
#include <utility>

#include "reference/water/shader_sampler.h"

namespace buoylab::reference {
namespace {

Water as_layer(const Water& waves) {
    Water water;
    water.layers.push_back({waves.waves});
    water.fold_reach = waves.fold_reach;
    return water;
}

Water with_circular_orbits(Water water) {
    for (Layer& layer : water.layers) {
        if (auto* waves = std::get_if<std::vector<Wave>>(&layer.source)) {
            for (Wave& wave : *waves) {
                wave.chop = 1;
            }
        }
    }
    return water;
}

Water with_shader_as_sampler(Water water) {
    if (water.shader) {
        water.sampler = shader_sampler(water);
    }
    return water;
}

} // namespace

Sea::Sea(Water water)
    : water_(with_shader_as_sampler(std::move(water))), layers_(water_),
      waves_(water_.waves, water_.fold_reach), waves_as_layer_(as_layer(water_)),
      ceiling_(water_.sampler ? std::numeric_limits<double>::infinity()
                              : water_.level + layers_.highest_rise() + waves_.highest_rise()) {}

Sea Sea::calm() const { return Sea(flat_water(water_, water_.level)); }

double Sea::shortest_wave() const {
    return waves_.empty() ? water_.shortest_wave : 2 * std::numbers::pi * waves_.shortest_scale();
}

std::vector<double> Sea::heights(std::span<const double> x, std::span<const double> y,
                                 double time) const {
    std::vector<double> result(x.size(), water_.level);
    if (water_.sampler && !x.empty()) {
        water_.sampler->heights(x, y, time, std::nullopt, result);
    } else if (!layers_.empty()) {
        for (std::size_t index = 0; index < x.size(); ++index) {
            result[index] += layers_.rise_at({x[index], y[index]}, time);
        }
    } else if (!waves_.empty()) {
        waves_.add_rises(x, y, time, result);
    }
    return result;
}

void Sea::follow_heights(std::span<const double> x, std::span<const double> y, double time,
                         std::span<double> found) const {
    if (water_.sampler || !layers_.empty()) {
        std::ranges::copy(heights(x, y, time), found.begin());
    } else {
        std::ranges::fill(found, water_.level);
        waves_.follow_rises(x, y, time, found);
    }
}

// By central differences in time, whose error is about 1e-8 of the velocity of a wave 10 m long.
std::vector<Vector3d> Sea::velocities_of(const Layers& layers, std::span<const Vector3d> points,
                                         double time) const {
    const std::size_t count = points.size();
    std::vector<Vector3d> result(count, Vector3d::Zero());
    if (water_.sampler) {
        std::vector<double> x;
        std::vector<double> y;
        for (const Vector3d& point : points) {
            x.push_back(point.x());
            y.push_back(point.y());
        }
        std::vector<double> found(3 * count);
        water_.sampler->velocities(x, y, time, std::nullopt, found);
        for (std::size_t index = 0; index < count; ++index) {
            result[index] << found[index], found[count + index], found[2 * count + index];
        }
    } else if (!is_calm()) {
        constexpr double step = 1e-4; // s
        std::vector<Vector2d> labels;
        labels.reserve(count);
        for (const Vector3d& point : points) {
            labels.push_back(label_at(point.head<2>(), time));
        }
        // An ocean keeps the frame of one time, so each time takes all the points.
        for (const double shift : {-step, step}) {
            for (std::size_t index = 0; index < count; ++index) {
                result[index] += layers.at(labels[index], time + shift).col(0) / (2 * shift);
            }
        }
    }
    return result;
}

std::vector<Vector3d> Sea::orbital_velocities(std::span<const Vector3d> points, double time) const {
    if (!orbiting_) {
        orbiting_.emplace(with_circular_orbits(layers_.empty() ? as_layer(water_) : water_));
    }
    return velocities_of(*orbiting_, points, time);
}

std::vector<Vector3d> Sea::velocities(std::span<const Vector3d> points, double time) const {
    return velocities_of(layers_.empty() ? waves_as_layer_ : layers_, points, time);
}

} // namespace buoylab::reference

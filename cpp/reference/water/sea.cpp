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
std::vector<Vector3d> Sea::velocities(std::span<const Vector3d> points, double time) const {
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
        const Layers& layers = layers_.empty() ? waves_as_layer_ : layers_;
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
    if (water_.waves.empty()) {
        return velocities(points, time);
    }
    std::vector<Vector3d> result(points.size(), Vector3d::Zero());
    for (std::size_t index = 0; index < points.size(); ++index) {
        const Vector2d label = label_at(points[index].head<2>(), time);
        for (const Wave& wave : water_.waves) {
            const Vector2d along(std::cos(wave.direction), std::sin(wave.direction));
            const double angle = 2 * std::numbers::pi * along.dot(label) / wave.wavelength -
                                 wave.frequency * time + wave.phase;
            const double speed = wave.amplitude * wave.frequency;
            result[index].head<2>() += speed * std::cos(angle) * along;
            result[index].z() += speed * std::sin(angle);
        }
    }
    return result;
}

} // namespace buoylab::reference

#include "realtime/samples.h"

#include <numbers>
#include <span>
#include <stdexcept>
#include <type_traits>

namespace buoylab::realtime {
namespace {

constexpr std::size_t body_drag_size = 6; // A law with HAS_BODY_DRAG stores one more wrench.

Samples wrenches(ForceLaw law, std::span<const Triple> points) {
    Samples samples;
    samples.law = law;
    samples.points.assign(points.begin(), points.end());
    samples.placed_count = samples.height_count = points.size();
    samples.buoyancy_size = samples.drag_size = 6;
    samples.linear_size = STATE_SIZE + 6 * LINEAR_VARIABLES;
    return samples;
}

Samples solid(ForceLaw law, std::span<const Triple> points, const auto& cells) {
    Samples samples = wrenches(law, points);
    samples.cell_count = cells.size();
    for (const auto& cell : cells) {
        samples.cells.insert(samples.cells.end(), cell.begin(), cell.end());
    }
    return samples;
}

Samples elements(ForceLaw law, std::span<const Triple> points, bool has_slopes = false) {
    Samples samples = wrenches(law, points);
    samples.has_slopes = has_slopes;
    samples.stores_each_point = true;
    samples.buoyancy_size = (has_slopes ? 3 : 1) * points.size();
    samples.drag_size = 3 * points.size() + 3;
    samples.linear_size = LINEAR_SIZE * points.size() + 1;
    return samples;
}

// The depth of a sphere's center at which its cap holds `volume`, or all of it; by bisection.
double depth_holding(double radius, double volume) {
    double low = 0;
    double high = 2 * radius;
    for (int halving = 0; halving < 60; ++halving) {
        const double h = (low + high) / 2;
        (std::numbers::pi * h * h * (radius - h / 3) < volume ? low : high) = h;
    }
    return high - radius;
}

// In flat water the kernels need no vertex placed, but a readback of heights must carry something.
Samples sample(const SlicedHull& hull, const Water& water) {
    Samples samples = solid(LAW_HULL, hull.surface.vertices, hull.surface.faces);
    samples.settings = hull.settings;
    if (is_flat(water)) {
        samples.placed_count = samples.height_count = 1;
    } else {
        samples.blocks = hull.blocks;
    }
    return samples;
}

Samples sample(const Tetrahedra& tetrahedra) {
    return solid(LAW_TETRAHEDRA, tetrahedra.vertices, tetrahedra.cells);
}

Samples sample(const Pontoons& pontoons, const Water& water) {
    Samples samples = elements(LAW_PONTOONS, pontoons.centers, pontoons.wave_normal != 0);
    samples.radii = pontoons.radii;
    samples.settings = {pontoons.coefficient, pontoons.max_force, pontoons.wave_normal};
    const double most = pontoons.max_force / (pontoons.coefficient * water.density * water.gravity);
    for (const double radius : pontoons.radii) {
        samples.volumes.push_back(depth_holding(radius, most));
    }
    return samples;
}

Samples sample(const Cloud& cloud) {
    Samples samples = cloud.action == Cloud::Action::at_each_point
                          ? elements(LAW_CLOUD, cloud.points)
                          : wrenches(LAW_CENTERED, cloud.points);
    samples.radii.assign(cloud.points.size(), cloud.radius);
    samples.volumes.assign(cloud.points.size(), cloud.volume);
    samples.all_or_nothing = cloud.action == Cloud::Action::all_or_nothing;
    return samples;
}

// Where the drag feels the water's own velocity, a probe of no area at the origin samples it.
Samples sample(Probes probes, const Water& water) {
    const bool feels_waves =
        probes.drags_against_surface && probes.drag != Triple{} && !is_flat(water);
    if (feels_waves) {
        probes.points.insert(probes.points.begin(), Triple{});
        probes.areas.insert(probes.areas.begin(), 0);
    }
    Samples samples = elements(LAW_PROBES, probes.points);
    samples.drag_size += body_drag_size;
    samples.velocity_count = feels_waves ? 1 : 0;
    samples.radii.assign(probes.points.size(), probes.size);
    samples.volumes = probes.areas;
    const Triple& first = probes.points.front();
    samples.settings = {probes.max_force, probes.drag[0], probes.drag[1], probes.drag[2],
                        -first[0],        -first[1],      -first[2],      probes.drag_height};
    return samples;
}

// The point that samples the water comes before the vertices.
Samples sample(const Plane& plane) {
    Samples samples = solid(LAW_PLANE, plane.surface.vertices, plane.surface.faces);
    samples.points.insert(samples.points.begin(), plane.at);
    for (int& corner : samples.cells) {
        ++corner;
    }
    samples.placed_count = samples.points.size();
    samples.height_count = 1;
    samples.has_slopes = plane.tilts;
    samples.remembered_size = 1;
    samples.settings = {plane.ratio,  plane.linear_drag, plane.angular_drag, plane.volume,
                        plane.box[0], plane.box[1],      plane.box[2]};
    return samples;
}

Samples sample(const Triangles& law) {
    Samples samples = solid(LAW_TRIANGLES, law.surface.vertices, law.surface.faces);
    samples.remembered_size = law.slam_acceleration > 0 ? 3 * samples.cell_count : 0;
    samples.settings = {law.sideways ? 1.0 : 0.0, law.friction, law.length / law.viscosity};
    for (const FaceDrag& drag : {law.pressure, law.suction}) {
        samples.settings.insert(samples.settings.end(),
                                {drag.linear, drag.quadratic, drag.falloff});
    }
    samples.settings.insert(samples.settings.end(),
                            {law.slam_acceleration, law.slam_power, law.area});
    return samples;
}

Samples sample(const Custom& custom) {
    Samples samples = elements(LAW_CUSTOM, custom.points, custom.needs_normal);
    samples.drag_size += body_drag_size;
    samples.velocity_count = custom.needs_water_velocity ? custom.points.size() : 0;
    samples.radii.assign(custom.points.size(), custom.size);
    samples.volumes.resize(custom.points.size());
    samples.point_law = custom.law.get();
    return samples;
}

Samples sample(const ExactVolume&) {
    throw std::invalid_argument("a frame loop cannot refine a volume");
}

Samples sample(const Pressure&) {
    throw std::invalid_argument("a frame loop has no pressure field");
}

// Most laws need nothing of the water.
Samples sample(const auto& law, const Water& /*water*/) { return sample(law); }

} // namespace

bool is_flat(const Water& water) {
    return water.waves.empty() && water.layers.empty() && !water.sampler && !water.shader;
}

Samples samples_of(const std::shared_ptr<const Buoyancy>& buoyancy, const Water& water) {
    const auto of_law = [&]<class Law>(const Law& law) {
        if constexpr (std::is_same_v<Law, Hull>) {
            return sample(*sliced(buoyancy), water);
        } else {
            return sample(law, water);
        }
    };
    return std::visit(of_law, buoyancy->law);
}

} // namespace buoylab::realtime

#include <algorithm>
#include <memory>
#include <utility>

#include "bindings/bindings.h"
#include "model/body.h"
#include "model/buoyancy.h"

namespace buoylab::bindings {
namespace {

template <class Cell>
std::vector<Cell> cells_of(const Array<int>& cells, const Array<double>& vertices) {
    const auto is_vertex = [&](int index) { return index >= 0 && index < vertices.shape(0); };
    require(cells.size() > 0 && std::ranges::all_of(view_of(cells), is_vertex),
            "cells must be indices of vertices");
    return rows_of<Cell>(cells);
}

Surface make_surface(const Array<double>& vertices, const Array<int>& faces) {
    return {rows_of<Triple>(vertices), cells_of<Face>(faces, vertices)};
}

Solid make_polyhedron(const Array<double>& vertices, const Array<int>& faces) {
    return {make_surface(vertices, faces)};
}

Solid make_round(double radius, double half_straight, bool has_caps, int axis) {
    require(axis >= 0 && axis < 3, "unknown axis");
    return {Round{radius, half_straight, has_caps, axis}};
}

Buoyancy make_hull(const Array<double>& vertices, const Array<int>& faces) {
    return {Hull{make_surface(vertices, faces)}};
}

Buoyancy make_tetrahedra(const Array<double>& vertices, const Array<int>& cells) {
    return {Tetrahedra{rows_of<Triple>(vertices), cells_of<std::array<int, 4>>(cells, vertices)}};
}

Buoyancy make_cloud(const Array<double>& points, double volume, double radius,
                    Cloud::Action action) {
    require(points.size() > 0, "a cloud needs points");
    return {Cloud{rows_of<Triple>(points), volume, radius, action}};
}

Buoyancy make_exact(std::shared_ptr<Solid> solid, double tolerance) {
    require(solid != nullptr, "an exact volume needs a solid");
    return {ExactVolume{std::move(solid), tolerance}};
}

Buoyancy make_pontoons(const Array<double>& centers, std::vector<double> radii, double coefficient,
                       double max_force, double wave_normal) {
    Pontoons pontoons{rows_of<Triple>(centers), std::move(radii), coefficient, max_force,
                      wave_normal};
    require(!pontoons.radii.empty() && pontoons.radii.size() == pontoons.centers.size(),
            "each pontoon needs one radius");
    return {std::move(pontoons)};
}

Buoyancy make_probes(const Array<double>& points, std::vector<double> areas, double max_force,
                     const Triple& drag, double drag_height, double size,
                     bool drags_against_surface) {
    Probes probes{rows_of<Triple>(points), std::move(areas), max_force, drag, drag_height, size,
                  drags_against_surface};
    require(!probes.areas.empty() && probes.areas.size() == probes.points.size(),
            "each probe needs one area");
    return {std::move(probes)};
}

Buoyancy make_plane(const Array<double>& vertices, const Array<int>& faces, double volume,
                    const Triple& box, const Triple& at, bool tilts, double ratio,
                    double linear_drag, double angular_drag) {
    return {Plane{make_surface(vertices, faces), volume, box, at, tilts, ratio, linear_drag,
                  angular_drag}};
}

Buoyancy make_triangles(const Array<double>& vertices, const Array<int>& faces, double area,
                        bool sideways, double friction, double length, double viscosity,
                        const Triple& pressure, const Triple& suction, double slam_acceleration,
                        double slam_power) {
    return {Triangles{make_surface(vertices, faces),
                      area,
                      sideways,
                      friction,
                      length,
                      viscosity,
                      {pressure[0], pressure[1], pressure[2]},
                      {suction[0], suction[1], suction[2]},
                      slam_acceleration,
                      slam_power}};
}

// Each point's inputs, and its outputs, are a row of an array.
class PythonPointLaw final : public PointLaw {
  public:
    explicit PythonPointLaw(py::function function)
        : function_(new py::function(std::move(function)), [](const py::function* held) {
              const PyGILState_STATE gil = PyGILState_Ensure();
              delete held;
              PyGILState_Release(gil);
          }) {}

    void evaluate(std::span<const CallbackInputs> inputs, const Water& water, bool with_potential,
                  std::span<CallbackOutputs> outputs) const override {
        const py::gil_scoped_acquire gil;
        Array<double> rows({inputs.size(), sizeof(CallbackInputs) / sizeof(double)});
        std::memcpy(rows.mutable_data(), inputs.data(), inputs.size_bytes());
        const std::vector<CallbackOutputs> found = rows_of<CallbackOutputs>(
            Array<double>((*function_)(rows, water.density, water.gravity, with_potential)));
        require(found.size() == outputs.size(), "a law must give outputs for each point");
        std::ranges::copy(found, outputs.begin());
    }

  private:
    std::shared_ptr<const py::function> function_;
};

Buoyancy make_custom(const Array<double>& points, py::function law, double size, bool needs_normal,
                     bool needs_water_velocity, bool has_potential) {
    require(points.size() > 0, "a custom law needs points");
    return {Custom{rows_of<Triple>(points), std::make_shared<PythonPointLaw>(std::move(law)), size,
                   needs_normal, needs_water_velocity, has_potential}};
}

Body make_body(double mass, const Triple& center_of_mass, const std::array<Triple, 3>& inertia,
               double drag_rate) {
    Body body;
    body.mass = mass;
    body.center_of_mass = center_of_mass;
    body.inertia = inertia;
    body.drag_rate = drag_rate;
    return body;
}

void add_thruster(Body& body, const Triple& at, std::vector<double> times,
                  std::vector<double> force, std::vector<double> steering, bool needs_water) {
    require(!times.empty() && force.size() == times.size() && steering.size() == times.size(),
            "a thruster needs a force and a steering for each time");
    body.thrusters.push_back(
        {at, std::move(times), std::move(force), std::move(steering), needs_water});
}

void place_stations(MovingWater& water, const Array<double>& stations, std::vector<double> weights,
                    const Triple& center, double full_volume) {
    std::vector<Triple> places = rows_of<Triple>(stations);
    require(places.size() == weights.size() && weights.size() <= max_stations && full_volume > 0,
            "a body has at most 16 stations, each with a weight, and a wet volume");
    water.stations = std::move(places);
    water.weights = std::move(weights);
    water.center = center;
    water.full_volume = full_volume;
}

} // namespace

void bind_model(py::module_& module) {
    py::class_<Solid, std::shared_ptr<Solid>>(module, "Solid")
        .def_static("polyhedron", &make_polyhedron, "vertices"_a, "faces"_a)
        .def_static("round", &make_round, "radius"_a, "half_straight"_a, "has_caps"_a, "axis"_a);

    py::class_<Buoyancy, std::shared_ptr<Buoyancy>>(module, "Buoyancy")
        .def_static("hull", &make_hull, "vertices"_a, "faces"_a)
        .def_static("tetrahedra", &make_tetrahedra, "vertices"_a, "cells"_a)
        .def_static("probes", &make_probes, "points"_a, "areas"_a, "max_force"_a, "drag"_a,
                    "drag_height"_a, "size"_a, "drags_against_surface"_a)
        .def_static("plane", &make_plane, "vertices"_a, "faces"_a, "volume"_a, "box"_a, "at"_a,
                    "tilts"_a, "ratio"_a, "linear_drag"_a, "angular_drag"_a)
        .def_static("triangles", &make_triangles, "vertices"_a, "faces"_a, "area"_a, "sideways"_a,
                    "friction"_a, "length"_a, "viscosity"_a, "pressure"_a, "suction"_a,
                    "slam_acceleration"_a, "slam_power"_a)
        .def_static("custom", &make_custom, "points"_a, "law"_a, "size"_a, "needs_normal"_a,
                    "needs_water_velocity"_a, "has_potential"_a)
        .def_static("cloud", &make_cloud, "points"_a, "volume"_a, "radius"_a, "action"_a)
        .def_static("exact", &make_exact, "solid"_a, "tolerance"_a)
        .def_static("pontoons", &make_pontoons, "centers"_a, "radii"_a, "coefficient"_a = 1,
                    "max_force"_a = Pontoons{}.max_force, "wave_normal"_a = 0);

    py::class_<PontoonDrag>(module, "PontoonDrag")
        .def_readwrite("damping", &PontoonDrag::damping)
        .def_readwrite("damping2", &PontoonDrag::damping2)
        .def_readwrite("only_rising", &PontoonDrag::only_rising)
        .def_readwrite("linear", &PontoonDrag::linear)
        .def_readwrite("quadratic", &PontoonDrag::quadratic)
        .def_readwrite("angular", &PontoonDrag::angular);

    py::class_<BodyDamping>(module, "BodyDamping")
        .def_readwrite("always", &BodyDamping::always)
        .def_readwrite("wet", &BodyDamping::wet)
        .def_readwrite("by_share", &BodyDamping::by_share)
        .def_readwrite("full_volume", &BodyDamping::full_volume);

    py::class_<Damping>(module, "Damping")
        .def_readwrite("linear", &Damping::linear)
        .def_readwrite("quadratic", &Damping::quadratic);

    py::class_<MovingWater>(module, "MovingWater")
        .def("place", &place_stations, "stations"_a, "weights"_a, "center"_a, "full_volume"_a)
        .def_readwrite("carries_radiation", &MovingWater::carries_radiation)
        .def_readwrite("mass", &MovingWater::mass)
        .def_readwrite("wave_depth", &MovingWater::wave_depth)
        .def_readwrite("sideways_mass", &MovingWater::sideways_mass);

    py::class_<Locks>(module, "Locks")
        .def_readwrite("motions", &Locks::motions)
        .def_readwrite("roll", &Locks::roll)
        .def_readwrite("pitch", &Locks::pitch)
        .def_readwrite("height", &Locks::height);

    py::class_<Body>(module, "Body")
        .def(py::init(&make_body), "mass"_a, "center_of_mass"_a, "inertia"_a, "drag_rate"_a = 0)
        .def("add_thruster", &add_thruster, "at"_a, "times"_a, "force"_a, "steering"_a,
             "needs_water"_a)
        .def_readwrite("drag_rate", &Body::drag_rate)
        .def_readwrite("pontoon_drag", &Body::pontoon_drag)
        .def_readwrite("damping", &Body::damping)
        .def_readwrite("wet_damping", &Body::wet_damping)
        .def_readwrite("moving_water", &Body::moving_water)
        .def_readwrite("locks", &Body::locks)
        .def_readwrite("force_gain", &Body::force_gain)
        .def_readwrite("added_mass", &Body::added_mass)
        .def_readwrite("radiation_damping", &Body::radiation_damping);

    py::class_<State>(module, "State")
        .def(py::init<Triple, std::array<double, 4>, Triple, Triple, double>(), "center"_a,
             "quaternion"_a, "velocity"_a = Triple{}, "angular_velocity"_a = Triple{}, "time"_a = 0)
        .def_readonly("center", &State::center)
        .def_readonly("quaternion", &State::quaternion);
}

} // namespace buoylab::bindings

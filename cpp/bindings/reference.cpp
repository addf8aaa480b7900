#include "bindings/bindings.h"
#include "reference/dynamics/rest.h"
#include "reference/dynamics/trajectory.h"

namespace buoylab::bindings {
namespace {

using namespace reference;

std::optional<Rest> rest(const Water& water, const Buoyancy& buoyancy, const Body& body,
                         const py::function& poll) {
    const py::gil_scoped_release no_gil;
    return find_rest(water, buoyancy, body, python_checkpoint(poll));
}

// Times that are not reached are NaN.
Array<double> trajectory(const Water& water, const Buoyancy& buoyancy, const Body& body,
                         const State& start, double tolerance, const Array<double>& times,
                         bool with_ledger, const py::function& poll) {
    const auto fields = static_cast<py::ssize_t>(state_fields + (with_ledger ? ledger_fields : 0));
    Array<double> records({fields, times.size()});
    const Sampling sampling{view_of(times), with_ledger, room_in(records)};
    {
        const py::gil_scoped_release no_gil;
        integrate(water, buoyancy, body, start, tolerance, sampling, python_checkpoint(poll));
    }
    return records;
}

template <class Real>
void fill_poses(const Water& water, const Buoyancy& buoyancy, const Body& body, const State& start,
                double tolerance, const Array<double>& times,
                py::array_t<Real, py::array::c_style>& poses, const py::function& poll) {
    require(poses.ndim() == 2 && poses.shape(0) == times.size() && poses.shape(1) == pose_fields,
            "poses must have a row of 7 numbers for each time");
    const std::span room(poses.mutable_data(), static_cast<std::size_t>(poses.size()));
    const std::span moments = view_of(times);
    const py::gil_scoped_release no_gil;
    integrate_poses(water, buoyancy, body, start, tolerance, moments, room,
                    python_checkpoint(poll));
}

} // namespace

void bind_reference(py::module_& module) {
    py::class_<Rest>(module, "Rest")
        .def_readonly("state", &Rest::state)
        .def_readonly("stiffness", &Rest::stiffness)
        .def_readonly("lever_stiffness", &Rest::lever_stiffness)
        .def_readonly("own_damping", &Rest::own_damping)
        .def_readonly("volume", &Rest::volume)
        .def_readonly("is_submerged", &Rest::is_submerged)
        .def_readonly("damping", &Rest::damping);

    module.def("find_rest", &rest, "water"_a, "buoyancy"_a, "body"_a, "poll"_a);
    module.def("integrate", &trajectory, "water"_a, "buoyancy"_a, "body"_a, "start"_a,
               "tolerance"_a, "times"_a, "with_ledger"_a, "poll"_a);
    // A converted array would be a copy, which the caller never sees.
    const auto bind_poses = [&module](auto fill) {
        module.def("integrate_poses", fill, "water"_a, "buoyancy"_a, "body"_a, "start"_a,
                   "tolerance"_a, "times"_a, "poses"_a.noconvert(), "poll"_a);
    };
    bind_poses(&fill_poses<float>);
    bind_poses(&fill_poses<double>);
}

} // namespace buoylab::bindings

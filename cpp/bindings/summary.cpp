#include "realtime/summary.h"

#include "bindings/bindings.h"

namespace buoylab::bindings {
namespace {

using namespace realtime;

template <class Item> Poses poses_in(const py::array& poses) {
    require(py::isinstance<py::array_t<Item, py::array::c_style>>(poses) && poses.ndim() == 2 &&
                poses.shape(1) == POSE_SIZE,
            "poses are contiguous rows of seven floats");
    return std::span(static_cast<const Item*>(poses.data()), poses.size());
}

Criteria with_reference(Criteria criteria, const py::array& poses) {
    criteria.reference = poses.itemsize() == 4 ? poses_in<float>(poses) : poses_in<double>(poses);
    return criteria;
}

SummaryDef make_definition(int parts, std::vector<Criteria> scenes,
                           const Array<Index>& scene_of_run) {
    const std::span places = view_of(scene_of_run);
    return {parts, std::move(scenes), {places.begin(), places.end()}};
}

Array<Summary> of_records(const Array<double>& times, const Array<double>& records,
                          const SummaryDef& definition, const py::function& poll) {
    std::vector<Summary> summaries;
    {
        const py::gil_scoped_release no_gil;
        summaries = summaries_of_records(view_of(times), view_of(records), definition,
                                         python_checkpoint(poll));
    }
    return Array<Summary>(std::ssize(summaries), summaries.data());
}

} // namespace

void bind_summary(py::module_& module) {
    PYBIND11_NUMPY_DTYPE(Summary, blows_up, turns_over, ends_overturned, stays_overturned, capsized,
                         height, depth, top_speed, top_spin, heave, tilt, shake, spin, mean_heave,
                         mean_up, rebound, heave_error, tilt_error, peak_heave_error,
                         peak_tilt_error, position_error, heading_error, jitter, energy_error,
                         settling_time, airborne_fraction, early_swings, late_swings, rolling);

    // The criteria only refer to their poses, so each holder keeps what it was made from.
    using Matrix = std::array<Triple, 3>;
    py::class_<Criteria>(module, "Criteria")
        .def(py::init(
                 [](double max_energy, const Triple& top, const Matrix& righted,
                    const Matrix& free) { return Criteria{max_energy, top, righted, free, {}}; }),
             "max_energy"_a, "top"_a, "righted"_a, "free"_a)
        .def("with_reference", &with_reference, "poses"_a, py::keep_alive<0, 2>());

    py::class_<SummaryDef>(module, "SummaryDef")
        .def(py::init(&make_definition), "parts"_a, "scenes"_a, "scene_of_run"_a,
             py::keep_alive<1, 3>());

    module.def("summaries_of_records", &of_records, "times"_a, "records"_a, "definition"_a,
               "poll"_a);
}

} // namespace buoylab::bindings

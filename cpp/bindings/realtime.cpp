#include <utility>

#include "bindings/bindings.h"
#include "realtime/cpu.h"
#include "realtime/instruction_sets.h"
#include "realtime/linear_growth.h"
#include "realtime/tracking.h"

namespace buoylab::bindings {
namespace {

using namespace realtime;

std::unique_ptr<LoadedWater> load(const Backend& backend, std::shared_ptr<Water> water,
                                  bool float64) {
    require(water != nullptr, "there is no water to load");
    const py::gil_scoped_release no_gil;
    return backend.load(std::move(water), float64 ? Precision::float64 : Precision::float32);
}

Clock make_clock(std::shared_ptr<Schedule> schedule, std::shared_ptr<RunInputs> inputs,
                 const Array<Index>& pose_rows) {
    require(schedule != nullptr && inputs != nullptr, "a clock needs a schedule and inputs");
    const std::span rows = view_of(pose_rows);
    return {std::move(schedule), std::move(inputs), {rows.begin(), rows.end()}};
}

BatchDef make_definition(std::shared_ptr<Buoyancy> buoyancy, std::vector<Run> runs,
                         std::vector<Clock> clocks, int slot_count, FrameTask task,
                         std::size_t threads, const SummaryDef& summary) {
    require(buoyancy != nullptr, "a batch needs a buoyancy");
    return {std::move(buoyancy),
            std::move(runs),
            std::move(clocks),
            slot_count,
            task,
            threads,
            true,
            {},
            summary};
}

void set_variation(BatchDef& definition, double slope, double noise, double noise_per_meter) {
    definition.variation = {slope, noise, noise_per_meter};
}

Array<Summary> summaries_of(Batch& batch) {
    std::vector<Summary> summaries;
    {
        const py::gil_scoped_release no_gil;
        summaries = batch.summaries();
    }
    return Array<Summary>(std::ssize(summaries), summaries.data());
}

Array<double> growth_rates(LoadedWater& water, const std::shared_ptr<Buoyancy>& buoyancy,
                           const std::vector<Run>& bodies, const Clock& clock,
                           const Array<Index>& body_of_run, const Array<Index>& ends,
                           const py::function& poll) {
    require(buoyancy != nullptr, "a batch needs a buoyancy");
    std::vector<double> rates;
    {
        const py::gil_scoped_release no_gil;
        rates = linear_growth(water, buoyancy, bodies, clock, view_of(body_of_run), view_of(ends),
                              python_checkpoint(poll));
    }
    return Array<double>(std::ssize(rates), rates.data());
}

Array<double> advance(Batch& batch, std::size_t first, std::size_t end, const py::function& poll) {
    require(first < end && end <= batch.definition().row_count(),
            "the rows are outside the schedule");
    const auto fields = static_cast<std::size_t>(
        batch.layout().task == TASK_SUMMARY ? 0 : batch.layout().record_size);
    Array<double> records({fields, batch.run_count(), end - first});
    const std::span<double> room = room_in(records);
    {
        const py::gil_scoped_release no_gil;
        batch.advance({first, end - first}, room, python_checkpoint(poll));
    }
    return records;
}

// Each batch's residuals, as [run, observation, motion].
std::vector<Array<double>> residuals_of(const std::vector<Batch*>& batches,
                                        const std::vector<Array<double>>& logs,
                                        const py::function& poll) {
    require(batches.size() == logs.size(), "each batch needs its observations");
    std::vector<std::vector<Observation>> observations;
    observations.reserve(logs.size());
    std::vector<Array<double>> residuals;
    std::vector<Tracked> all;
    for (std::size_t index = 0; index < batches.size(); ++index) {
        require(batches[index] != nullptr, "there is no batch to track");
        const auto& seen = observations.emplace_back(rows_of<Observation>(logs[index]));
        residuals.push_back(
            Array<double>({batches[index]->run_count(), seen.size(), residual_size}));
        all.push_back({batches[index], seen, room_in(residuals.back())});
    }
    {
        const py::gil_scoped_release no_gil;
        track(all, python_checkpoint(poll));
    }
    return residuals;
}

// Returns nothing if a point is not within `farthest`.
std::optional<Array<double>> answer(LoadedWater& water, WaterQuantity quantity,
                                    const Array<double>& x, const Array<double>& y,
                                    const Array<double>& times, std::optional<int> iterations,
                                    double farthest, std::size_t threads,
                                    const py::function& poll) {
    require(y.size() == x.size() && (times.size() == 1 || times.size() == x.size()),
            "x, y and t differ in length");
    Query query{quantity,   iterations, farthest,       threads,
                view_of(x), view_of(y), view_of(times), {}};
    Array<double> answers({x.size(), static_cast<py::ssize_t>(query.components())});
    query.answers = room_in(answers);
    try {
        const py::gil_scoped_release no_gil;
        water.answer(query, python_checkpoint(poll));
    } catch (const std::domain_error&) {
        return std::nullopt;
    }
    return answers;
}

std::vector<std::string> instruction_set_names() {
    std::vector<std::string> names;
    for (const InstructionSet& set : instruction_sets()) {
        names.push_back(set.name);
    }
    return names;
}

} // namespace

void bind_realtime(py::module_& module) {
    py::class_<Run>(module, "Run")
        .def(py::init([](const Body& body, const State& start) { return Run{body, start, {}}; }))
        .def(py::init(
            [](const Body& body, const State& start, const std::array<double, 9>& perturbation,
               const std::array<double, 9>& weights, const std::array<double, 18>& drift) {
                return Run{body, start, {perturbation, weights, drift}};
            }));

    py::class_<Clock>(module, "Clock")
        .def(py::init(&make_clock), "schedule"_a, "inputs"_a, "pose_rows"_a = py::list());

    py::class_<BatchDef>(module, "BatchDef")
        .def(py::init(&make_definition), "buoyancy"_a, "runs"_a, "clocks"_a, "slot_count"_a,
             "task"_a, "threads"_a, "summary"_a = SummaryDef{}, py::keep_alive<1, 8>())
        .def("set_variation", &set_variation, "slope"_a, "noise"_a, "noise_per_meter"_a)
        .def_property_readonly("row_count", &BatchDef::row_count)
        .def_readwrite("needs_ledger", &BatchDef::needs_ledger);

    py::class_<Batch>(module, "Batch")
        .def("advance", &advance, "first"_a, "end"_a, "poll"_a)
        .def("summaries", &summaries_of);
    module.def("linear_growth", &growth_rates, "water"_a, "buoyancy"_a, "bodies"_a, "clock"_a,
               "body_of_run"_a, "ends"_a, "poll"_a);
    module.def("track", &residuals_of, "batches"_a, "observations"_a, "poll"_a);

    const py::call_guard<py::gil_scoped_release> without_gil;
    py::class_<AsyncReadback>(module, "AsyncReadback")
        .def("send", &AsyncReadback::send, "slot"_a, "batch"_a, "row"_a, "load"_a, without_gil)
        .def("has_arrived", &AsyncReadback::has_arrived, "slot"_a)
        .def("deliver", &AsyncReadback::deliver, "slot"_a, "batch"_a, without_gil);

    py::class_<LoadedWater>(module, "LoadedWater")
        .def("start", &LoadedWater::start, "definition"_a, without_gil, py::keep_alive<0, 2>())
        .def("async_readback", &LoadedWater::async_readback, "definition"_a, without_gil)
        .def("answer", &answer, "quantity"_a, "x"_a, "y"_a, "times"_a, "iterations"_a, "farthest"_a,
             "threads"_a, "poll"_a)
        .def_property_readonly("frames_transformed", &LoadedWater::frames_transformed);

    py::class_<Backend>(module, "Backend").def("load", &load, "water"_a, "float64"_a);

    module.def("cpu_backend", &cpu_backend, "instruction_set"_a);
    module.def("instruction_sets", &instruction_set_names);
}

} // namespace buoylab::bindings

#include <algorithm>
#include <utility>

#include "bindings/bindings.h"
#include "realtime/cpu.h"
#include "realtime/instruction_sets.h"

namespace buoylab::bindings {
namespace {

using namespace realtime;

std::unique_ptr<LoadedWater> load(const Backend& backend, std::shared_ptr<Water> water,
                                  bool float64) {
    require(water != nullptr, "there is no water to load");
    const py::gil_scoped_release no_gil;
    return backend.load(std::move(water), float64 ? Precision::float64 : Precision::float32);
}

Loop make_loop(int readback, int remedy, std::optional<int> iterations, int ring_slots,
               int cue_size, bool is_plain, bool gyroscopic, bool lags_added_mass) {
    require(readback >= READBACK_NONE && readback <= READBACK_FORCE, "unknown readback");
    require(remedy >= REMEDY_NONE && remedy <= REMEDY_PASSIVITY, "unknown remedy");
    require(ring_slots > 0 && iterations.value_or(0) >= 0, "counts cannot be negative");
    require(cue_size == CUE_THRUST || cue_size == CUE_SIZE ||
                (cue_size == 1 && remedy != REMEDY_EXTRAPOLATE),
            "the cues do not suit the loop");
    return {static_cast<ReadbackMode>(readback),
            static_cast<Remedy>(remedy),
            iterations,
            ring_slots,
            cue_size,
            is_plain,
            gyroscopic,
            lags_added_mass};
}

BlockPlan make_plan(std::shared_ptr<Buoyancy> buoyancy, std::vector<Run> runs, int task,
                    const Loop& loop, std::size_t threads) {
    require(buoyancy && !runs.empty(), "a block needs a buoyancy and runs");
    require(task >= TASK_TRAJECTORY && task <= TASK_VOLUME, "unknown task");
    return {std::move(buoyancy), std::move(runs), static_cast<FrameTask>(task), loop, threads};
}

Array<double> advance(Block& block, const Array<double>& times, const Array<double>& steps,
                      const Array<double>& cues, const Array<std::int32_t>& scripts,
                      const py::function& poll) {
    const Layout& layout = block.layout();
    const auto run_count = static_cast<py::ssize_t>(block.run_count());
    require(steps.size() == times.size() * STEP_PHASES && cues.ndim() == 3 &&
                cues.shape(1) == times.size() && cues.shape(2) == layout.cue_size &&
                scripts.size() == run_count,
            "the timing table's parts differ in length");
    const Timing timing{view_of(times), view_of(steps), view_of(cues), view_of(scripts)};
    require(std::ranges::all_of(timing.scripts,
                                [&](int script) { return script >= 0 && script < cues.shape(0); }),
            "a run follows no script");
    for (std::size_t place = STEP_SLOT; place < timing.steps.size(); place += STEP_PHASES) {
        require(timing.steps[place] >= 0 && timing.steps[place] < layout.ring_slots,
                "a slot is outside the ring");
    }
    Array<double> records({py::ssize_t{layout.record_size}, run_count, times.size()});
    const std::span<double> room = room_in(records);
    {
        const py::gil_scoped_release no_gil;
        block.advance(timing, room, python_checkpoint(poll));
    }
    return records;
}

void send(Courier& courier, std::size_t slot, Block& from, double time,
          const std::array<double, STEP_PHASES>& step, int load) {
    require(step[STEP_STAGE] == double{STAGE_ASK} && step[STEP_SLOT] == 0, "a request only asks");
    courier.send(slot, from, time, step, load);
}

// Nothing if a point is not within `farthest`.
std::optional<Array<double>> answer(LoadedWater& water, int quantity, const Array<double>& x,
                                    const Array<double>& y, const Array<double>& times,
                                    std::optional<int> iterations, double farthest,
                                    std::size_t threads, const py::function& poll) {
    require(quantity >= QUANTITY_HEIGHT && quantity <= QUANTITY_DISPLACEMENT, "unknown quantity");
    require(y.size() == x.size() && (times.size() == 1 || times.size() == x.size()),
            "x, y and t differ in length");
    Query query{static_cast<WaterQuantity>(quantity),
                iterations,
                farthest,
                threads,
                view_of(x),
                view_of(y),
                view_of(times),
                {}};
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
        .def(
            py::init([](const Body& body, const State& start, const std::array<double, 9>& nudge,
                        const std::array<double, 9>& weights, const std::array<double, 18>& drift) {
                return Run{body, start, {nudge, weights, drift}};
            }));

    py::class_<Loop>(module, "Loop")
        .def(py::init(&make_loop), "readback"_a = 0, "remedy"_a = 0, "iterations"_a = py::none(),
             "ring_slots"_a = 1, "cue_size"_a = 1, "is_plain"_a = true, "gyroscopic"_a = true,
             "lags_added_mass"_a = false);

    py::class_<BlockPlan>(module, "BlockPlan")
        .def(py::init(&make_plan), "buoyancy"_a, "runs"_a, "task"_a, "loop"_a, "threads"_a);

    py::class_<Block>(module, "Block")
        .def("advance", &advance, "times"_a, "steps"_a, "cues"_a, "scripts"_a, "poll"_a);

    const py::call_guard<py::gil_scoped_release> without_gil;
    py::class_<Courier>(module, "Courier")
        .def("send", &send, "slot"_a, "block"_a, "time"_a, "step"_a, "load"_a, without_gil)
        .def("has_arrived", &Courier::has_arrived, "slot"_a)
        .def("deliver", &Courier::deliver, "slot"_a, "block"_a, without_gil);

    py::class_<LoadedWater>(module, "LoadedWater")
        .def("start", &LoadedWater::start, "plan"_a, without_gil)
        .def("courier", &LoadedWater::courier, "plan"_a, without_gil)
        .def("answer", &answer, "quantity"_a, "x"_a, "y"_a, "times"_a, "iterations"_a, "farthest"_a,
             "threads"_a, "poll"_a)
        .def_property_readonly("frames_transformed", &LoadedWater::frames_transformed);

    py::class_<Backend>(module, "Backend").def("load", &load, "water"_a, "float64"_a);

    module.def("cpu_backend", &cpu_backend, "instruction_set"_a);
    module.def("instruction_sets", &instruction_set_names);
}

} // namespace buoylab::bindings

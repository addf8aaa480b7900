#include "opencl/work.h"

#include <bit>

namespace buoylab::opencl {
namespace {

using namespace realtime;

constexpr std::size_t usual_sheet_steps = 300;
constexpr std::size_t usual_newton_steps = 12; // four are typical; only a cusp takes far more
constexpr std::size_t summary_work = 2000;
constexpr std::size_t carriage_work = 8000;
constexpr std::size_t moving_water_work = 4000;
constexpr std::size_t flow_work = 600; // of the current at one point

// The work of one cell or point, each time that the forces are taken.
std::size_t term_work(ForceLaw law, std::size_t flows) {
    return force_laws[law].work + force_laws[law].currents * flows * flow_work;
}

} // namespace

std::size_t point_work(std::size_t water_cost, int iterations, bool folds) {
    // A Newton step takes a sine, a cosine and the slopes.
    const std::size_t passes = iterations == TO_TOLERANCE
                                   ? 2 * usual_newton_steps + (folds ? usual_sheet_steps : 0)
                                   : iterations;
    return (passes + 2) * (100 + 3 * water_cost);
}

std::size_t body_work(const Layout& layout, ForceLaw law, std::size_t flows) {
    const auto count = [](int value) { return static_cast<std::size_t>(value); };
    std::size_t passes = layout.readback_mode == READBACK_NONE ? 2 : 3; // fresh, calm and late
    if (layout.remedy == REMEDY_LINEARIZE) {
        passes += LINEAR_VARIABLES + 1;
    }
    const std::size_t terms = count(layout.cell_count > 0 ? layout.cell_count : layout.point_count);
    const std::size_t slices = count(layout.term_count / layout.slice_size) + 1;
    const std::size_t engine = count(layout.is_engine_step) * 1500 * count(layout.solver_substeps);
    const std::size_t carriage = layout.locked != 0 ? carriage_work : 0;
    const std::size_t summary = layout.task == TASK_SUMMARY ? summary_work : 0;
    return 20 * count(layout.run_size) + engine + summary + carriage +
           count(layout.station_count) * (200 + flows * flow_work) +
           (layout.station_count > 0 ? moving_water_work : 0) +
           passes * (1500 + terms * term_work(law, flows) + 100 * count(layout.point_count) +
                     50 * slices);
}

std::size_t strip_work(std::size_t resolution) {
    return resolution * (300 + 50 * static_cast<std::size_t>(std::bit_width(resolution)));
}

} // namespace buoylab::opencl

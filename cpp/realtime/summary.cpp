#include "realtime/summary.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "realtime/run_buffer.h"

namespace buoylab::realtime {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();
constexpr double shake_time = 0.25; // s; a slower change of horizontal velocity is a maneuver
constexpr double settled_tail =
    0.2; // of the run, so that a slow wave's crest is not taken for rest

using Results = std::array<double, SUMMARY_RESULT_SIZE>;

double sum_in(const Results& results, int sum) {
    return results[SUMMARY_EARLIER + sum] +
           (results[SUMMARY_ROUNDING + sum] + results[SUMMARY_LATEST + sum]);
}

// Fills in what lasts in the third quarter (0) or the last (1), which has `count` steps.
void add_lasting(Summary& summary, const Results& results, const Criteria& criteria,
                 std::size_t quarter, std::size_t count) {
    const auto mean = [&](int sum) {
        return (quarter == 0 ? results[SUMMARY_THIRD_QUARTER + sum - SUM_DEPARTURE]
                             : sum_in(results, sum)) /
               static_cast<double>(count);
    };
    const auto variance = [&](int squares, int first, int end) {
        double found = mean(squares);
        for (int index = first; index < end; ++index) {
            found -= std::pow(mean(SUM_DEPARTURE + index), 2);
        }
        return std::max(found, 0.0);
    };
    double tilt = mean(SUM_TILT_SQUARE);
    for (int row = 0; row < 3; ++row) {
        for (int column = 0; column < 3; ++column) {
            tilt -= mean(SUM_DEPARTURE + 1 + row) * criteria.righted[row][column] *
                    mean(SUM_DEPARTURE + 1 + column);
        }
    }
    const double level = std::min(variance(SUM_LEVEL_SPEED_SQUARE, 4, 6),
                                  shake_time * shake_time * mean(SUM_PUSH_SQUARE));
    const bool rolls = criteria.free != std::array<Triple, 3>{};
    summary.heave[quarter] = std::sqrt(variance(SUM_HEAVE_SQUARE, 0, 1));
    summary.tilt[quarter] = std::sqrt(std::max(tilt, 0.0));
    summary.shake[quarter] = std::sqrt(variance(SUM_RISE_SQUARE, 6, 7) + level);
    summary.spin[quarter] = rolls ? 0 : std::sqrt(variance(SUM_SPIN_SQUARE, 7, 10));
    if (quarter == 1) {
        summary.mean_heave = results[SUMMARY_ORIGIN] + mean(SUM_DEPARTURE);
        for (int axis = 0; axis < 3; ++axis) {
            summary.mean_up[axis] =
                results[SUMMARY_ORIGIN + 1 + axis] + mean(SUM_DEPARTURE + 1 + axis);
        }
    }
}

// Where a reference gave up its errors are NaN, and so are their peaks.
void add_errors(Summary& summary, const Results& results, std::size_t count) {
    const auto rms = [&](int sum) {
        return std::sqrt(sum_in(results, sum) / static_cast<double>(count));
    };
    summary.heave_error = rms(SUM_HEAVE_ERROR);
    const double unknown = summary.heave_error - summary.heave_error;
    summary.tilt_error = rms(SUM_TILT_ERROR) + unknown;
    summary.position_error = rms(SUM_POSITION_ERROR);
    summary.heading_error = rms(SUM_HEADING_ERROR) + unknown;
    summary.peak_heave_error = results[SUMMARY_PEAK_HEAVE_ERROR] + unknown;
    summary.peak_tilt_error = results[SUMMARY_PEAK_TILT_ERROR] + unknown;
}

// A drift goes only one way, so the smaller of the rise and the fall leaves it out.
std::array<double, 6> swings_in(const double* fields) {
    std::array<double, 6> swings{};
    for (std::size_t motion = 0; motion < swings.size(); ++motion) {
        swings[motion] = std::min(fields[SWING_RISE + motion], fields[SWING_FALL + motion]);
    }
    return swings;
}

void blank(Summary& summary) {
    summary.height = summary.depth = summary.top_speed = summary.top_spin = summary.mean_heave =
        summary.rebound = no_number;
    summary.heave = summary.tilt = summary.shake = summary.spin = {no_number, no_number};
    summary.mean_up.fill(no_number);
    summary.heave_error = summary.tilt_error = summary.peak_heave_error = summary.peak_tilt_error =
        summary.position_error = summary.heading_error = summary.jitter = summary.energy_error =
            summary.settling_time = infinity;
    summary.early_swings.fill(infinity);
    summary.late_swings.fill(infinity);
}

} // namespace

Timeline::Timeline(std::vector<double> times) : times_(std::move(times)), last_(times_.size() - 1) {
    const auto step_at = [this](double share) {
        const double time = times_.front() + share * (times_.back() - times_.front());
        return std::min<std::size_t>(std::ranges::lower_bound(times_, time) - times_.begin(),
                                     last_);
    };
    second_quarter_ = step_at(0.25);
    half_ = step_at(0.5);
    last_quarter_ = step_at(0.75);
    jerk_ = std::min(half_, std::max<std::size_t>(last_, 2) - 2); // A jerk takes three steps.
}

std::array<double, SUMMARY_SIZE> Timeline::start(const Criteria& criteria) const {
    std::array<double, SUMMARY_SIZE> fields{};
    fields[SUMMARY_SECOND_QUARTER_STEP] = static_cast<double>(second_quarter_);
    fields[SUMMARY_HALF_STEP] = static_cast<double>(half_);
    fields[SUMMARY_LAST_QUARTER_STEP] = static_cast<double>(last_quarter_);
    fields[SUMMARY_JERK_STEP] = static_cast<double>(jerk_);
    fields[SUMMARY_LAST_STEP] = static_cast<double>(last_);
    fields[SUMMARY_MAX_ENERGY] = criteria.max_energy;
    std::ranges::copy(criteria.top, &fields[SUMMARY_TOP]);
    std::ranges::copy(as_symmetric(criteria.righted), &fields[SUMMARY_RIGHTED]);
    std::ranges::copy(as_symmetric(criteria.free), &fields[SUMMARY_FREE]);
    return fields;
}

Summary Timeline::summary(const Results& results, const Criteria& criteria) const {
    Summary summary{};
    summary.blows_up = results[SUMMARY_IS_LOST] != 0;
    summary.turns_over = results[SUMMARY_OVER_COUNT] > 0;
    summary.ends_overturned = results[SUMMARY_IS_OVER] != 0 || results[SUMMARY_LATE_TURNS] > 1;
    summary.stays_overturned = results[SUMMARY_LATE_UPRIGHT] == 0 && !summary.blows_up;
    summary.capsized = results[SUMMARY_LOWEST_UP] < -1e-3; // A body on its side has not.
    summary.airborne_fraction =
        results[SUMMARY_DRY_COUNT] / std::max(results[SUMMARY_FLOWN_COUNT], 1.0);
    if (summary.blows_up) {
        blank(summary);
        return summary;
    }
    summary.height = results[SUMMARY_HIGHEST];
    summary.depth = -results[SUMMARY_LOWEST];
    summary.top_speed = std::sqrt(results[SUMMARY_SPEED_SQUARE]);
    summary.top_spin = std::sqrt(results[SUMMARY_SPIN_SQUARE]);
    summary.rebound = results[SUMMARY_BOUNCE] > 1 ? results[SUMMARY_REBOUND] : no_number;
    add_lasting(summary, results, criteria, 0, last_quarter_ - half_ + 1);
    add_lasting(summary, results, criteria, 1, last_ - last_quarter_ + 1);
    add_errors(summary, results, times_.size());

    const auto jerks = static_cast<double>(std::max<std::size_t>(last_ - jerk_, 2) - 1);
    summary.jitter = std::sqrt(sum_in(results, SUM_JERK) / jerks);
    summary.energy_error =
        results[SUMMARY_ENERGY] - results[SUMMARY_FIRST_ENERGY] - sum_in(results, SUM_WORK);
    const double settled =
        times_[std::min(static_cast<std::size_t>(results[SUMMARY_UNSETTLED]), last_)];
    const double latest = times_.back() - settled_tail * (times_.back() - times_.front());
    summary.settling_time = settled <= latest ? settled : infinity;

    summary.early_swings = swings_in(&results[SUMMARY_EARLY_SWINGS]);
    summary.late_swings = swings_in(&results[SUMMARY_SWINGS]);
    summary.rolling = {results[int{SUMMARY_EARLY_SWINGS} + SWING_ROLLING],
                       results[int{SUMMARY_SWINGS} + SWING_ROLLING]};
    return summary;
}

void check(const SummaryDef& definition, std::size_t run_count, std::size_t pose_count) {
    const auto is_scene = [&](Index scene) {
        return scene >= 0 && scene < std::ssize(definition.scenes);
    };
    const auto has_poses = [&](const Criteria& criteria) {
        const auto size = std::visit([](auto poses) { return poses.size(); }, criteria.reference);
        return (definition.parts & SUMMARIZES_ERRORS) == 0 || size >= pose_count * POSE_SIZE;
    };
    if (definition.scene_of_run.size() != run_count ||
        !std::ranges::all_of(definition.scene_of_run, is_scene) ||
        !std::ranges::all_of(definition.scenes, has_poses)) {
        throw std::invalid_argument("each run needs criteria, and a reference for its errors");
    }
}

} // namespace buoylab::realtime

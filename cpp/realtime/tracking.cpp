#include "realtime/tracking.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

namespace buoylab::realtime {
namespace {

using Quaternion = std::array<double, 4>; // w x y z

Triple cross(const Triple& a, const Triple& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Triple scaled(const Triple& vector, double factor) {
    return {factor * vector[0], factor * vector[1], factor * vector[2]};
}

Quaternion product(const Quaternion& a, const Quaternion& b) {
    return {a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3],
            a[0] * b[1] + a[1] * b[0] + a[2] * b[3] - a[3] * b[2],
            a[0] * b[2] - a[1] * b[3] + a[2] * b[0] + a[3] * b[1],
            a[0] * b[3] + a[1] * b[2] - a[2] * b[1] + a[3] * b[0]};
}

// v + 2 u × (u × v + w v), for the unit quaternion (w, u).
Triple rotated(const Quaternion& turn, const Triple& vector) {
    const Triple axis{turn[1], turn[2], turn[3]};
    Triple inner = cross(axis, vector);
    for (std::size_t index = 0; index < 3; ++index) {
        inner[index] += turn[0] * vector[index];
    }
    const Triple outer = cross(axis, inner);
    return {vector[0] + 2 * outer[0], vector[1] + 2 * outer[1], vector[2] + 2 * outer[2]};
}

// The orientation after a further turn, given as a rotation vector in world axes.
Quaternion turned(const Quaternion& orientation, const Triple& turn) {
    const double angle = std::sqrt(turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2]);
    if (angle == 0) {
        return orientation;
    }
    const Triple axis = scaled(turn, std::sin(angle / 2) / angle);
    return product({std::cos(angle / 2), axis[0], axis[1], axis[2]}, orientation);
}

// The shortest turn from one orientation to another, as a rotation vector in world axes.
Triple turn_between(const Quaternion& from, const Quaternion& to) {
    const Quaternion turn = product(to, {from[0], -from[1], -from[2], -from[3]});
    const double sine = std::sqrt(turn[1] * turn[1] + turn[2] * turn[2] + turn[3] * turn[3]);
    const double angle = 2 * std::atan2(sine, std::abs(turn[0]));
    return scaled({turn[1], turn[2], turn[3]},
                  sine == 0 ? 0 : std::copysign(angle, turn[0]) / sine);
}

// Writes one run's residual, and pulls its state toward the observation.
void observe(const Observation& seen, const Triple& center_of_mass, double* state,
             double* residual) {
    double* center = state + STATE_CENTER;
    double* velocity = state + STATE_VELOCITY;
    double* spin = state + STATE_ANGULAR_VELOCITY;
    Quaternion orientation{};
    std::copy_n(state + STATE_QUATERNION, 4, orientation.begin());

    const Quaternion shown = turned(orientation, scaled({spin[0], spin[1], spin[2]}, -seen.before));
    const Triple turn = turn_between(shown, seen.quaternion);
    const Triple seen_arm = rotated(seen.quaternion, center_of_mass);
    const Triple shown_arm = rotated(shown, center_of_mass);
    Triple shift{}; // of the center of mass
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double gap = seen.position[axis] - (center[axis] - seen.before * velocity[axis]);
        shift[axis] = gap + seen_arm[axis];
        residual[axis] = gap + shown_arm[axis];
        residual[3 + axis] = turn[axis];
    }

    // A run that has blown up starts again from the logged pose.
    const bool is_lost = !std::all_of(state, state + STATE_SIZE,
                                      [](double number) { return std::abs(number) < 1e12; });
    if (is_lost && seen.pose_gain > 0) {
        std::fill_n(state, STATE_SIZE, 0);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            center[axis] = seen.position[axis] + seen_arm[axis];
        }
        std::ranges::copy(seen.quaternion, state + STATE_QUATERNION);
        return;
    }
    // The velocity's change has had the time since the observation to act on the pose.
    const double gain = seen.pose_gain + seen.before * seen.velocity_gain;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        center[axis] += gain * shift[axis];
        velocity[axis] += seen.velocity_gain * shift[axis];
        spin[axis] += seen.velocity_gain * turn[axis];
    }
    std::ranges::copy(turned(orientation, scaled(turn, gain)), state + STATE_QUATERNION);
}

// Takes one batch through its observations.
class Tracker {
  public:
    explicit Tracker(const Tracked& tracked)
        : tracked_(tracked), schedule_(tracked.batch->definition().schedule()),
          states_(tracked.batch->run_count() * STATE_SIZE) {
        const auto& seen = tracked.observations;
        const auto is_scheduled = [&](const Observation& each) {
            return each.step >= 0 && each.step <= static_cast<double>(schedule_.recorded.size());
        };
        if (!std::ranges::all_of(seen, is_scheduled) ||
            !std::ranges::is_sorted(seen, {}, &Observation::step) ||
            tracked.residuals.size() != tracked.batch->run_count() * seen.size() * residual_size) {
            throw std::invalid_argument("the observations must be in order, within the schedule");
        }
    }

    void take(std::size_t index, const Checkpoint& checkpoint) {
        if (index >= tracked_.observations.size()) {
            return;
        }
        Batch& batch = *tracked_.batch;
        const Observation& seen = tracked_.observations[index];
        const std::size_t end = first_row(static_cast<std::size_t>(seen.step));
        while (row_ < end) {
            const Range rows{row_, std::min(end - row_, max_rows_at_once)};
            records_.resize(batch.layout().record_size * batch.run_count() * rows.count);
            batch.advance(rows, records_, checkpoint);
            row_ = rows.end();
        }
        batch.read(RUN_STATE, states_);
        for (std::size_t run = 0; run < batch.run_count(); ++run) {
            observe(
                seen, batch.definition().runs[run].body.center_of_mass, &states_[run * STATE_SIZE],
                &tracked_.residuals[(run * tracked_.observations.size() + index) * residual_size]);
        }
        batch.write(RUN_STATE, states_);
    }

  private:
    static constexpr std::size_t max_rows_at_once = 1024; // bounds the records of a long gap

    // A step's requests and its script come before its recorded row.
    [[nodiscard]] std::size_t first_row(std::size_t step) const {
        if (step == schedule_.recorded.size()) {
            return schedule_.steps.size();
        }
        auto row = static_cast<std::size_t>(schedule_.recorded[step]);
        while (row > 0 && schedule_.steps[row - 1][STEP_STAGE] >= static_cast<int>(STAGE_REQUEST)) {
            --row;
        }
        return row;
    }

    Tracked tracked_;
    const Schedule& schedule_;
    std::size_t row_ = 0;
    std::vector<double> states_, records_;
};

} // namespace

void track(std::span<const Tracked> all, const Checkpoint& checkpoint) {
    std::vector<Tracker> trackers(all.begin(), all.end());
    std::size_t count = 0;
    for (const Tracked& each : all) {
        count = std::max(count, each.observations.size());
    }
    for (std::size_t index = 0; index < count; ++index) {
        for (Tracker& tracker : trackers) {
            tracker.take(index, checkpoint);
        }
    }
}

} // namespace buoylab::realtime

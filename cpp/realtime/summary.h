#pragma once

// What a run is reduced to as it goes, by physics/step/summary.h.

#include <array>
#include <cstddef>
#include <span>
#include <variant>
#include <vector>

#include "model/geometry.h"
#include "model/interrupt.h"
#include "realtime/layout.h"
#include "realtime/schedule.h"

namespace buoylab::realtime {

// A reference's center of mass and quaternion, as [time][POSE_SIZE]. A batch's must be of one type.
using Poses = std::variant<std::span<const float>, std::span<const double>>;

// What the runs of one scene are measured by. The vectors and matrices are in body axes.
struct Criteria {
    double max_energy = 0;           // J; beyond it a run has blown up
    Triple top{};                    // The body has turned over when this points down.
    std::array<Triple, 3> righted{}; // projects the vertical onto the part that buoyancy rights
    std::array<Triple, 3> free{};    // projects a spin onto the axes about which nothing rights it
    Poses reference;                 // for SUMMARIZES_ERRORS
};

struct SummaryDef {
    int parts = 0; // SummaryPart flags
    std::vector<Criteria> scenes;
    std::vector<Index> scene_of_run;
};

// A run that blew up has NaN sizes, and infinite errors, jitter, settling time and swings. What a
// summary's parts leave out has no meaning.
struct Summary {
    bool blows_up;
    bool turns_over;
    bool ends_overturned;  // at the last moment, or more than once in the last half
    bool stays_overturned; // throughout the last quarter
    bool capsized;         // Its z axis has pointed down.
    double height, depth;  // m, the highest z of the center of mass, and minus its lowest
    double top_speed;      // m/s
    double top_spin;       // rad/s
    // These last: each is an RMS about the mean, in each of the last two quarters.
    std::array<double, 2> heave, tilt, shake, spin; // m, rad, m/s, rad/s
    double mean_heave;                              // m, in the last quarter
    Triple mean_up;                                 // likewise, the vertical in body axes
    double rebound; // m, the highest z after the first fall has stopped; NaN if it never does

    // These are the metrics of the same names.
    double heave_error, tilt_error, peak_heave_error, peak_tilt_error;
    double position_error, heading_error;
    double jitter, energy_error, settling_time, airborne_fraction;

    // The peak-to-peak size of what goes to and fro, in the second quarter and in the last: the
    // center's x, y and z (m), then the turns about the body's axes (rad).
    std::array<double, 6> early_swings, late_swings;
    std::array<double, 2> rolling; // rad/s, the fastest free spin in each of those
};

// The times of a run's steps, with the steps at which its parts start.
class Timeline {
  public:
    explicit Timeline(std::vector<double> times);

    // The SummaryField values with which a run starts.
    [[nodiscard]] std::array<double, SUMMARY_SIZE> start(const Criteria& criteria) const;
    [[nodiscard]] Summary summary(const std::array<double, SUMMARY_RESULT_SIZE>& results,
                                  const Criteria& criteria) const;

  private:
    std::vector<double> times_; // s
    std::size_t second_quarter_, half_, last_quarter_, jerk_, last_;
};

// The same summaries of runs that were recorded, such as a reference or a log.
//
// `records` is [RecordField][run][time], with the state's fields at least. Each run's reference has
// a pose for each time.
std::vector<Summary> summaries_of_records(std::span<const double> times,
                                          std::span<const double> records,
                                          const SummaryDef& definition,
                                          const Checkpoint& checkpoint);

// Throws std::invalid_argument unless there are criteria for this many runs, and each reference
// that is needed has this many poses.
void check(const SummaryDef& definition, std::size_t run_count, std::size_t pose_count);

} // namespace buoylab::realtime

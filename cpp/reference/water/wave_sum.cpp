// The label that lands on a point minimizes a potential, whose gradient is the miss. It is found by
// Newton's method with backtracking; where the surface folds, by steepest descent. Several points
// search side by side, so that their sines vectorize.
//
// Where nothing folds, only one label lands on a point. So a point that moves can follow its label
// from call to call, most often by one step, and needs the full search only if that fails.

#include "reference/water/wave_sum.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>

#include "reference/clones.h"
#include "reference/water/landing.h"
#include "reference/water/taylor.h"

namespace buoylab::reference {
namespace {

constexpr int max_inversion_steps = 200;
constexpr int max_following_steps = 6;
// Steps are measured in radians of the shortest wave.
constexpr double last_step = 3e-8;        // the height's error after it is its square
constexpr double last_curved_step = 2e-5; // with terms of second order, the error is its cube
constexpr double trusted_step = 1e-4;     // below this, rounding would hide the potential's fall

constexpr std::size_t lanes = WaveSum::lanes;
using Lanes = WaveSum::Lanes;
using Terms = std::span<const WaveSum::Term>;

// Each label is its point plus a shift (m).
struct Labels {
    Lanes x{}, y{}, shift_x{}, shift_y{};
};

// The water at those labels.
struct Trials {
    Lanes rise;             // m
    Lanes slope_x, slope_y; // of the rise, by label
    Lanes potential;        // m²
    Lanes miss_x, miss_y;   // m, where that water is, less the point
    Lanes xx, xy, yy;       // the miss's Jacobian
};

double angle_of(const WaveSum::Term& term, const Labels& at, std::size_t lane, double time) {
    return term.k_x * (at.x[lane] + at.shift_x[lane]) + term.k_y * (at.y[lane] + at.shift_y[lane]) +
           (term.phase - term.frequency * time);
}

// `sine_of` takes an angle, and then its term's index and its lane.
template <class Sine> Trials try_labels(Terms terms, const Labels& at, double time, Sine sine_of) {
    Trials sums;
    NOT_UNROLLED
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        const double shift_x = at.shift_x[lane];
        const double shift_y = at.shift_y[lane];
        sums.potential[lane] = (shift_x * shift_x + shift_y * shift_y) / 2;
        sums.miss_x[lane] = shift_x;
        sums.miss_y[lane] = shift_y;
        sums.xx[lane] = sums.yy[lane] = 1;
        sums.rise[lane] = sums.slope_x[lane] = sums.slope_y[lane] = sums.xy[lane] = 0;
    }
    for (std::size_t index = 0; index < terms.size(); ++index) {
        const WaveSum::Term term = terms[index];
        NOT_UNROLLED
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const auto [sine, cosine] = sine_of(angle_of(term, at, lane, time), index, lane);
            sums.rise[lane] += term.amplitude * cosine;
            sums.slope_x[lane] -= term.amplitude * term.k_x * sine;
            sums.slope_y[lane] -= term.amplitude * term.k_y * sine;
            sums.potential[lane] += term.potential * cosine;
            sums.miss_x[lane] -= term.sway_x * sine;
            sums.miss_y[lane] -= term.sway_y * sine;
            sums.xx[lane] -= term.sway_x * term.k_x * cosine;
            sums.xy[lane] -= term.sway_x * term.k_y * cosine;
            sums.yy[lane] -= term.sway_y * term.k_y * cosine;
        }
    }
    return sums;
}

ALSO_FOR_WIDE_VECTORS Trials try_near(Terms terms, const Labels& at, double time) {
    return try_labels(terms, at, time,
                      [](double angle, auto...) { return taylor_sine_and_cosine(angle); });
}

Trials try_far(Terms terms, const Labels& at, double time) {
    return try_labels(terms, at, time, [](double angle, auto...) {
        return SineAndCosine{std::sin(angle), std::cos(angle)};
    });
}

// Moves each label by a step of Newton's method, and then corrects it and its rise for the terms of
// second order in that step. Gives the squares of the steps.
Lanes step_labels(Terms terms, std::span<WaveSum::Sines> sines, WaveSum::Trail& trail,
                  Lanes& rises) {
    const Labels labels{trail.x, trail.y, trail.shift_x, trail.shift_y};
    const double time = trail.time;
    // The angles stand in the sines' place at first. Short loops let the processor overlap waves.
    for (std::size_t index = 0; index < terms.size(); ++index) {
        const WaveSum::Term term = terms[index];
        NOT_UNROLLED
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            sines[index].sine[lane] = angle_of(term, labels, lane, time);
        }
    }
    for (auto& [sine, cosine] : sines) {
        NOT_UNROLLED
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const SineAndCosine found = taylor_sine_and_cosine(sine[lane]);
            sine[lane] = found.sine;
            cosine[lane] = found.cosine;
        }
    }
    const Trials at = try_labels(terms, labels, time, [sines](double, auto index, auto lane) {
        return SineAndCosine{sines[index].sine[lane], sines[index].cosine[lane]};
    });
    Lanes xx, xy, yy, step_x, step_y, squares;
    NOT_UNROLLED
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        const double scale = 1 / (at.xx[lane] * at.yy[lane] - at.xy[lane] * at.xy[lane]);
        xx[lane] = scale * at.yy[lane];
        xy[lane] = -scale * at.xy[lane];
        yy[lane] = scale * at.xx[lane];
        step_x[lane] = -(xx[lane] * at.miss_x[lane] + xy[lane] * at.miss_y[lane]);
        step_y[lane] = -(xy[lane] * at.miss_x[lane] + yy[lane] * at.miss_y[lane]);
        squares[lane] = step_x[lane] * step_x[lane] + step_y[lane] * step_y[lane];
    }
    // Where an angle grows by d, the terms of second order are −d² / 2 times its sine and cosine.
    Lanes rise = at.rise, miss_x{}, miss_y{}, drift_x{}, drift_y{};
    for (std::size_t index = 0; index < terms.size(); ++index) {
        const WaveSum::Term term = terms[index];
        const auto& [sine, cosine] = sines[index];
        NOT_UNROLLED
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const double d = term.k_x * step_x[lane] + term.k_y * step_y[lane];
            const double loss = d * d / 2;
            rise[lane] -= term.amplitude * cosine[lane] * loss;
            miss_x[lane] += term.sway_x * sine[lane] * loss;
            miss_y[lane] += term.sway_y * sine[lane] * loss;
            drift_x[lane] += term.sway_x * term.frequency * cosine[lane];
            drift_y[lane] += term.sway_y * term.frequency * cosine[lane];
        }
    }
    NOT_UNROLLED
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        const double x = step_x[lane] - (xx[lane] * miss_x[lane] + xy[lane] * miss_y[lane]);
        const double y = step_y[lane] - (xy[lane] * miss_x[lane] + yy[lane] * miss_y[lane]);
        trail.shift_x[lane] += x;
        trail.shift_y[lane] += y;
        trail.xx[lane] = xx[lane] - 1;
        trail.xy[lane] = xy[lane];
        trail.yy[lane] = yy[lane] - 1;
        trail.drift_x[lane] = drift_x[lane];
        trail.drift_y[lane] = drift_y[lane];
        rises[lane] = rise[lane] + at.slope_x[lane] * x + at.slope_y[lane] * y;
    }
    return squares;
}

// Moves a trail to these points and adds their rises, unless a label does not settle: to a step
// under `tolerance` (m), on an upright surface, and within `near` of the origin (m).
ALSO_FOR_WIDE_VECTORS bool follow(Terms terms, std::span<const double> x, std::span<const double> y,
                                  double time, double tolerance, double near,
                                  std::span<WaveSum::Sines> sines, WaveSum::Trail& trail,
                                  std::span<double> heights) {
    Lanes to_x, to_y;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        to_x[lane] = x[std::min(lane, x.size() - 1)];
        to_y[lane] = y[std::min(lane, x.size() - 1)];
    }
    // The first guess is linear in the point's motion through the water.
    const double elapsed = time - std::exchange(trail.time, time);
    NOT_UNROLLED
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        const double drift_x = trail.drift_x[lane] * elapsed;
        const double drift_y = trail.drift_y[lane] * elapsed;
        const double slip_x = to_x[lane] - trail.x[lane] - drift_x;
        const double slip_y = to_y[lane] - trail.y[lane] - drift_y;
        trail.x[lane] = to_x[lane];
        trail.y[lane] = to_y[lane];
        trail.shift_x[lane] += trail.xx[lane] * slip_x + trail.xy[lane] * slip_y - drift_x;
        trail.shift_y[lane] += trail.xy[lane] * slip_x + trail.yy[lane] * slip_y - drift_y;
    }
    for (int attempt = 0; attempt < max_following_steps; ++attempt) {
        Lanes rises;
        const Lanes squares = step_labels(terms, sines, trail, rises);
        std::int64_t settled = 0;
        NOT_UNROLLED
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const double range = std::abs(trail.x[lane] + trail.shift_x[lane]) +
                                 std::abs(trail.y[lane] + trail.shift_y[lane]);
            const bool is_upright =
                (trail.xx[lane] + 1) * (trail.yy[lane] + 1) > trail.xy[lane] * trail.xy[lane];
            settled += (squares[lane] <= tolerance * tolerance) & is_upright & (range < near);
        }
        if (settled == lanes) {
            for (std::size_t lane = 0; lane < x.size(); ++lane) {
                heights[lane] += rises[lane];
            }
            return true;
        }
    }
    trail = {};
    return false;
}

// `near` is how far from the origin the series for the sine holds (m).
std::vector<Deformation> deformations(Terms terms, std::span<const Vector2d> labels, double time,
                                      double near) {
    std::vector<Deformation> found(labels.size());
    for (std::size_t first = 0; first < labels.size(); first += lanes) {
        const std::size_t count = std::min(lanes, labels.size() - first);
        Labels some;
        bool is_near = true;
        for (std::size_t lane = 0; lane < count; ++lane) {
            some.x[lane] = labels[first + lane].x();
            some.y[lane] = labels[first + lane].y();
            is_near &= labels[first + lane].lpNorm<1>() < near;
        }
        const Trials at = (is_near ? try_near : try_far)(terms, some, time);
        for (std::size_t lane = 0; lane < count; ++lane) {
            found[first + lane] << at.miss_x[lane], at.xx[lane] - 1, at.xy[lane], at.miss_y[lane],
                at.xy[lane], at.yy[lane] - 1, at.rise[lane], at.slope_x[lane], at.slope_y[lane];
        }
    }
    return found;
}

// One point's search: the last shift that it accepted, and the step that it tries from there.
class Search {
  public:
    [[nodiscard]] double next_x() const { return shift_x_ + step_x_; }
    [[nodiscard]] double next_y() const { return shift_y_ + step_y_; }
    [[nodiscard]] bool is_done() const { return is_done_; }
    [[nodiscard]] double rise() const { return rise_; }

    void take(const Trials& trials, std::size_t lane, double shortest_scale) {
        if (trials.potential[lane] > potential_ + 0.1 * (miss_x_ * step_x_ + miss_y_ * step_y_) &&
            steps_beyond(trusted_step * shortest_scale)) {
            step_x_ /= 2;
            step_y_ /= 2;
            return;
        }
        shift_x_ += step_x_;
        shift_y_ += step_y_;
        potential_ = trials.potential[lane];
        miss_x_ = trials.miss_x[lane];
        miss_y_ = trials.miss_y[lane];
        rise_ = trials.rise[lane];

        const double xx = trials.xx[lane];
        const double xy = trials.xy[lane];
        const double yy = trials.yy[lane];
        const double determinant = xx * yy - xy * xy;
        const bool is_convex = xx > 0 && determinant > 1e-12;
        step_x_ = is_convex ? (xy * miss_y_ - yy * miss_x_) / determinant : -miss_x_;
        step_y_ = is_convex ? (xy * miss_x_ - xx * miss_y_) / determinant : -miss_y_;
        is_done_ = ++steps_ > max_inversion_steps;
        if (!steps_beyond(last_step * shortest_scale)) {
            rise_ += trials.slope_x[lane] * step_x_ + trials.slope_y[lane] * step_y_;
            is_done_ = true;
        }
    }

  private:
    [[nodiscard]] bool steps_beyond(double length) const {
        return step_x_ * step_x_ + step_y_ * step_y_ > length * length;
    }

    double shift_x_ = 0, shift_y_ = 0;
    double step_x_ = 0, step_y_ = 0;
    double miss_x_ = 0, miss_y_ = 0;
    double potential_ = std::numeric_limits<double>::infinity();
    double rise_ = 0;
    int steps_ = 0;
    bool is_done_ = false;
};

} // namespace

WaveSum::WaveSum(std::span<const Wave> waves, double fold_reach) : fold_reach_(fold_reach) {
    double steepness_squared = 0;
    for (const Wave& wave : waves) {
        if (wave.amplitude == 0) {
            continue;
        }
        const double k = 2 * std::numbers::pi / wave.wavelength;
        const double sway = wave.chop * wave.amplitude;
        const double x = std::cos(wave.direction);
        const double y = std::sin(wave.direction);
        terms_.push_back({k * x, k * y, wave.frequency, wave.phase, wave.amplitude, sway * x,
                          sway * y, sway / k});
        highest_rise_ += std::abs(wave.amplitude);
        shortest_scale_ = std::min(shortest_scale_, 1 / k);
        highest_frequency_ = std::max(highest_frequency_, std::abs(wave.frequency));
        largest_phase_ = std::max(largest_phase_, std::abs(wave.phase));
        steepness_squared += sway * k * sway * k;
    }
    // A sea that is too tangled to search has no reach either. Every sea this steep folds.
    has_one_sheet_ = fold_reach == 0 && steepness_squared < 2;
    sines_.resize(terms_.size());
}

void WaveSum::add_rises(std::span<const double> x, std::span<const double> y, double time,
                        std::span<double> heights) const {
    for (std::size_t first = 0; first < x.size(); first += lanes) {
        const std::size_t count = std::min(lanes, x.size() - first);
        add_some(x.subspan(first, count), y.subspan(first, count), time,
                 heights.subspan(first, count));
    }
}

void WaveSum::follow_rises(std::span<const double> x, std::span<const double> y, double time,
                           std::span<double> heights) const {
    trails_.resize((x.size() + lanes - 1) / lanes);
    for (std::size_t first = 0; first < x.size(); first += lanes) {
        const std::size_t count = std::min(lanes, x.size() - first);
        const auto some = [&](auto all) { return all.subspan(first, count); };
        if (!has_one_sheet_ ||
            !follow(terms_, some(x), some(y), time, last_curved_step * shortest_scale_,
                    series_range(time), sines_, trails_[first / lanes], some(heights))) {
            add_some(some(x), some(y), time, some(heights));
        }
    }
}

double WaveSum::series_range(double time) const {
    return shortest_scale_ *
           (largest_taylor_angle - largest_phase_ - highest_frequency_ * std::abs(time));
}

void WaveSum::add_some(std::span<const double> x, std::span<const double> y, double time,
                       std::span<double> heights) const {
    const double near = series_range(time);
    Labels labels;
    std::ranges::copy(x, labels.x.begin());
    std::ranges::copy(y, labels.y.begin());
    std::array<Search, lanes> searches;
    for (std::size_t left = x.size(); left > 0;) {
        bool is_near = true;
        for (std::size_t lane = 0; lane < x.size(); ++lane) {
            labels.shift_x[lane] = searches[lane].next_x();
            labels.shift_y[lane] = searches[lane].next_y();
            is_near &= std::abs(x[lane] + labels.shift_x[lane]) +
                           std::abs(y[lane] + labels.shift_y[lane]) <
                       near;
        }
        const Trials trials = (is_near ? try_near : try_far)(terms_, labels, time);
        for (std::size_t lane = 0; lane < x.size(); ++lane) {
            if (searches[lane].is_done()) {
                continue;
            }
            searches[lane].take(trials, lane, shortest_scale_);
            if (searches[lane].is_done()) {
                --left;
            }
        }
    }
    for (std::size_t lane = 0; lane < x.size(); ++lane) {
        const Search& search = searches[lane];
        Vector3d landed(x[lane] + search.next_x(), y[lane] + search.next_y(), search.rise());
        if (fold_reach_ > 0) {
            landed = top_sheet(
                [&](std::span<const Vector2d> at) { return deformations(terms_, at, time, near); },
                {x[lane], y[lane]}, landed, fold_reach_, last_step * shortest_scale_);
        }
        heights[lane] += landed.z();
    }
}

} // namespace buoylab::reference

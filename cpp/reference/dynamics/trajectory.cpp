#include "reference/dynamics/trajectory.h"

#include <boost/numeric/odeint/stepper/generation.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <utility>

#include "reference/dynamics/dynamics.h"

namespace buoylab::reference {
namespace {

namespace odeint = boost::numeric::odeint;
using Variables = Dynamics::Variables;

constexpr double first_step = 1e-4;             // s
constexpr double max_steps_per_second = 20'000; // ten times a stiff, light body's needs
constexpr double spare_steps = 50'000;          // for a violent start

constexpr int stretch_steps = 1000;
constexpr double shortest_stretch = 2e-3; // s

// Tells when a motion is too stiff to be followed to its end. Where each step calls back to a
// user's law, the spare steps would take minutes, so one stretch that hardly advances is enough.
class StepBudget {
  public:
    StepBudget(double start, bool calls_back)
        : calls_back_(calls_back), start_(start), stretch_start_(start) {}

    // Counts a step that has reached this time.
    bool allows_more(double time) {
        if (++steps_ % stretch_steps == 0 && calls_back_ &&
            time - std::exchange(stretch_start_, time) < shortest_stretch) {
            return false;
        }
        return static_cast<double>(steps_) <= spare_steps + max_steps_per_second * (time - start_);
    }

  private:
    bool calls_back_;
    double start_, stretch_start_; // s
    std::int64_t steps_ = 0;
};

// In free fall or at rest the error estimate is zero, and a long step could pass over a crest.
double longest_step(const Water& water) {
    double step = 0.05; // s
    for (const Wave& wave : water.waves) {
        const double period = 2 * std::numbers::pi / std::abs(wave.frequency);
        step = std::min(step, period / 8);
    }
    return step;
}

// The motion during one step. Odeint's dense output is a quintic in time, whose weights it works
// out anew for each sample. Six samples fix that quintic, and Newton's forward formula then gives
// the others cheaply: y(u) = Σ u (u − 1) … (u − k + 1) Δᵏy / k!, where u counts fifths of the step.
class StepPolynomial {
  public:
    // It is constant until it is fitted.
    explicit StepPolynomial(Variables start)
        : node_(std::move(start)), terms_(Terms::Zero(std::ssize(node_), degree + 1)) {
        terms_.col(0) = Eigen::VectorXd::Map(node_.data(), terms_.rows());
    }

    template <class Stepper> void fit(const Stepper& stepper) {
        start_ = stepper.previous_time();
        const double length = stepper.current_time() - start_;
        nodes_per_second_ = degree / length;
        for (int node = 0; node <= degree; ++node) {
            stepper.calc_state(start_ + length * node / degree, node_);
            terms_.col(node) = Eigen::VectorXd::Map(node_.data(), terms_.rows());
        }
        for (int order = 1; order <= degree; ++order) {
            for (int node = degree; node >= order; --node) {
                terms_.col(node) = (terms_.col(node) - terms_.col(node - 1)) * (1.0 / order);
            }
        }
    }

    // Gives as many of the leading variables as `values` holds.
    template <class Values> void evaluate(double time, Values& values) const {
        const double u = (time - start_) * nodes_per_second_;
        for (Eigen::Index row = 0; row < std::ssize(values); ++row) {
            double sum = terms_(row, degree);
            for (int order = degree - 1; order >= 0; --order) {
                sum = terms_(row, order) + (u - order) * sum;
            }
            values[row] = sum;
        }
    }

  private:
    static constexpr int degree = 5;
    using Terms = Eigen::Matrix<double, Eigen::Dynamic, degree + 1>;

    Variables node_;
    Terms terms_;      // column k is Δᵏy / k!
    double start_ = 0; // s
    double nodes_per_second_ = 0;
};

// Calls record(index, polynomial) for each time that it reaches, and returns how many those are.
template <class Record>
std::size_t solve(const Dynamics& dynamics, const Water& water, const Buoyancy& buoyancy,
                  double start, double tolerance, std::span<const double> times,
                  const Checkpoint& checkpoint, Record record) {
    // A checkpoint reads the clock, which is a twentieth of an evaluation of pontoons on waves.
    const bool is_cheap = std::holds_alternative<Pontoons>(buoyancy.law) && !water.waves.empty();
    const std::int64_t calls_per_checkpoint = is_cheap ? 16 : 1;
    std::int64_t calls_left = 1;
    const auto rates = [&](const Variables& variables, Variables& result, double time) {
        if (--calls_left == 0) {
            calls_left = calls_per_checkpoint;
            checkpoint();
        }
        dynamics.rates(variables, result, time);
    };
    auto stepper = odeint::make_dense_output(tolerance, tolerance, longest_step(water),
                                             odeint::runge_kutta_dopri5<Variables>());
    stepper.initialize(dynamics.initial(), start, first_step);
    StepPolynomial polynomial(dynamics.initial());
    StepBudget budget(start, std::holds_alternative<Custom>(buoyancy.law));
    for (std::size_t index = 0; index < times.size(); ++index) {
        while (stepper.current_time() < times[index]) {
            try {
                stepper.do_step(rates);
            } catch (const odeint::odeint_error&) {
                return index;
            }
            const Variables& reached = stepper.current_state();
            if (!budget.allows_more(stepper.current_time()) ||
                !std::all_of(reached.begin(), reached.end(),
                             [](double x) { return std::isfinite(x); })) {
                return index;
            }
            if (stepper.current_time() >= times[index]) {
                polynomial.fit(stepper);
            }
        }
        record(index, polynomial);
    }
    return times.size();
}

} // namespace

void integrate(const Water& water, const Buoyancy& buoyancy, const Body& body, const State& start,
               double tolerance, const Sampling& sampling, const Checkpoint& checkpoint) {
    const Dynamics dynamics(water, buoyancy, body, start, sampling.with_ledger);
    const std::size_t count = sampling.times.size();
    Variables variables = dynamics.initial();
    const auto record = [&](std::size_t index, const StepPolynomial& polynomial) {
        const double time = sampling.times[index];
        polynomial.evaluate(time, variables);
        std::size_t place = index;
        const auto append = [&](const auto& fields) {
            for (const double field : fields) {
                sampling.records[place] = field;
                place += count;
            }
        };
        append(dynamics.state(variables));
        if (sampling.with_ledger) {
            checkpoint();
            append(dynamics.ledger(variables, time));
        }
    };
    const std::size_t reached =
        solve(dynamics, water, buoyancy, start.time, tolerance, sampling.times, checkpoint, record);
    for (std::size_t first = 0; first < sampling.records.size(); first += count) {
        std::ranges::fill(sampling.records.subspan(first + reached, count - reached),
                          std::numeric_limits<double>::quiet_NaN());
    }
}

template <class Real>
void integrate_poses(const Water& water, const Buoyancy& buoyancy, const Body& body,
                     const State& start, double tolerance, std::span<const double> times,
                     std::span<Real> poses, const Checkpoint& checkpoint) {
    const Dynamics dynamics(water, buoyancy, body, start, false);
    const auto record = [&](std::size_t index, const StepPolynomial& polynomial) {
        std::array<double, pose_fields> variables;
        polynomial.evaluate(times[index], variables);
        std::ranges::transform(dynamics.pose(variables), &poses[index * pose_fields],
                               [](double field) { return static_cast<Real>(field); });
    };
    const std::size_t reached =
        solve(dynamics, water, buoyancy, start.time, tolerance, times, checkpoint, record);
    std::ranges::fill(poses.subspan(reached * pose_fields), std::numeric_limits<Real>::quiet_NaN());
}

template void integrate_poses(const Water&, const Buoyancy&, const Body&, const State&, double,
                              std::span<const double>, std::span<float>, const Checkpoint&);
template void integrate_poses(const Water&, const Buoyancy&, const Body&, const State&, double,
                              std::span<const double>, std::span<double>, const Checkpoint&);

} // namespace buoylab::reference

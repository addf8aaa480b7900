#pragma once

#include <array>
#include <limits>
#include <span>
#include <vector>

#include "model/water.h"

namespace buoylab::reference {

// The surface of a sum of Gerstner waves, to rounding.
class WaveSum {
  public:
    // One wave, whose angle at the label a is k · a − frequency t + phase.
    struct Term {
        double k_x = 0, k_y = 0;       // rad/m
        double frequency = 0;          // rad/s
        double phase = 0;              // rad
        double amplitude = 0;          // m
        double sway_x = 0, sway_y = 0; // m, c A d
        double potential = 0;          // m², c A / k
    };

    // Points are searched for side by side, one in each lane.
    static constexpr std::size_t lanes = 8;
    using Lanes = std::array<double, lanes>;

    // Where the last search for some moving points ended.
    struct Trail {
        double time = 0;            // s
        Lanes x{}, y{};             // m, the points
        Lanes shift_x{}, shift_y{}; // m, their labels less the points
        Lanes drift_x{}, drift_y{}; // m/s, the velocity of the water at those labels
        Lanes xx{}, xy{}, yy{};     // the derivative of the shift by the point
    };

    // The sine and cosine of one wave's angle.
    struct Sines {
        Lanes sine, cosine;
    };

    WaveSum(std::span<const Wave> waves, double fold_reach);

    [[nodiscard]] bool empty() const { return terms_.empty(); }
    [[nodiscard]] double highest_rise() const { return highest_rise_; }     // m
    [[nodiscard]] double shortest_scale() const { return shortest_scale_; } // m, the least 1/k

    // Adds the surface's rise over each point to its height.
    void add_rises(std::span<const double> x, std::span<const double> y, double time,
                   std::span<double> heights) const;

    // The same to rounding, and faster for points that have moved little since the last call. The
    // last bits depend on the earlier calls, and one thread may use it at once.
    void follow_rises(std::span<const double> x, std::span<const double> y, double time,
                      std::span<double> heights) const;

  private:
    // How far from the origin the series for the sine holds (m).
    [[nodiscard]] double series_range(double time) const;

    void add_some(std::span<const double> x, std::span<const double> y, double time,
                  std::span<double> heights) const;

    std::vector<Term> terms_;
    double fold_reach_; // m, as in Water
    double highest_rise_ = 0;
    double shortest_scale_ = std::numeric_limits<double>::infinity();
    double highest_frequency_ = 0; // rad/s
    double largest_phase_ = 0;     // rad
    bool has_one_sheet_ = true;
    mutable std::vector<Trail> trails_;
    mutable std::vector<Sines> sines_; // room for one of each term
};

} // namespace buoylab::reference

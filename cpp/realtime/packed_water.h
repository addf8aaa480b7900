#pragma once

// Turns a water into the buffers of physics/layout.h, for the CPU and for OpenCL.

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "model/water.h"
#include "realtime/layout.h"

namespace buoylab::realtime {

constexpr std::size_t round_up(std::size_t count, std::size_t multiple) {
    return (count + multiple - 1) / multiple * multiple;
}

// Whether it is a plain sum of waves, whose timing is their phases.
inline bool has_only_phases(const Water& water) {
    return water.layers.empty() && water.flows.empty() && !water.shader && !water.sampler;
}

// A number as its leading 12 bits, and the rest.
std::pair<double, double> split_coarse(double value);

template <class Scalar> struct PackedOcean {
    int size = 0;
    int texels = 0; // where its two frames start
    std::vector<Scalar> spectrum;

    [[nodiscard]] int frame_start(int frame) const { return texels + frame * 3 * size * size; }
    [[nodiscard]] std::size_t scratch_size() const { return std::size_t{6} * size * size; }
};

// Which time the oceans' frames hold. Frame 0 is the surface, and frame 1 is that plus a second's
// velocity.
class ShownTime {
  public:
    // The frames that must be transformed to show this time.
    std::vector<int> frames_needed(double time, bool with_rates) {
        std::vector<int> needed;
        for (int frame = 0; frame < (with_rates ? 2 : 1); ++frame) {
            if (std::exchange(times_[frame], time) != time) {
                needed.push_back(frame);
            }
        }
        transformed += needed.size();
        return needed;
    }

    std::size_t transformed = 0;

  private:
    std::array<std::optional<double>, 2> times_;
};

template <class Scalar> class PackedWater {
  public:
    // `lanes` is the width at which oceans will be transformed, and shaders evaluated.
    PackedWater(std::shared_ptr<const Water> water, std::size_t lanes);

    // Throws the user's error, if a shader has written a fault to this report.
    void throw_if_reported(const Scalar* report) const {
        if (report[REPORT_FAULT] != 0) {
            model->shader->fail(static_cast<int>(report[REPORT_FAULT]), report[REPORT_X],
                                report[REPORT_Y], report[REPORT_TIME]);
        }
    }

    // Writes timing_size numbers, `stride` apart. Times are reduced in float64, so that float32
    // keeps its digits for hours. With `with_rates`, oceans are read from both their frames.
    void pack_timing(double time, Scalar* timing, std::size_t stride = 1,
                     bool with_rates = false) const;

    [[nodiscard]] bool has_table() const { return !model->layers.empty() || !model->flows.empty(); }

    std::shared_ptr<const Water> model;
    std::vector<Scalar> numbers;
    std::vector<int> table;
    std::vector<Scalar> texels; // with room for the oceans' frames
    std::vector<PackedOcean<Scalar>> oceans;
    std::size_t timing_size = 0;
    std::size_t cost = 0; // roughly the arithmetic of one displacement

  private:
    int* add_entry(std::size_t own_timing);
    void add_waves(const std::vector<Wave>& waves);
    void add_grid(int* entry, const Grid& grid, std::size_t planes);
    void add_layer(const std::vector<Wave>& waves);
    void add_layer(const std::shared_ptr<const Frames>& frames);
    void add_layer(const std::shared_ptr<const Modes>& modes);
    void add_shader(const ShaderSurface& shader);

    std::size_t lanes_;
};

} // namespace buoylab::realtime

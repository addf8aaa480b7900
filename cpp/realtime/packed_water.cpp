#include "realtime/packed_water.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <numbers>
#include <stdexcept>

namespace buoylab::realtime {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

double fraction_of(double value) { return value - std::floor(value); }

std::size_t bit_reversed(std::size_t index, std::size_t size) {
    std::size_t reversed = 0;
    for (std::size_t bit = 1; bit < size; bit *= 2) {
        reversed = 2 * reversed + static_cast<std::size_t>((index & bit) != 0);
    }
    return reversed;
}

// A real surface has the spectrum (c(k) e^(−iωt) + c*(−k) e^(iωt)) / 2 = even cos ωt − i odd sin
// ωt.
std::array<double, MODE_SIZE> mode_fields(const Modes& modes, std::size_t row, std::size_t column) {
    const std::size_t size = modes.resolution;
    const auto own = modes.amplitudes[row * size + column];
    const auto opposite =
        std::conj(modes.amplitudes[(size - row) % size * size + (size - column) % size]);
    const auto cycles = [size](std::size_t index) {
        return static_cast<double>(index) - static_cast<double>(index < size / 2 ? 0 : size);
    };
    const double sway = modes.chop / std::max(std::hypot(cycles(column), cycles(row)), 1.0);
    const auto [coarse, fine] = split_coarse(modes.frequencies[row * size + column] / two_pi);
    const auto even = (own + opposite) / 2.0;
    const auto odd = (own - opposite) / 2.0;
    return {even.real(), even.imag(),           odd.real(),        odd.imag(), coarse,
            fine,        sway * cycles(column), sway * cycles(row)};
}

} // namespace

std::pair<double, double> split_coarse(double value) {
    int exponent = 0;
    const double coarse = std::trunc(std::ldexp(std::frexp(value, &exponent), 12));
    return {std::ldexp(coarse, exponent - 12), value - std::ldexp(coarse, exponent - 12)};
}

template <class Scalar>
PackedWater<Scalar>::PackedWater(std::shared_ptr<const Water> water, std::size_t lanes)
    : model(std::move(water)), numbers(WATER_WAVES), table(TABLE_ENTRIES), lanes_(lanes) {
    numbers[WATER_LEVEL] = static_cast<Scalar>(model->level);
    numbers[WATER_DENSITY] = static_cast<Scalar>(model->density);
    numbers[WATER_GRAVITY] = static_cast<Scalar>(model->gravity);
    numbers[WATER_FOLD_REACH] = static_cast<Scalar>(model->fold_reach);
    table[TABLE_FLOW_COUNT] = static_cast<int>(model->flows.size());
    table[TABLE_LAYER_COUNT] = static_cast<int>(model->layers.size());
    add_waves(model->waves);
    timing_size = model->waves.size();
    for (const auto& flow : model->flows) {
        add_grid(add_entry(std::size_t{2} * PHASE_SIZE), flow->grid, 2);
    }
    for (const Layer& layer : model->layers) {
        std::visit([this](const auto& source) { this->add_layer(source); }, layer.source);
        table[table.size() - ENTRY_SIZE + ENTRY_FLOW] = layer.flow;
    }
    cost *= model->flows.empty() ? 1 : 2;
    if (model->shader) {
        add_shader(*model->shader);
    }
}

template <class Scalar> void PackedWater<Scalar>::add_shader(const ShaderSurface& shader) {
    numbers[WATER_SWAY] = shader.sways ? 1 : 0; // Only its order of size matters.
    numbers.resize(SHADER_CONSTANTS);
    for (const auto [value, is_whole] : shader.program.constants) {
        auto held = static_cast<Scalar>(value);
        if constexpr (sizeof(Scalar) == sizeof(std::uint32_t)) {
            held = is_whole != 0 ? std::bit_cast<Scalar>(static_cast<std::uint32_t>(value)) : held;
        }
        numbers.insert(numbers.end(), lanes_, held);
    }
    texels.resize(REPORT_SIZE);
    texels.insert(texels.end(), shader.program.table.begin(), shader.program.table.end());
    timing_size = 1;

    // Nobody knows how often a loop runs, so the longest is taken to use all the passes.
    constexpr std::size_t instruction_cost = 20;
    const std::vector<Instruction>& instructions = shader.program.instructions;
    std::size_t longest_loop = 0;
    for (std::size_t place = 0; place < instructions.size(); ++place) {
        if (instructions[place].operation == Operation::repeat) {
            longest_loop = std::max(longest_loop, place - instructions[place].b);
        }
    }
    cost = 100 + instruction_cost * (instructions.size() + longest_loop * max_shader_passes);
}

template <class Scalar> int* PackedWater<Scalar>::add_entry(std::size_t own_timing) {
    table.resize(table.size() + ENTRY_SIZE);
    int* entry = &table[table.size() - ENTRY_SIZE];
    entry[ENTRY_NUMBERS] = static_cast<int>(numbers.size());
    entry[ENTRY_TIMING] = static_cast<int>(std::exchange(timing_size, timing_size + own_timing));
    return entry;
}

template <class Scalar> void PackedWater<Scalar>::add_waves(const std::vector<Wave>& waves) {
    for (const Wave& wave : waves) {
        const double sway = wave.chop * wave.amplitude;
        std::array<double, WAVE_SIZE> fields{};
        fields[WAVE_TURNS_X] = std::cos(wave.direction) / wave.wavelength;
        fields[WAVE_TURNS_Y] = std::sin(wave.direction) / wave.wavelength;
        fields[WAVE_AMPLITUDE] = wave.amplitude;
        fields[WAVE_SWAY_X] = std::cos(wave.direction) * sway;
        fields[WAVE_SWAY_Y] = std::sin(wave.direction) * sway;
        fields[WAVE_FREQUENCY] = wave.frequency;
        fields[WAVE_ORBIT_X] = std::cos(wave.direction) * wave.amplitude;
        fields[WAVE_ORBIT_Y] = std::sin(wave.direction) * wave.amplitude;
        numbers.insert(numbers.end(), fields.begin(), fields.end());
        numbers[WATER_SWAY] += static_cast<Scalar>(std::abs(sway));
        numbers[WATER_CURVATURE] +=
            static_cast<Scalar>(std::abs(sway) * std::pow(two_pi / wave.wavelength, 2));
        cost += 25;
    }
}

// Copies the grid's values, if it has any, into `planes` planes.
template <class Scalar>
void PackedWater<Scalar>::add_grid(int* entry, const Grid& grid, std::size_t planes) {
    const std::size_t plane_size = grid.rows * grid.columns;
    const std::size_t start = round_up(texels.size(), max_lanes);
    // A float holds a texel's place in its plane, and an int its place in the buffer.
    if (plane_size > 1 << 24 || start + planes * plane_size > std::numeric_limits<int>::max()) {
        throw std::invalid_argument(
            "a water's textures can have 4096² texels a frame, and 2³¹ numbers in all");
    }
    entry[ENTRY_COLUMNS] = static_cast<int>(grid.columns);
    entry[ENTRY_ROWS] = static_cast<int>(grid.rows);
    entry[ENTRY_TILES] = static_cast<int>(grid.tiles);
    entry[ENTRY_TEXELS] = static_cast<int>(start);
    for (std::size_t axis = 0; axis < 2; ++axis) {
        // Within one tile of the world's origin, a tiling grid's keeps its digits in float32.
        const double origin =
            grid.tiles ? std::fmod(grid.origin[axis], grid.size[axis]) : grid.origin[axis];
        const auto count = static_cast<double>(axis == 0 ? grid.columns : grid.rows);
        numbers.push_back(static_cast<Scalar>(origin));
        numbers.push_back(static_cast<Scalar>(count / grid.size[axis]));
    }
    texels.resize(start + planes * plane_size);
    const double* value = grid.values.data();
    for (std::size_t frame = 0; frame < grid.frames; ++frame) {
        for (std::size_t texel = 0; texel < plane_size; ++texel) {
            for (std::size_t part = 0; part < grid.components; ++part) {
                texels[start + (frame * grid.components + part) * plane_size + texel] =
                    static_cast<Scalar>(*value++);
            }
        }
    }
    cost += 400;
}

template <class Scalar> void PackedWater<Scalar>::add_layer(const std::vector<Wave>& waves) {
    add_entry(waves.size())[ENTRY_COLUMNS] = static_cast<int>(waves.size());
    add_waves(waves);
}

template <class Scalar>
void PackedWater<Scalar>::add_layer(const std::shared_ptr<const Frames>& frames) {
    const Grid& grid = frames->grid;
    add_grid(add_entry(FRAMES_SIZE), grid, 3 * grid.frames);
    double sway = 0;
    for (std::size_t at = 0; at < grid.values.size(); at += 3) {
        sway = std::max(sway, std::abs(grid.values[at]) + std::abs(grid.values[at + 1]));
    }
    numbers[WATER_SWAY] += static_cast<Scalar>(sway);
}

template <class Scalar>
void PackedWater<Scalar>::add_layer(const std::shared_ptr<const Modes>& modes) {
    const std::size_t size = modes->resolution;
    Grid room;
    room.columns = room.rows = size;
    room.size = {modes->size, modes->size};
    int* entry = add_entry(FRAMES_SIZE);
    add_grid(entry, room, 6);

    PackedOcean<Scalar> ocean{static_cast<int>(size), entry[ENTRY_TEXELS],
                              std::vector<Scalar>(size + MODE_SIZE * size * size)};
    for (std::size_t index = 0; index < size / 2; ++index) {
        const double angle = two_pi * static_cast<double>(index) / static_cast<double>(size);
        ocean.spectrum[2 * index] = static_cast<Scalar>(std::cos(angle));
        ocean.spectrum[2 * index + 1] = static_cast<Scalar>(std::sin(angle));
    }
    double squares = 0;
    for (std::size_t row = 0; row < size; ++row) {
        for (std::size_t column = 0; column < size; ++column) {
            const auto fields = mode_fields(*modes, row, column);
            const std::size_t line = row / lanes_ * size + bit_reversed(column, size);
            for (std::size_t field = 0; field < fields.size(); ++field) {
                ocean.spectrum[size + (line * MODE_SIZE + field) * lanes_ + row % lanes_] =
                    static_cast<Scalar>(fields[field]);
            }
            squares += std::norm(modes->amplitudes[row * size + column]);
        }
    }
    numbers[WATER_SWAY] += static_cast<Scalar>(4 * modes->chop * std::sqrt(squares));
    oceans.push_back(std::move(ocean));
}

template <class Scalar>
void PackedWater<Scalar>::pack_timing(double time, Scalar* timing, std::size_t stride,
                                      bool with_rates) const {
    std::size_t place = 0;
    const auto put = [&](auto... values) {
        ((timing[stride * place++] = static_cast<Scalar>(values)), ...);
    };
    const auto put_phases = [&](const std::vector<Wave>& waves) {
        for (const Wave& wave : waves) {
            const double turns = (wave.phase - wave.frequency * time) / two_pi;
            put(turns - std::rint(turns));
        }
    };
    if (model->shader) {
        put(time);
    }
    put_phases(model->waves);
    for (const auto& flow : model->flows) {
        // Each phase fades in from its birth and out to its death, so that the two weights make 1.
        const double first = fraction_of(time / flow->period);
        for (const double phase : {first, first < 0.5 ? first + 0.5 : first - 0.5}) {
            put(flow->period * phase, 1 - std::abs(2 * phase - 1),
                (phase < 0.5 ? 2 : -2) / flow->period);
        }
    }
    for (const Layer& layer : model->layers) {
        if (const auto* waves = std::get_if<std::vector<Wave>>(&layer.source)) {
            put_phases(*waves);
        } else if (const auto* frames = std::get_if<std::shared_ptr<const Frames>>(&layer.source)) {
            const auto count = static_cast<double>((*frames)->grid.frames);
            const double at = fraction_of(time / (*frames)->period) * count;
            const double first = std::min(std::floor(at), count - 1);
            put(first, std::fmod(first + 1, count), count > 1 ? at - first : 0,
                count > 1 ? count / (*frames)->period : 0);
        } else {
            put(0, 1, 0, with_rates ? 1 : 0);
        }
    }
}

template class PackedWater<float>;
template class PackedWater<double>;

} // namespace buoylab::realtime

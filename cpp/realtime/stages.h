#pragma once

// The kernels, as compiled for one instruction set and one precision.
//
// Those units see no library code: an inline function that they shared with the rest of the
// program could be linked in its AVX-512 form, and crash older processors.

#include "model/shader_operations.h"
#include "realtime/layout.h"

namespace buoylab::realtime {

struct ShaderView {
    const Instruction* instructions;
    int length;
    const int* outputs; // null if the water is no shader
};

template <class Scalar> struct WaterView {
    const Scalar* numbers;
    const int* table;
    const Scalar* texels;
    ShaderView shader;
    Scalar* scratch; // one thread's room for a shader's report and registers
};

template <class Scalar> struct ModelView;

// The water stage, for `count` of a tile's samples from the one numbered `first`. It may serve a
// tile of any width, since it treats the tile's points as one flat array. Only a tile of its own
// width may have `own_phases`, and only a sum of waves may be asked for a part of the samples.
template <class Scalar>
using SampleStage = void (*)(const ModelView<Scalar>&, const Scalar* phases, bool own_phases,
                             int width, Scalar* run, int first, int count);

template <class Scalar> struct ModelView {
    const Layout* layout;
    ForceLaw law;
    WaterView<Scalar> water;
    const Scalar* points;
    const int* cells;
    SampleStage<Scalar> sample; // null if the host samples the water
    const Scalar* blocks;       // This and the next are for dry_blocks.h.
    Scalar slope, noise, noise_per_meter;
};

// One tile, and some rows for it.
template <class Scalar> struct TileView {
    Scalar* run;
    const Scalar* tables;
    Piece piece;
    int first, count; // of the piece's rows
    Scalar* records;  // of those rows, or else the results of its summaries
    Scalar* heaves;   // Layout::heave_count for each lane
};

// A lane group of linear recurrences; see recurrence.h.
template <class Scalar> struct RecurrenceView {
    const Scalar* matrices; // [kind][present or late][row][column][lane]
    int kind_count;
    const int* kinds;   // of each tick
    const Scalar* ages; // [tick][lane]; null if nothing is late
    Scalar* history;    // [slot][row][lane], and then one more slot; the start is in slot 1
    int slot_count;
    int ticks_per_block, block_count;
    Scalar* squares; // [tick][lane], of the size of x after that tick
};

template <class Scalar> struct QueryView {
    WaterView<Scalar> water;
    int wave_count;
    const Scalar* phases;
    bool times_vary;
    int quantity;
    int iterations;
    int count; // points, a multiple of lanes × cpu_groups_at_once
    const Scalar* points;
    Scalar* answers;
    const double* needed_next[3]; // each null, or `count` numbers to bring into cache meanwhile
};

template <class Scalar> struct Stages {
    int lanes;
    SampleStage<Scalar> sample;
    // These two take the tile's first row. Only a custom law needs the second, which writes the
    // inputs of its callback.
    void (*place_and_sample)(const ModelView<Scalar>&, const TileView<Scalar>&);
    void (*prepare_callback)(const ModelView<Scalar>&, const TileView<Scalar>&);
    // With `heights_given` it does only the last stage. It stops at a shader's fault.
    void (*advance)(const ModelView<Scalar>&, const TileView<Scalar>&, bool heights_given);
    // Takes a row whose record follows the summary's room. All lanes have the one step and pose.
    void (*summarize)(const Layout&, Scalar* room, const Scalar* step, const Scalar* pose,
                      Scalar* heaves, Scalar* results);
    void (*recur)(const RecurrenceView<Scalar>&);
    void (*query)(const QueryView<Scalar>&);
    void (*transform)(const Scalar* spectrum, int size, Scalar coarse_time, Scalar fine_time,
                      Scalar lead, Scalar* scratch, Scalar* frame);
};

} // namespace buoylab::realtime

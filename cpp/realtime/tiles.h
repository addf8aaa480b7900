#pragma once

// Which run each lane has, and the tables of physics/step/tables.h from which the lanes read.
//
// The clocks are taken from the longest to the shortest, so the tiles that still have rows to take
// are always the first ones. Lanes that move together are filled up with their last run, unless the
// next clock can share them.

#include <cstddef>
#include <vector>

#include "realtime/batch.h"
#include "realtime/packed_water.h"

namespace buoylab::realtime {

template <class Scalar> struct Tables {
    Piece piece{};
    std::vector<Scalar> numbers;
};

class Tiles {
  public:
    // A run's clock, as a place in BatchDef::clocks, and its columns in the tables.
    struct Columns {
        std::size_t clock = 0;
        std::size_t steps = 0, inputs = 0, poses = 0;
    };

    // A tile has `width` lanes, of which each `together` take their rows together. Those may follow
    // different clocks only with `may_mix`. The definition must outlive this.
    Tiles(const BatchDef& definition, std::size_t width, std::size_t together, bool may_mix);

    [[nodiscard]] std::size_t count() const { return runs_.size() / width_; }
    [[nodiscard]] std::size_t width() const { return width_; }
    [[nodiscard]] std::size_t run_at(std::size_t tile, std::size_t lane) const {
        return runs_[tile * width_ + lane];
    }
    [[nodiscard]] const Columns& columns_of(std::size_t run) const { return columns_[run]; }
    // The rows of the run's schedule.
    [[nodiscard]] std::size_t rows_of(std::size_t run) const;
    // How many tiles have this row.
    [[nodiscard]] std::size_t count_at(std::size_t row) const;

    // The numbers that one row adds to the tables.
    [[nodiscard]] std::size_t row_size(const Layout& layout) const;
    // A clock's columns are zero past its last row.
    template <class Scalar>
    [[nodiscard]] Tables<Scalar> tables(const Layout& layout, const PackedWater<Scalar>& water,
                                        Range rows) const;

  private:
    // A clock, with its first columns and the scenes whose references it needs.
    struct Part {
        Columns first;
        std::vector<std::size_t> scenes;
    };

    void add_runs(std::size_t clock, std::size_t first_run);

    const BatchDef* definition_;
    std::size_t width_;
    std::vector<std::size_t> runs_; // [tile][lane]
    std::vector<Columns> columns_;  // of each run
    std::vector<Part> parts_;
    std::size_t set_count_ = 0, pose_count_ = 0;
};

} // namespace buoylab::realtime

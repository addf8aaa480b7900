#include "realtime/partition.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <span>
#include <stdexcept>

#include "realtime/run_buffer.h"

namespace buoylab::realtime {
namespace {

std::size_t pieces_in(std::size_t count, std::size_t size) { return (count + size - 1) / size; }

// Gives each work-item consecutive terms, as [own term][work-item].
std::vector<int> split_terms(const WorkGroupPartition& partition, std::size_t count) {
    std::vector<int> terms(partition.share * partition.size, WorkGroupPartition::padding);
    for (std::size_t term = 0; term < count; ++term) {
        terms[term % partition.share * partition.size + term / partition.share] =
            static_cast<int>(term);
    }
    return terms;
}

// Gives each work-item consecutive cells. A corner that several work-items' cells share becomes a
// point of each.
void split_cells(const Samples& body, WorkGroupPartition& partition) {
    const std::size_t corners = body.cells.size() / body.cell_count;
    partition.cells.resize(partition.share * partition.size * corners);
    std::vector<int> own_of(body.points.size(), WorkGroupPartition::padding);
    for (std::size_t item = 0; item < partition.size; ++item) {
        std::vector<int> taken;
        const auto take = [&](int point) {
            if (own_of[point] == WorkGroupPartition::padding) {
                own_of[point] = static_cast<int>(taken.size());
                taken.push_back(point);
            }
            return own_of[point];
        };
        if (body.height_count == 1) {
            take(0); // Every work-item needs the one point at which the water is sampled.
        }
        const std::size_t first = std::min(item * partition.share, body.cell_count);
        for (std::size_t cell = 0; cell < std::min(partition.share, body.cell_count - first);
             ++cell) {
            for (std::size_t corner = 0; corner < corners; ++corner) {
                partition.cells[(cell * partition.size + item) * corners + corner] =
                    take(body.cells[(first + cell) * corners + corner]);
            }
        }
        partition.points.resize(std::max(partition.points.size(), taken.size() * partition.size),
                                WorkGroupPartition::padding);
        for (std::size_t own = 0; own < taken.size(); ++own) {
            partition.points[own * partition.size + item] = taken[own];
            own_of[taken[own]] = WorkGroupPartition::padding;
        }
    }
}

// The samples as one work-item has them. Only their sizes are right, which is all that a layout
// needs.
Samples samples_of_one_item(Samples samples, const WorkGroupPartition& partition) {
    const std::size_t whole = samples.points.size();
    const std::size_t own = partition.points.size() / partition.size;
    samples.points.resize(own);
    samples.placed_count = samples.placed_count == whole ? own : 1;
    samples.height_count = samples.height_count == whole ? own : 1;
    samples.blocks.clear();
    if (samples.law == LAW_CUSTOM && samples.velocity_count > 0) {
        samples.velocity_count = own;
    }
    samples.cell_count = samples.cell_count > 0 ? partition.share : 0;
    if (samples.stores_each_point) {
        samples.buoyancy_size = samples.buoyancy_size / whole * own;
        samples.drag_size = samples.drag_size - 3 * whole + 3 * own;
        samples.linear_size = samples.linear_size - LINEAR_SIZE * whole + LINEAR_SIZE * own;
    }
    if (samples.law == LAW_TRIANGLES && samples.remembered_size > 0) {
        samples.remembered_size = 3 * partition.share;
    }
    return samples;
}

// Walks through some arrays of the whole body's buffer, and lists each work-item's fields in them.
class FieldList {
  public:
    explicit FieldList(std::size_t item_count) : item_count_(item_count) {}

    // Adds an array with `size` fields for each of `count` things. The work-items hold those in
    // `parts`.
    void add_array(std::span<const int> parts, int count, int size) {
        for (std::size_t own = 0; own < parts.size(); own += item_count_) {
            for (int field = 0; field < size; ++field) {
                for (const int thing : parts.subspan(own, item_count_)) {
                    fields_.push_back(thing == WorkGroupPartition::padding
                                          ? thing
                                          : next_ + thing * size + field);
                }
            }
        }
        next_ += count * size;
    }

    // Adds fields of which every work-item has a copy.
    void add_copies(int count) {
        for (int field = 0; field < count; ++field) {
            fields_.insert(fields_.end(), item_count_, next_++);
        }
    }

    std::vector<int> with_copies_up_to(int whole_size) {
        add_copies(whole_size - next_);
        return fields_;
    }

  private:
    std::size_t item_count_;
    std::vector<int> fields_;
    int next_ = 0;
};

// The fields of a readback, in the order of make_layout and physics/forces/element_forces.h.
std::vector<int> readback_fields(const Samples& body, const Layout& whole,
                                 const WorkGroupPartition& partition) {
    FieldList list(partition.size);
    const int around = body.has_slopes ? 1 : 0;
    if (whole.readback_mode == READBACK_HEIGHT) {
        const auto sampled =
            std::span(partition.points).first(partition.layout.height_count * partition.size);
        list.add_array(sampled, whole.height_count, 1);
        list.add_array(sampled, whole.height_count,
                       4 * around); // Only probes add velocities: the first item's.
    } else if (whole.readback_mode != READBACK_NONE && body.stores_each_point) {
        if (whole.remedy == REMEDY_LINEARIZE) {
            list.add_array(partition.points, whole.point_count, LINEAR_SIZE);
            list.add_copies(1);
        }
        list.add_array(partition.points, whole.point_count, 1);
        list.add_array(partition.points, whole.point_count, 2 * around);
        list.add_array(partition.points, whole.point_count,
                       whole.readback_mode == READBACK_FORCE ? 3 : 0);
    }
    return list.with_copies_up_to(whole.readback_size);
}

// The fields of the memory, in the order of physics/step/memory.h.
std::vector<int> memory_fields(const Samples& body, const Layout& whole,
                               const WorkGroupPartition& partition) {
    FieldList list(partition.size);
    if (body.law == LAW_TRIANGLES && body.remembered_size > 0) {
        const std::vector<int> faces = split_terms(partition, body.cell_count);
        list.add_copies(whole.law_memory - whole.memory);
        for (int track = 0; track < 2; ++track) {
            list.add_copies(TRACK_VALUES);
            list.add_array(faces, whole.cell_count, 3);
            list.add_array(faces, whole.cell_count, 3);
        }
    }
    return list.with_copies_up_to(whole.memory_size);
}

} // namespace

std::size_t slice_count(const Layout& layout) {
    return pieces_in(layout.term_count, layout.slice_size);
}

WorkGroupPartition partition_of(const BatchDef& definition, const Water& water, const Layout& whole,
                                std::size_t max_work_items) {
    const Samples body = samples_of(definition.buoyancy, water);
    WorkGroupPartition partition;
    partition.share = pieces_in(slice_count(whole), max_work_items) * whole.slice_size;
    partition.size = std::bit_ceil(pieces_in(whole.term_count, partition.share));
    if (body.cell_count > 0) {
        split_cells(body, partition);
    } else {
        partition.points = split_terms(partition, body.points.size());
    }

    partition.layout = make_layout(definition, samples_of_one_item(body, partition), water);
    if (partition.layout.run_size * partition.size > std::numeric_limits<int>::max()) {
        throw std::invalid_argument("the delay is too long for a device to hold for this body");
    }
    partition.layout.term_count = whole.term_count;
    partition.layout.slice_size = whole.slice_size;
    partition.layout.is_one_pass = 0;
    partition.layout.timing_size = whole.timing_size;
    partition.readback_fields = readback_fields(body, whole, partition);
    partition.memory_fields = memory_fields(body, whole, partition);
    return partition;
}

} // namespace buoylab::realtime

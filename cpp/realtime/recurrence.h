// Follows x ← A x + B (x as it was some ticks ago) in each lane, as a part of stages.cpp. See
// linear_growth.h.
//
// After each block of ticks the history is scaled, so that the latest x has the size 1.

// A body that is symmetric about its xz plane has no coupling between these and the rest.
constexpr bool is_lateral(int index) {
    return index == 1 || index == 4 || index == 6 || index == 8;
}

template <bool is_symmetric>
FUNCTION void add_product(const real* matrix, const real* vector, real* sums) {
#pragma GCC unroll 9
    for (int column = 0; column < deviation_size; ++column) {
        const real factor = vector[column];
#pragma GCC unroll 9
        for (int row = 0; row < deviation_size; ++row) {
            if (!is_symmetric || is_lateral(row) == is_lateral(column)) {
                sums[row] += matrix[row * deviation_size + column] * factor;
            }
        }
    }
}

template <bool is_symmetric> void follow(const RecurrenceView<scalar>& view) {
    constexpr int size = deviation_size;
    const auto* ages = reinterpret_cast<const real*>(view.ages);
    auto* history = reinterpret_cast<real*>(view.history);
    real* blended = history + view.slot_count * size;
    int tick = 1;
    int slot = 1;
    for (int block = 0; block < view.block_count; ++block) {
        real square = zero();
        for (const int end = tick + view.ticks_per_block; tick < end; ++tick) {
            const real* matrices =
                reinterpret_cast<const real*>(view.matrices) + view.kinds[tick] * 2 * size * size;
            real next[size];
            for (real& sum : next) {
                sum = splat(NUM(1e-15)); // A part that dies out would become subnormal, and slow.
            }
            if (ages != nullptr) {
                const real* late = blended;
                if (general::is_same_in_all_lanes(ages[tick])) {
                    const int age = static_cast<int>(first_lane(ages[tick]));
                    late = history + general::slot_before(slot, age, view.slot_count) * size;
                } else {
                    general::fetch(history, size, view.slot_count, slot, ages[tick], blended);
                }
                add_product<is_symmetric>(matrices + size * size, late, next);
            }
            add_product<is_symmetric>(matrices, history + slot * size, next);
            slot = slot + 1 < view.slot_count ? slot + 1 : 0;
            square = zero();
            for (int row = 0; row < size; ++row) {
                history[slot * size + row] = next[row];
                square += next[row] * next[row];
            }
            reinterpret_cast<real*>(view.squares)[tick] = square;
        }
        const real scale = one() / square_root(square);
        for (int index = 0; index < view.slot_count * size; ++index) {
            history[index] *= scale;
        }
    }
}

// The terms that symmetry leaves out are zero in every lane, so the bits are the same.
inline void recur(const RecurrenceView<scalar>& view) {
    const auto* matrices = reinterpret_cast<const real*>(view.matrices);
    for (int place = 0; place < view.kind_count * 2 * deviation_size * deviation_size; ++place) {
        if (is_lateral(place / deviation_size % deviation_size) !=
                is_lateral(place % deviation_size) &&
            any_lane(matrices[place] != zero())) {
            follow<false>(view);
            return;
        }
    }
    follow<true>(view);
}

// Sums over a body's cells or, if it has none, its points.
//
// The terms are cut into slices of Layout::slice_size. Each slice is summed in order from zero, and
// then the slices are. That order depends only on the number of terms, so it is the same when
// several work-items hold some slices each (opencl/partition.cl):
//
//   Sum sum = start_sum(model);
//   FOR_EACH_TERM (index, model, sum) {
//       sum.slice.displaced.volume += ...;
//   }
//   return finish_sum(model, &sum).displaced.volume;
//
// The work-items that share a body wait for each other in finish_sum, so no test of one point or
// cell may decide whether it is called.

// All that any law sums. What a sum leaves unused costs nothing.
typedef struct {
    Displaced displaced;
    Wrench buoyancy, drag;
    real other;
} Terms;

typedef struct {
    Terms slice, total;
    int first, end;    // of the slice's terms
    int number;        // of the slice, in the whole body
    int takes_largest; // 1 to take the largest slice in place of their sum
} Sum;

FUNCTION void clear_terms(Terms* terms) {
    terms->displaced.volume = terms->other = zero();
    terms->displaced.moment = zero_vector();
    terms->buoyancy = no_wrench();
    terms->drag = no_wrench();
}

FUNCTION real joined(const Sum* sum, real total, real slice) {
    return sum->takes_largest ? larger(total, slice) : total + slice;
}

#ifdef PARTITIONED
FUNCTION int first_own_slice(const Model* model);
FUNCTION void store_slice(const Model* model, Sum* sum);
FUNCTION Terms finish_sum(const Model* model, const Sum* sum);
#else
FUNCTION int first_own_slice(const Model* model) {
    (void)model;
    return 0;
}

FUNCTION void store_slice(const Model* model, Sum* sum) {
    (void)model;
    Terms* total = &sum->total;
    total->displaced.volume = joined(sum, total->displaced.volume, sum->slice.displaced.volume);
    total->displaced.moment = vec_add(total->displaced.moment, sum->slice.displaced.moment);
    total->buoyancy = wrench_add(total->buoyancy, sum->slice.buoyancy);
    total->drag = wrench_add(total->drag, sum->slice.drag);
    total->other = joined(sum, total->other, sum->slice.other);
}

FUNCTION Terms finish_sum(const Model* model, const Sum* sum) {
    (void)model;
    return sum->total;
}
#endif

FUNCTION void start_slice(const Model* model, Sum* sum, int first, int number) {
    const int left = model->layout.term_count - first;
    sum->first = first;
    sum->end = first + (left < model->layout.slice_size ? left : model->layout.slice_size);
    sum->number = number;
    clear_terms(&sum->slice);
}

FUNCTION Sum start_sum(const Model* model) {
    Sum sum;
    sum.takes_largest = 0;
    clear_terms(&sum.total);
    start_slice(model, &sum, 0, first_own_slice(model));
    return sum;
}

FUNCTION void end_slice(const Model* model, Sum* sum) {
    store_slice(model, sum);
    start_slice(model, sum, sum->end, sum->number + 1);
}

#define FOR_EACH_SLICE(model, sum) for (; (sum).first < (sum).end; end_slice(model, &(sum)))

// NOLINTBEGIN(bugprone-macro-parentheses): `index` is declared
#define FOR_EACH_TERM(index, model, sum)                                                           \
    FOR_EACH_SLICE (model, sum)                                                                    \
        for (int index = (sum).first; index < (sum).end; ++index)
// NOLINTEND(bugprone-macro-parentheses)

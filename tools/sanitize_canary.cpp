// One fault of each kind, which tools/sanitize.py must see reported before it trusts a clean run.

#include <limits>
#include <thread>
#include <vector>

namespace {

volatile int one = 1;
volatile int sink = 0;

} // namespace

extern "C" {

void read_past_the_end() {
    const std::vector<int> numbers(one);
    sink = numbers.data()[one];
}

void overflow_an_int() { sink = std::numeric_limits<int>::max() + one; }

void cast_a_huge_float() { sink = static_cast<int>(1e30 * one); }

void race() {
    const std::jthread other([] { sink = 1; });
    sink = 2;
}
}

// Prints how many vector operations a second one core can do, as independent products and sums in
// equal numbers that never leave the registers. ceilings.py compiles it, and sets VECTOR_BYTES.

#include <algorithm>
#include <chrono>
#include <cstdio>

using Lanes = float __attribute__((vector_size(VECTOR_BYTES)));

constexpr int chains = 8; // of each kind: two pipes, with a latency of up to four cycles
constexpr int turns = 500'000;

volatile float one = 1, zero = 0, sink; // which the compiler cannot see through

double operations_a_second() {
    Lanes products[chains];
    Lanes sums[chains];
    for (int chain = 0; chain < chains; ++chain) {
        products[chain] = Lanes{} + one;
        sums[chain] = Lanes{} + zero;
    }
    const auto started = std::chrono::steady_clock::now();
    for (int turn = 0; turn < turns; ++turn) {
        for (int chain = 0; chain < chains; ++chain) {
            products[chain] *= products[chain];
            sums[chain] += sums[chain];
        }
    }
    for (int chain = 0; chain < chains; ++chain) {
        for (unsigned lane = 0; lane < VECTOR_BYTES / sizeof(float); ++lane) {
            sink = products[chain][lane] + sums[chain][lane];
        }
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - started;
    return 2.0 * chains * turns / taken.count();
}

int main() {
    double best = 0;
    for (int round = 0; round < 20; ++round) {
        best = std::max(best, operations_a_second());
    }
    std::printf("%g\n", best);
}

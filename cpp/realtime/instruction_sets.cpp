#include "realtime/instruction_sets.h"

namespace buoylab::realtime {

extern const Stages<float> scalar_float32, vector128_float32, avx2_float32, avx512_float32;
extern const Stages<double> scalar_float64, vector128_float64, avx2_float64, avx512_float64;

std::vector<InstructionSet> instruction_sets() {
    std::vector<InstructionSet> sets{{"scalar", &scalar_float32, &scalar_float64}};
#ifdef BUOYLAB_HAS_VECTOR128
    sets.push_back({"vector128", &vector128_float32, &vector128_float64});
#endif
#ifdef BUOYLAB_HAS_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        sets.push_back({"avx2", &avx2_float32, &avx2_float64});
    }
#endif
#ifdef BUOYLAB_HAS_AVX512
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
        sets.push_back({"avx512", &avx512_float32, &avx512_float64});
    }
#endif
    return sets;
}

} // namespace buoylab::realtime

#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <vector>

namespace buoylab::realtime {

// Zeroed scalars that start on a cache line. With no slack around them, the address sanitizer sees
// every overrun.
template <class Scalar> class AlignedBuffer {
  public:
    explicit AlignedBuffer(std::size_t size)
        : data_(static_cast<Scalar*>(::operator new(size * sizeof(Scalar), line))) {
        std::uninitialized_value_construct_n(data_, size);
    }
    explicit AlignedBuffer(const std::vector<Scalar>& content) : AlignedBuffer(content.size()) {
        std::ranges::copy(content, data_);
    }
    AlignedBuffer(const AlignedBuffer&) = delete;
    AlignedBuffer& operator=(const AlignedBuffer&) = delete;
    ~AlignedBuffer() { ::operator delete(data_, line); }

    [[nodiscard]] Scalar* data() { return data_; }

  private:
    static constexpr std::align_val_t line{64}; // bytes
    Scalar* data_;
};

} // namespace buoylab::realtime

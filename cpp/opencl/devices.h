#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace buoylab::opencl {

struct DeviceInfo {
    std::string name;
    std::string platform;
    std::string kind; // "gpu", "cpu" or "accelerator"
    bool has_float64 = false;
    std::size_t compute_units = 1;
    std::size_t float32_lanes = 1; // the width that suits it
    std::size_t float64_lanes = 1;
    std::size_t largest_buffer = 0; // bytes
    std::size_t local_memory = 0;   // bytes
    std::size_t largest_group = 1;  // work-items, along the first dimension
    std::string language;           // "OpenCL C 1.2", perhaps with the vendor's words after it
    bool has_ieee_floats = false;   // rounds to nearest, and has infinity and NaN
    bool has_our_byte_order = false;
};

// Every device of every platform, in the drivers' order.
std::vector<DeviceInfo> list_devices();

} // namespace buoylab::opencl

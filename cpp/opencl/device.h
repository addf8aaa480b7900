#pragma once

#include <map>
#include <mutex>
#include <string>

#include "opencl/api.h"
#include "opencl/devices.h"

namespace buoylab::opencl {

// A device with its context and its compiled programs. Any thread may use it.
class Device {
  public:
    Device(cl_platform_id platform, cl_device_id id);

    // The device at this place in list_devices().
    static Device& at(std::size_t index);

    [[nodiscard]] cl_device_id id() const { return id_; }
    [[nodiscard]] const DeviceInfo& info() const { return info_; }
    cl_context context();

    // A kernel of its own for the caller, from a program that is compiled once.
    Kernel kernel(const std::string& source, const char* name);

    // The most work-items that a work-group of this kernel can have.
    [[nodiscard]] std::size_t largest_group(const Kernel& kernel) const;

  private:
    Program build(const std::string& source);

    cl_platform_id platform_;
    cl_device_id id_;
    DeviceInfo info_;
    std::recursive_mutex mutex_;
    Context context_;
    std::map<std::string, Program> programs_;
};

} // namespace buoylab::opencl

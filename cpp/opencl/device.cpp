#include "opencl/device.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <vector>

namespace buoylab::opencl {
namespace {

constexpr cl_int no_platform_found = -1001; // CL_PLATFORM_NOT_FOUND_KHR: a loader with no driver

template <class Value> Value info_of(cl_device_id device, cl_device_info name) {
    Value value{};
    check(clGetDeviceInfo(device, name, sizeof(value), &value, nullptr), "clGetDeviceInfo");
    return value;
}

std::size_t largest_first_dimension(cl_device_id device) {
    std::vector<std::size_t> sizes(info_of<cl_uint>(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
    check(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizes.size() * sizeof(std::size_t),
                          sizes.data(), nullptr),
          "clGetDeviceInfo");
    return sizes.at(0);
}

void add_devices(cl_platform_id platform, std::deque<Device>& found) {
    cl_uint count = 0;
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count), "clGetDeviceIDs");
    std::vector<cl_device_id> ids(count);
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr),
          "clGetDeviceIDs");
    for (cl_device_id id : ids) {
        if (info_of<cl_bool>(id, CL_DEVICE_AVAILABLE) == CL_TRUE &&
            info_of<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE) == CL_TRUE) {
            found.emplace_back(platform, id);
        }
    }
}

std::deque<Device> discover() {
    std::deque<Device> found;
    cl_uint platform_count = 0;
    const cl_int status = clGetPlatformIDs(0, nullptr, &platform_count);
    if (status == no_platform_found || (status == CL_SUCCESS && platform_count == 0)) {
        return found;
    }
    check(status, "clGetPlatformIDs");
    std::vector<cl_platform_id> platforms(platform_count);
    check(clGetPlatformIDs(platform_count, platforms.data(), nullptr), "clGetPlatformIDs");

    for (cl_platform_id platform : platforms) {
        try {
            add_devices(platform, found);
        } catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch)
            // A driver that is broken, or has no hardware, must not hide the others' devices.
        }
    }
    return found;
}

std::deque<Device>& all_devices() {
    // Never freed: at exit a driver may be unloaded before our destructors would run.
    static auto* const devices = new std::deque<Device>(discover());
    return *devices;
}

} // namespace

Device::Device(cl_platform_id platform, cl_device_id id) : platform_(platform), id_(id) {
    const auto type = info_of<cl_device_type>(id, CL_DEVICE_TYPE);
    const bool is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
    const auto lanes = [&](cl_device_info name) -> std::size_t {
        return is_cpu ? std::bit_floor(std::clamp<cl_uint>(info_of<cl_uint>(id, name), 1, 16)) : 1;
    };
    const char* other_kind = (type & CL_DEVICE_TYPE_GPU) != 0 ? "gpu" : "accelerator";
    const auto bytes = [&](cl_device_info name) {
        return static_cast<std::size_t>(std::min<cl_ulong>(info_of<cl_ulong>(id, name), SIZE_MAX));
    };
    constexpr cl_device_fp_config ieee = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
    info_ = {
        .name = text_info(clGetDeviceInfo, id, CL_DEVICE_NAME),
        .platform = text_info(clGetPlatformInfo, platform, CL_PLATFORM_NAME),
        .kind = is_cpu ? "cpu" : other_kind,
        .has_float64 = text_info(clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") !=
                       std::string::npos,
        .compute_units = std::max<cl_uint>(info_of<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS), 1),
        .float32_lanes = lanes(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
        .float64_lanes = lanes(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE),
        .largest_buffer = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .local_memory = bytes(CL_DEVICE_LOCAL_MEM_SIZE),
        .largest_group = largest_first_dimension(id),
        .language = text_info(clGetDeviceInfo, id, CL_DEVICE_OPENCL_C_VERSION),
        .has_ieee_floats =
            (info_of<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG) & ieee) == ieee,
        .has_our_byte_order = (info_of<cl_bool>(id, CL_DEVICE_ENDIAN_LITTLE) == CL_TRUE) ==
                              (std::endian::native == std::endian::little),
    };
}

Device& Device::at(std::size_t index) { return all_devices().at(index); }

cl_context Device::context() {
    const std::scoped_lock lock(mutex_);
    if (!context_) {
        // With no properties, the driver may choose any platform.
        const std::array<cl_context_properties, 3> properties{
            CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform_), 0};
        context_ = create<Context>("clCreateContext", clCreateContext, properties.data(), 1U, &id_,
                                   nullptr, nullptr);
    }
    return context_.get();
}

Kernel Device::kernel(const std::string& source, const char* name) {
    const std::scoped_lock lock(mutex_);
    auto built = programs_.find(source);
    if (built == programs_.end()) {
        built = programs_.emplace(source, build(source)).first;
    }
    return create<Kernel>("clCreateKernel", clCreateKernel, built->second.get(), name);
}

std::size_t Device::largest_group(const Kernel& kernel) const {
    std::size_t limit = 1;
    check(clGetKernelWorkGroupInfo(kernel.get(), id_, CL_KERNEL_WORK_GROUP_SIZE, sizeof(limit),
                                   &limit, nullptr),
          "clGetKernelWorkGroupInfo");
    return std::max<std::size_t>(std::min(limit, info_.largest_group), 1);
}

Program Device::build(const std::string& source) {
    const char* text = source.c_str();
    auto program = create<Program>("clCreateProgramWithSource", clCreateProgramWithSource,
                                   context(), 1U, &text, nullptr);
    std::string options = "-cl-std=CL1.2 -w";
    if ((info_of<cl_device_fp_config>(id_, CL_DEVICE_SINGLE_FP_CONFIG) &
         CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
        options += " -cl-fp32-correctly-rounded-divide-sqrt";
    }
    const cl_int status = clBuildProgram(program.get(), 1, &id_, options.c_str(), nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
        throw std::runtime_error(
            info_.name + " could not compile the kernels:\n" +
            text_info(clGetProgramBuildInfo, program.get(), id_, CL_PROGRAM_BUILD_LOG));
    }
    check(status, "clBuildProgram");
    return program;
}

std::vector<DeviceInfo> list_devices() {
    std::vector<DeviceInfo> infos;
    for (const Device& device : all_devices()) {
        infos.push_back(device.info());
    }
    return infos;
}

} // namespace buoylab::opencl

#include <map>

#include "opencl/api.h"

namespace buoylab::opencl {
namespace {

std::string name_of(cl_int status) {
#define NAMED(type, name, value) {name, #name},
    static const std::map<cl_int, const char*> names{EACH_OPENCL_ERROR(NAMED)};
#undef NAMED
    const auto found = names.find(status);
    return found == names.end() ? "an error of the driver's own" : found->second;
}

const char* advice_on(cl_int status) {
    switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
        return ": the device's memory is full. Use fewer bodies, a coarser mesh or smaller "
               "textures";
    case CL_OUT_OF_HOST_MEMORY:
        return ": the driver found this computer's own memory full";
    case CL_OUT_OF_RESOURCES:
    case CL_INVALID_COMMAND_QUEUE:
    case CL_DEVICE_NOT_AVAILABLE:
        return ": the device is out of resources, or was reset, as a display's watchdog does to a "
               "long launch. If it stays so, start Python again";
    default:
        return "";
    }
}

} // namespace

std::string explained(cl_int status) {
    return name_of(status) + " (OpenCL error " + std::to_string(status) + ")" + advice_on(status);
}

} // namespace buoylab::opencl

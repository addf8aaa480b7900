#include <map>

#include "opencl/api.h"

namespace buoylab::opencl {
namespace {

// Those that the calls we make can return.
std::string name_of(cl_int status) {
#define NAMED(code)                                                                                \
    {                                                                                              \
        code, #code                                                                                \
    }
    static const std::map<cl_int, const char*> names{
        NAMED(CL_DEVICE_NOT_FOUND),        NAMED(CL_DEVICE_NOT_AVAILABLE),
        NAMED(CL_COMPILER_NOT_AVAILABLE),  NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAMED(CL_OUT_OF_RESOURCES),        NAMED(CL_OUT_OF_HOST_MEMORY),
        NAMED(CL_BUILD_PROGRAM_FAILURE),   NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAMED(CL_INVALID_VALUE),           NAMED(CL_INVALID_DEVICE_TYPE),
        NAMED(CL_INVALID_PLATFORM),        NAMED(CL_INVALID_DEVICE),
        NAMED(CL_INVALID_CONTEXT),         NAMED(CL_INVALID_QUEUE_PROPERTIES),
        NAMED(CL_INVALID_COMMAND_QUEUE),   NAMED(CL_INVALID_HOST_PTR),
        NAMED(CL_INVALID_MEM_OBJECT),      NAMED(CL_INVALID_BUILD_OPTIONS),
        NAMED(CL_INVALID_PROGRAM),         NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
        NAMED(CL_INVALID_KERNEL_NAME),     NAMED(CL_INVALID_KERNEL_DEFINITION),
        NAMED(CL_INVALID_KERNEL),          NAMED(CL_INVALID_ARG_INDEX),
        NAMED(CL_INVALID_ARG_VALUE),       NAMED(CL_INVALID_ARG_SIZE),
        NAMED(CL_INVALID_KERNEL_ARGS),     NAMED(CL_INVALID_WORK_DIMENSION),
        NAMED(CL_INVALID_WORK_GROUP_SIZE), NAMED(CL_INVALID_WORK_ITEM_SIZE),
        NAMED(CL_INVALID_GLOBAL_OFFSET),   NAMED(CL_INVALID_EVENT_WAIT_LIST),
        NAMED(CL_INVALID_EVENT),           NAMED(CL_INVALID_OPERATION),
        NAMED(CL_INVALID_BUFFER_SIZE),     NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
        NAMED(CL_INVALID_PROPERTY)};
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

#pragma once

// OpenCL's C interface, with owned handles and checked calls.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "opencl/specification.h"

namespace buoylab::opencl {

#define DEFINE_CONSTANT(type, name, value) inline constexpr type name = value;
EACH_OPENCL_ERROR(DEFINE_CONSTANT)
EACH_OPENCL_CONSTANT(DEFINE_CONSTANT)
#undef DEFINE_CONSTANT

#define DEFINE_POINTER(name, ...) inline std::add_pointer_t<__VA_ARGS__> name = nullptr;
EACH_OPENCL_FUNCTION(DEFINE_POINTER)
#undef DEFINE_POINTER

// Points each function at the loader's own. It must come before any other call.
inline void link_functions(const std::function<std::uintptr_t(const char*)>& address_of) {
#define LINK(name, ...) name = reinterpret_cast<decltype(name)>(address_of(#name));
    EACH_OPENCL_FUNCTION(LINK) // NOLINT(performance-no-int-to-ptr)
#undef LINK
}

// The name of an error code, and what it may mean to a user.
std::string explained(cl_int status);

inline void check(cl_int status, const char* call) {
    if (status != CL_SUCCESS) {
        throw std::runtime_error(std::string(call) + " failed with " + explained(status));
    }
}

template <auto& release> struct Releaser {
    void operator()(auto* handle) const { release(handle); }
};

template <class Handle, auto& release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;

using Context = Owned<cl_context, clReleaseContext>;
using Program = Owned<cl_program, clReleaseProgram>;
using Kernel = Owned<cl_kernel, clReleaseKernel>;
using Buffer = Owned<cl_mem, clReleaseMemObject>;
using Event = Owned<cl_event, clReleaseEvent>;

// No event counts as a complete one.
inline bool is_complete(const Event& event) {
    cl_int state = CL_COMPLETE;
    if (event) {
        check(clGetEventInfo(event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state,
                             nullptr),
              "clGetEventInfo");
    }
    check(std::min(state, CL_SUCCESS), "a queued command"); // errors are the negative states
    return state == CL_COMPLETE;
}

inline void wait_for(const Event& event) {
    if (cl_event handle = event.get()) {
        const cl_int status = clWaitForEvents(1, &handle);
        if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
            is_complete(event); // throws with the command's own error, which says more
        }
        check(status, "clWaitForEvents");
    }
}

// Calls a clCreate… function, whose last argument receives the status.
template <class Result, class Function, class... Arguments>
Result create(const char* call, Function function, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    Result result(function(arguments..., &status));
    check(status, call);
    return result;
}

// Calls a clGet…Info function whose answer is text.
template <class Function, class... Arguments>
std::string text_info(Function function, Arguments... arguments) {
    std::size_t size = 0;
    check(function(arguments..., 0, nullptr, &size), "an OpenCL query");
    std::string text(size, '\0');
    check(function(arguments..., size, text.data(), nullptr), "an OpenCL query");
    text.erase(text.find_last_not_of(std::string(" \n\0", 3)) + 1);
    return text;
}

} // namespace buoylab::opencl

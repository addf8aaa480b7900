// Our declarations of OpenCL against Khronos's. A type that differs does not compile.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <doctest/doctest.h>

#include <type_traits>

#include "opencl/specification.h"

using namespace buoylab::opencl;

TEST_CASE("each constant has Khronos's value") {
#define COMPARE(type, name, value) CHECK(static_cast<type>(name) == (value));
    EACH_OPENCL_ERROR(COMPARE)
    EACH_OPENCL_CONSTANT(COMPARE)
#undef COMPARE
}

TEST_CASE("each function has Khronos's type") {
#define COMPARE(name, ...) CHECK(std::is_same_v<decltype(name), __VA_ARGS__>);
    EACH_OPENCL_FUNCTION(COMPARE)
#undef COMPARE
}

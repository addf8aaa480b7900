#pragma once

// The part of OpenCL 1.2 that we use, so that a build needs neither its headers nor its loader.
// cpp/tests/test_specification.cpp compares it with Khronos's header.

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
using cl_platform_id = struct _cl_platform_id*;
using cl_device_id = struct _cl_device_id*;
using cl_context = struct _cl_context*;
using cl_command_queue = struct _cl_command_queue*;
using cl_mem = struct _cl_mem*;
using cl_program = struct _cl_program*;
using cl_kernel = struct _cl_kernel*;
using cl_event = struct _cl_event*;

using cl_int = std::int32_t;
using cl_uint = std::uint32_t;
using cl_ulong = std::uint64_t;
using cl_bool = cl_uint;
using cl_device_info = cl_uint;
using cl_device_type = cl_ulong;
using cl_device_fp_config = cl_ulong;
using cl_command_queue_properties = cl_ulong;
using cl_mem_flags = cl_ulong;
using cl_context_properties = std::intptr_t;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace buoylab::opencl {

// It ends with a property's name, the room for its value, the value, and the size that it needs.
template <class... Handles>
using Query = cl_int(Handles..., cl_uint, std::size_t, void*, std::size_t*);

// It ends with the events to wait for, and the command's own.
template <class... Arguments>
using Command = cl_int(cl_command_queue, Arguments..., cl_uint, const cl_event*, cl_event*);

} // namespace buoylab::opencl

// These are the errors that our calls can return.
#define EACH_OPENCL_ERROR(X)                                                                       \
    X(cl_int, CL_DEVICE_NOT_FOUND, -1)                                                             \
    X(cl_int, CL_DEVICE_NOT_AVAILABLE, -2)                                                         \
    X(cl_int, CL_COMPILER_NOT_AVAILABLE, -3)                                                       \
    X(cl_int, CL_MEM_OBJECT_ALLOCATION_FAILURE, -4)                                                \
    X(cl_int, CL_OUT_OF_RESOURCES, -5)                                                             \
    X(cl_int, CL_OUT_OF_HOST_MEMORY, -6)                                                           \
    X(cl_int, CL_BUILD_PROGRAM_FAILURE, -11)                                                       \
    X(cl_int, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, -14)                                   \
    X(cl_int, CL_INVALID_VALUE, -30)                                                               \
    X(cl_int, CL_INVALID_DEVICE_TYPE, -31)                                                         \
    X(cl_int, CL_INVALID_PLATFORM, -32)                                                            \
    X(cl_int, CL_INVALID_DEVICE, -33)                                                              \
    X(cl_int, CL_INVALID_CONTEXT, -34)                                                             \
    X(cl_int, CL_INVALID_QUEUE_PROPERTIES, -35)                                                    \
    X(cl_int, CL_INVALID_COMMAND_QUEUE, -36)                                                       \
    X(cl_int, CL_INVALID_HOST_PTR, -37)                                                            \
    X(cl_int, CL_INVALID_MEM_OBJECT, -38)                                                          \
    X(cl_int, CL_INVALID_BUILD_OPTIONS, -43)                                                       \
    X(cl_int, CL_INVALID_PROGRAM, -44)                                                             \
    X(cl_int, CL_INVALID_PROGRAM_EXECUTABLE, -45)                                                  \
    X(cl_int, CL_INVALID_KERNEL_NAME, -46)                                                         \
    X(cl_int, CL_INVALID_KERNEL_DEFINITION, -47)                                                   \
    X(cl_int, CL_INVALID_KERNEL, -48)                                                              \
    X(cl_int, CL_INVALID_ARG_INDEX, -49)                                                           \
    X(cl_int, CL_INVALID_ARG_VALUE, -50)                                                           \
    X(cl_int, CL_INVALID_ARG_SIZE, -51)                                                            \
    X(cl_int, CL_INVALID_KERNEL_ARGS, -52)                                                         \
    X(cl_int, CL_INVALID_WORK_DIMENSION, -53)                                                      \
    X(cl_int, CL_INVALID_WORK_GROUP_SIZE, -54)                                                     \
    X(cl_int, CL_INVALID_WORK_ITEM_SIZE, -55)                                                      \
    X(cl_int, CL_INVALID_GLOBAL_OFFSET, -56)                                                       \
    X(cl_int, CL_INVALID_EVENT_WAIT_LIST, -57)                                                     \
    X(cl_int, CL_INVALID_EVENT, -58)                                                               \
    X(cl_int, CL_INVALID_OPERATION, -59)                                                           \
    X(cl_int, CL_INVALID_BUFFER_SIZE, -61)                                                         \
    X(cl_int, CL_INVALID_GLOBAL_WORK_SIZE, -63)                                                    \
    X(cl_int, CL_INVALID_PROPERTY, -64)

#define EACH_OPENCL_CONSTANT(X)                                                                    \
    X(cl_int, CL_SUCCESS, 0)                                                                       \
    X(cl_int, CL_COMPLETE, 0)                                                                      \
    X(cl_bool, CL_FALSE, 0)                                                                        \
    X(cl_bool, CL_TRUE, 1)                                                                         \
    X(cl_uint, CL_PLATFORM_NAME, 0x0902)                                                           \
    X(cl_device_info, CL_DEVICE_TYPE, 0x1000)                                                      \
    X(cl_device_info, CL_DEVICE_MAX_COMPUTE_UNITS, 0x1002)                                         \
    X(cl_device_info, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 0x1003)                                  \
    X(cl_device_info, CL_DEVICE_MAX_WORK_ITEM_SIZES, 0x1005)                                       \
    X(cl_device_info, CL_DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010)                                        \
    X(cl_device_info, CL_DEVICE_SINGLE_FP_CONFIG, 0x101B)                                          \
    X(cl_device_info, CL_DEVICE_LOCAL_MEM_SIZE, 0x1023)                                            \
    X(cl_device_info, CL_DEVICE_ENDIAN_LITTLE, 0x1026)                                             \
    X(cl_device_info, CL_DEVICE_AVAILABLE, 0x1027)                                                 \
    X(cl_device_info, CL_DEVICE_COMPILER_AVAILABLE, 0x1028)                                        \
    X(cl_device_info, CL_DEVICE_NAME, 0x102B)                                                      \
    X(cl_device_info, CL_DEVICE_EXTENSIONS, 0x1030)                                                \
    X(cl_device_info, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, 0x103A)                                 \
    X(cl_device_info, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, 0x103B)                                \
    X(cl_device_info, CL_DEVICE_OPENCL_C_VERSION, 0x103D)                                          \
    X(cl_context_properties, CL_CONTEXT_PLATFORM, 0x1084)                                          \
    X(cl_uint, CL_PROGRAM_BUILD_LOG, 0x1183)                                                       \
    X(cl_uint, CL_KERNEL_WORK_GROUP_SIZE, 0x11B0)                                                  \
    X(cl_uint, CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11D3)                                          \
    X(cl_device_type, CL_DEVICE_TYPE_CPU, 2)                                                       \
    X(cl_device_type, CL_DEVICE_TYPE_GPU, 4)                                                       \
    X(cl_device_type, CL_DEVICE_TYPE_ALL, 0xFFFFFFFF)                                              \
    X(cl_device_fp_config, CL_FP_INF_NAN, 2)                                                       \
    X(cl_device_fp_config, CL_FP_ROUND_TO_NEAREST, 4)                                              \
    X(cl_device_fp_config, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 128)                               \
    X(cl_mem_flags, CL_MEM_READ_WRITE, 1)                                                          \
    X(cl_mem_flags, CL_MEM_COPY_HOST_PTR, 32)

#define EACH_OPENCL_FUNCTION(X)                                                                    \
    X(clGetPlatformIDs, cl_int(cl_uint, cl_platform_id*, cl_uint*))                                \
    X(clGetDeviceIDs, cl_int(cl_platform_id, cl_device_type, cl_uint, cl_device_id*, cl_uint*))    \
    X(clGetPlatformInfo, Query<cl_platform_id>)                                                    \
    X(clGetDeviceInfo, Query<cl_device_id>)                                                        \
    X(clGetEventInfo, Query<cl_event>)                                                             \
    X(clGetProgramBuildInfo, Query<cl_program, cl_device_id>)                                      \
    X(clGetKernelWorkGroupInfo, Query<cl_kernel, cl_device_id>)                                    \
    X(clCreateContext,                                                                             \
      cl_context(const cl_context_properties*, cl_uint, const cl_device_id*,                       \
                 void (*)(const char*, const void*, std::size_t, void*), void*, cl_int*))          \
    X(clCreateCommandQueue,                                                                        \
      cl_command_queue(cl_context, cl_device_id, cl_command_queue_properties, cl_int*))            \
    X(clCreateBuffer, cl_mem(cl_context, cl_mem_flags, std::size_t, void*, cl_int*))               \
    X(clCreateProgramWithSource,                                                                   \
      cl_program(cl_context, cl_uint, const char**, const std::size_t*, cl_int*))                  \
    X(clBuildProgram, cl_int(cl_program, cl_uint, const cl_device_id*, const char*,                \
                             void (*)(cl_program, void*), void*))                                  \
    X(clCreateKernel, cl_kernel(cl_program, const char*, cl_int*))                                 \
    X(clSetKernelArg, cl_int(cl_kernel, cl_uint, std::size_t, const void*))                        \
    X(clEnqueueReadBuffer, Command<cl_mem, cl_bool, std::size_t, std::size_t, void*>)              \
    X(clEnqueueWriteBuffer, Command<cl_mem, cl_bool, std::size_t, std::size_t, const void*>)       \
    X(clEnqueueNDRangeKernel,                                                                      \
      Command<cl_kernel, cl_uint, const std::size_t*, const std::size_t*, const std::size_t*>)     \
    X(clWaitForEvents, cl_int(cl_uint, const cl_event*))                                           \
    X(clFlush, cl_int(cl_command_queue))                                                           \
    X(clFinish, cl_int(cl_command_queue))                                                          \
    X(clReleaseContext, cl_int(cl_context))                                                        \
    X(clReleaseCommandQueue, cl_int(cl_command_queue))                                             \
    X(clReleaseMemObject, cl_int(cl_mem))                                                          \
    X(clReleaseProgram, cl_int(cl_program))                                                        \
    X(clReleaseKernel, cl_int(cl_kernel))                                                          \
    X(clReleaseEvent, cl_int(cl_event))

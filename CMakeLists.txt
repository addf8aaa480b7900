cmake_minimum_required(VERSION 3.22)
project(buoylab LANGUAGES CXX)

option(BUOYLAB_SCALAR "Build no vector code, as for a compiler without vector types" OFF)
option(BUOYLAB_OPENCL "Build the OpenCL module, which needs neither headers nor a loader" ON)
option(BUOYLAB_PYTHON "Build the Python modules, and the reference that only they use" ON)
option(BUOYLAB_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Threads REQUIRED)
include(cmake/find_headers.cmake)
include(cmake/force_laws.cmake)
include(cmake/stages.cmake)

if(MSVC)
  add_compile_options(/utf-8 /fp:precise /bigobj)
else()
  # Without contraction, every instruction set rounds alike.
  add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra
                      $<$<BOOL:${BUOYLAB_WERROR}>:-Werror>)
endif()
if(MINGW)
  # The modules then need no library that Windows lacks.
  add_link_options(-static)
  add_compile_options(-Wa,-mbig-obj)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # On Windows GCC aligns the stack to 16 bytes, and still spills AVX registers as if to 32 or 64.
    add_compile_options(-Wa,-muse-unaligned-vector-move)
  endif()
endif()
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # libstdc++ 12's stable algorithms call a deprecated function.
  add_compile_options(-Wno-deprecated-declarations)
  if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 14)
    add_compile_options(-Wno-bitwise-instead-of-logical) # a mask is a bool only in the scalar kernels
  endif()
endif()
include_directories(cpp)

add_library(packing STATIC cpp/realtime/packed_water.cpp cpp/realtime/packing.cpp
                           cpp/realtime/run_buffer.cpp cpp/realtime/samples.cpp
                           cpp/realtime/partition.cpp cpp/realtime/schedule.cpp
                           cpp/realtime/sliced_hull.cpp cpp/realtime/summary.cpp
                           cpp/realtime/tiles.cpp)
target_include_directories(packing PUBLIC kernels)

add_library(realtime STATIC cpp/realtime/cpu.cpp cpp/realtime/instruction_sets.cpp
                            cpp/realtime/linear_growth.cpp cpp/realtime/summary_of_records.cpp
                            cpp/realtime/threads.cpp cpp/realtime/tracking.cpp)
target_link_libraries(realtime PUBLIC packing Threads::Threads)
add_stages(realtime scalar 0)
if(NOT BUOYLAB_SCALAR AND NOT MSVC AND CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  add_stages(realtime vector128 16)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
    add_stages(realtime avx2 32 -mavx2 -mfma)
    add_stages(realtime avx512 64 -mavx512f -mavx512dq)
  endif()
endif()

# The tests are built only when they are asked for, as the target core_tests.
find_package(doctest CONFIG QUIET)
find_package(nlohmann_json CONFIG QUIET)
if(doctest_FOUND AND nlohmann_json_FOUND AND EXISTS ${PROJECT_SOURCE_DIR}/tests/expected)
  enable_testing()
  add_subdirectory(cpp/tests EXCLUDE_FROM_ALL)
endif()

if(NOT BUOYLAB_PYTHON)
  return()
endif()
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

file(GLOB_RECURSE reference_sources CONFIGURE_DEPENDS cpp/reference/*.cpp)
add_library(reference STATIC ${reference_sources})
find_headers(reference cmeel-eigen Eigen/Core eigen3)
find_headers(reference cmeel-boost boost/numeric/odeint.hpp "")

file(GLOB core_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/opencl.cpp$")
pybind11_add_module(_core NO_EXTRAS ${core_sources})
find_headers(_core cmeel-eigen Eigen/Core eigen3)
target_link_libraries(_core PRIVATE reference realtime)
target_compile_options(_core PRIVATE $<$<CONFIG:Sanitize>:-O0>) # optimizing takes minutes
install(TARGETS _core DESTINATION buoylab)

if(BUOYLAB_OPENCL)
  file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS kernels/*.h kernels/*.cl)
  set(embedded ${CMAKE_CURRENT_BINARY_DIR}/kernel_files.cpp)
  add_custom_command(
    OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} -DKERNELS=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=${embedded} -P
            ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake
    DEPENDS ${kernel_files} cmake/embed_kernels.cmake
    VERBATIM)
  file(GLOB opencl_sources CONFIGURE_DEPENDS cpp/opencl/*.cpp)
  pybind11_add_module(_opencl NO_EXTRAS cpp/bindings/opencl.cpp ${opencl_sources} ${embedded})
  target_link_libraries(_opencl PRIVATE packing)
  target_compile_options(_opencl PRIVATE $<$<CONFIG:Sanitize>:-O0>)
  install(TARGETS _opencl DESTINATION buoylab)
endif()

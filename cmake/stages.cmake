# Compiles the kernels into `target` for one instruction set, in both precisions. Further
# arguments are that instruction set's compiler flags.
function(add_stages target name vector_bytes)
  foreach(bits 32 64)
    set(unit ${name}_float${bits})
    add_library(${unit} OBJECT cpp/realtime/stages.cpp)
    target_include_directories(${unit} PRIVATE kernels)
    target_compile_options(${unit} PRIVATE ${ARGN})
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
      # Or a struct of vectors is too large to be kept in registers, and is copied through the stack.
      target_compile_options(${unit} PRIVATE --param=sra-max-scalarization-size-Ospeed=4096)
    endif()
    target_compile_definitions(${unit} PRIVATE STAGES_NAME=${unit} VECTOR_BYTES=${vector_bytes}
                                               FLOAT64=$<EQUAL:${bits},64>)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${unit}>)
  endforeach()
  string(TOUPPER ${name} upper_name)
  target_compile_definitions(${target} PRIVATE BUOYLAB_HAS_${upper_name})
endfunction()

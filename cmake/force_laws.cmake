# The force laws of the real-time kernels. The CPU and OpenCL builds both follow this one table.

# Every law's step is built on these files of kernels/physics, in this order. The CPU compiles the
# second list with and without GENERAL_STEP.
set(shared_headers math/powers.h step/state.h step/tables.h step/summary.h)
set(step_headers
    step/points.h step/sums.h step/damping.h step/integrators.h step/carriage.h step/engine.h
    forces/own_forces.h step/readback.h forces/moving_water.h step/growth.h step/memory.h
    forces/displaced.h step/finish.h)

# Adds the law LAW_<NAME>.
#   HEADERS    its files under kernels/physics, in order; step/frame.h says what they must define
#   WORK       an upper estimate of its instructions for one cell or point, for cpp/opencl/work.h
#   CURRENTS   how often it samples the current for one cell or point
#   ONE_PASS   also builds step/one_pass.h, for a law on forces/elements.h that often has few points
function(force_law name)
  cmake_parse_arguments(law "ONE_PASS" "WORK;CURRENTS" "HEADERS" ${ARGN})
  string(TOUPPER ${name} upper_name)
  string(TOLOWER ${law_ONE_PASS} has_one_pass)
  list(JOIN law_HEADERS " " headers)
  string(APPEND law_names "    LAW_${upper_name},\n")
  string(APPEND law_rows
         "    {\"${name}\", \"${headers}\", ${law_WORK}, ${law_CURRENTS}, ${has_one_pass}},\n")
  include_lines(includes ${law_HEADERS} step/frame.h)
  string(APPEND law_kernels "namespace ${name} {\n${includes}}\n")
  string(APPEND law_finishers "{general::${name}::finish_frame, ")
  if(law_ONE_PASS)
    include_lines(includes ${law_HEADERS} step/one_pass.h)
    string(APPEND one_pass_kernels "namespace one_pass::${name} {\n${includes}}\n")
    string(APPEND law_finishers
           "general::one_pass::${name}::finish_frame, plain::one_pass::${name}::finish_frame}, ")
  else()
    string(APPEND law_finishers "nullptr, nullptr}, ")
  endif()
  foreach(text law_names law_rows law_kernels one_pass_kernels law_finishers)
    set(${text} "${${text}}" PARENT_SCOPE)
  endforeach()
endfunction()

function(include_lines result)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"physics/\\1\"\n")
  list(JOIN ARGN "" lines)
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()

force_law(hull       WORK 500  CURRENTS 0 HEADERS forces/prisms.h forces/hull.h forces/solid.h forces/wrenches.h)
force_law(tetrahedra WORK 1000 CURRENTS 0 HEADERS forces/tetrahedra.h forces/solid.h forces/wrenches.h)
force_law(pontoons   WORK 500  CURRENTS 1 ONE_PASS HEADERS forces/pontoons.h forces/no_body_drag.h forces/element_forces.h forces/elements.h)
force_law(cloud      WORK 500  CURRENTS 1 HEADERS forces/cloud.h forces/no_body_drag.h forces/element_forces.h forces/elements.h)
force_law(centered   WORK 500  CURRENTS 1 HEADERS forces/cloud.h forces/centered.h forces/wrenches.h)
force_law(probes     WORK 500  CURRENTS 1 ONE_PASS HEADERS forces/probes.h forces/element_forces.h forces/elements.h)
force_law(plane      WORK 500  CURRENTS 0 HEADERS forces/prisms.h forces/plane.h forces/wrenches.h)
force_law(triangles  WORK 3000 CURRENTS 2 HEADERS forces/prisms.h forces/triangles.h forces/wrenches.h)
force_law(custom     WORK 500  CURRENTS 1 HEADERS forces/callback.h forces/element_forces.h forces/custom.h)

include_lines(shared_includes ${shared_headers})
include_lines(step_includes ${step_headers})
string(JOIN " " step_header_list ${shared_headers} ${step_headers})
foreach(file force_laws.h force_law_kernels.h)
  configure_file(cmake/${file}.in generated/realtime/${file} @ONLY)
endforeach()
include_directories(${CMAKE_CURRENT_BINARY_DIR}/generated)

# Gives `target` a header-only library: from the Python package that the build requires, or else
# from the system.
function(find_headers target package header suffix)
  if(WIN32)
    download_headers(${package} packaged)
  else()
    execute_process(
      COMMAND ${Python_EXECUTABLE} -c
              "import importlib.metadata as m; print(m.distribution('${package}').locate_file('cmeel.prefix/include'))"
      OUTPUT_VARIABLE packaged
      OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
  find_path(folder ${header} HINTS ${packaged} PATH_SUFFIXES ${suffix} NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
  if(NOT folder)
    message(FATAL_ERROR "${header} was not found. It comes from the package ${package} on PyPI, "
                        "or add the library's folder to CMAKE_PREFIX_PATH.")
  endif()
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()

# Boost's package has no wheel for Windows, but the headers in Linux's serve everywhere.
function(download_headers package result)
  set(folder ${PROJECT_BINARY_DIR}/${package})
  if(NOT EXISTS ${folder}/cmeel.prefix)
    execute_process(
      COMMAND ${Python_EXECUTABLE} -m pip download --quiet --no-deps --only-binary=:all:
              --platform=manylinux_2_28_x86_64 --python-version=3.12 --dest=${folder} ${package})
    file(GLOB wheels ${folder}/*.whl)
    foreach(wheel IN LISTS wheels)
      file(ARCHIVE_EXTRACT INPUT ${wheel} DESTINATION ${folder} PATTERNS cmeel.prefix/include)
    endforeach()
  endif()
  set(${result} ${folder}/cmeel.prefix/include PARENT_SCOPE)
endfunction()
